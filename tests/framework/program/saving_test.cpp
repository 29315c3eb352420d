// `ksweep run --save`, for plugins that leave the writing to the host.
#include <cstring>

#include "bench.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

struct Saving : Bench {
  // In the order of their names.
  Texts files(const std::string& extension) const {
    Texts found;
    for (const fs::directory_entry& entry : fs::directory_iterator(path("out"))) {
      if (entry.path().extension() == extension) found.push_back(entry.path());
    }
    std::ranges::sort(found);
    return found;
  }

  std::vector<std::int64_t> sums() const {
    std::vector<std::int64_t> all;
    for (const std::string& file : files(".npy")) {
      const std::string bytes = read_file(file);
      REQUIRE(bytes.size() == 136);
      CHECK_THAT(bytes, contains("{'descr': '<i8', 'fortran_order': False, 'shape': (1,), }"));
      std::memcpy(&all.emplace_back(), &bytes[128], 8);
    }
    return all;
  }
};

using Sums = std::vector<std::int64_t>;

TEST_CASE_METHOD(Saving, "each question's answer is saved once, from a trial that was ok") {
  const Finished finished = run(probe("variants = ['wrong', 'right', 'serial', 'right_once']\n"
                                      "params = { size = [10, 20], offset = [0, 5] }"),
                                {"--save", "out"});
  CHECK(finished.status == 1);
  CHECK_THAT(finished.err, contains("saved 4 answers in out"));
  CHECK(sums() == Sums{10, 20, 15, 25});
  const std::string json = read_file(files(".json").at(0));
  CHECK(value("SELECT status || json_extract('" + json +
              "', '$.outputs.sum') FROM results "
              "WHERE trial_id = json_extract('" +
              json + "', '$.trial_id')") == "ok10");
  CHECK(column("SELECT DISTINCT samples FROM results WHERE status = 'ok'") == Texts{"3"});
}

TEST_CASE_METHOD(Saving, "nothing is saved of trials that are wrong or unverified") {
  const Finished finished =
      run(probe("variants = 'wrong_once'") + "[[sweep]]\nkernel = 'unchecked'", {"--save", "out"});
  CHECK_THAT(finished.err, contains("since no trial was ok"));
  CHECK(fs::is_empty(path("out")));
}

TEST_CASE_METHOD(Saving, "resuming saves what is missing, and only that") {
  const std::string experiment = probe("variants = 'fails_on_request'\nparams = { size = [1, 2] }");
  REQUIRE(run(experiment).status == 0);
  const Arguments resuming{"--resume", "--save", "out"};

  environment.emplace_back("PROBE_FAIL=1");
  const Finished failed = run(experiment, resuming);
  CHECK(failed.status == 3);
  CHECK_THAT(failed.err, contains("cannot save the answer of probe") && contains("as requested"));
  CHECK(fs::is_empty(path("out")));
  environment.pop_back();

  CHECK(run(experiment, resuming).status == 0);
  fs::remove(files(".npy").at(1));
  const std::size_t runs = logged("run").size();
  CHECK(run(experiment, resuming).status == 0);
  CHECK(logged("run").size() == runs + 1);
  CHECK(sums() == Sums{1, 2});
  CHECK(value("SELECT count(*) FROM results") == "2");
}

TEST_CASE_METHOD(Saving, "another seed gets other files, and a repeat says what it replaced") {
  const std::string experiment =
      sweep("kernel = 'vector_add'\ndevices = 'cpu'\nparams = { n = 9 }");
  run(experiment, {"--save", "out"});
  const std::string first = files(".npy").at(0);
  const std::string bytes = read_file(first);
  run(experiment, {"--save", "out", "--seed", "2"});
  REQUIRE(files(".npy").size() == 2);
  CHECK(read_file(files(".npy")[0]) != read_file(files(".npy")[1]));
  CHECK_THAT(run(experiment, {"--save", "out"}).err, contains("1 in place of an earlier one"));
  CHECK(read_file(first) == bytes);
}

TEST_CASE_METHOD(Saving, "source files do not share an answer, and bfloat16 is saved as float") {
  for (const char* file : {"a/k.cu", "b/k.cu"}) {
    run(sweep("kernel = 'coded'\nparams = { file = '" + write(file, file) + "' }"),
        {"--plugin-dir", fixture_folder("noting"), "--save", "out"});
  }
  REQUIRE(files(".npy").size() == 2);
  CHECK_THAT(files(".npy")[0], contains("/coded-k.cu-") && contains(".y.npy"));
  const std::string bytes = read_file(files(".npy")[0]);
  CHECK_THAT(bytes, contains("'<f4'"));
  CHECK(bytes.substr(128) == std::string("\0\0\xC0\x3F", 4));
}

TEST_CASE_METHOD(Saving, "a folder that cannot be made is refused before anything runs") {
  write("file", "mine");
  const Finished finished = run(probe("variants = 'right'"), {"--save", "file"});
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, contains("cannot save answers in 'file'"));
  CHECK(logged("run").empty());
  CHECK(run(probe("variants = 'right'"), {"--save", "out", "--dry-run"}).status == 0);
  CHECK(!fs::exists(path("out")));
}

}  // namespace
}  // namespace ksweep::test
