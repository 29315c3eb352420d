// What the program does for bare kernels, as far as it needs no GPU.
#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {
namespace {

struct CompilingSession : Session {
  CompilingSession() {
    environment = {"KSWEEP_PLUGIN_PATH=" +
                   (build_directory() / "tests/plugins/compiling").string()};
    write("a.cu", "first");
    write("b.cu", "second");
    write("a.cu.h", "old");
  }

  Finished sweep(const std::string& params, const Arguments& options = {}) const {
    return run(
        "[measure]\nsamples = 1\ncache = 'hot'\n[sweep]\nkernel = 'compiling'\n"
        "devices = 'cpu'\nparams = { " +
            params + " }",
        options);
  }
};

TEST_CASE("macros and source files compete, while sizes make problems") {
  const CompilingSession session;
  const Finished run = session.sweep("file = ['a.cu', 'b.cu'], n = [5, 6], TILE = [1, 2, 4]");
  REQUIRE(run.status == 0);
  CHECK(session.column("SELECT count(*) FROM results GROUP BY question_id") == Arguments{"6", "6"});
  CHECK_THAT(run.err, contains("opened n=6\n"));
  CHECK_THAT(run.err, !contains("with TILE"));
  CHECK(run.err.find("foresaw tiles of 7") < run.err.find("prepared"));
  CHECK(session.value("SELECT count(*) FROM results WHERE message = 'two is small'") == "4");
}

TEST_CASE("a mirror is renewed for every run and for fresh input, but cannot be an output") {
  const CompilingSession session;
  session.ksweep({"run", "--kernel", "copying", "--variant", "*", "--samples", "3"});
  CHECK(session.value("SELECT status || prepare_ms || (checks LIKE '%fresh%') FROM results "
                      "WHERE variant = 'mirror'") == "ok0.01");
  CHECK_THAT(
      session.value("SELECT message FROM results WHERE variant = 'output' AND status = 'error'"),
      contains("not into an array"));
}

TEST_CASE("a worker that dies while it looks ahead costs no trial") {
  const CompilingSession session;
  const Finished run = session.sweep("file = 'a.cu', n = 5, TILE = [6, 7]");
  CHECK_THAT(run.err, contains("foresaw tiles of 13"));
  CHECK(session.column("SELECT status FROM results") == Arguments{"ok", "ok"});
}

TEST_CASE("an edited header inherits no times on --resume") {
  const CompilingSession session;
  const std::string params = "file = ['a.cu', 'b.cu'], n = 5, TILE = [1, 4]";
  REQUIRE(session.sweep(params).status == 0);
  CHECK_THAT(session.sweep(params, {"--resume"}).err, contains("0 trials to run, 4 already done"));
  // As after a kill, which leaves no sign of an end.
  session.query("UPDATE invocation SET exit_status = NULL, finished_at = NULL, planned = 5");
  session.write("a.cu.h", "new");
  const Finished resumed = session.sweep(params, {"--resume"});
  CHECK_THAT(resumed.err, contains("2 trials to run, 2 already done"));
  CHECK_THAT(resumed.out, contains("4 trials: 4 ok"));
}

TEST_CASE("times of old code leave the ranking even if they are not measured again") {
  const CompilingSession session;
  const std::string params = "file = 'a.cu', n = 5, TILE = [1, 3, 4]";
  REQUIRE(session.sweep(params).status == 0);
  session.write("a.cu.h", "new");
  session.sweep(params, {"--resume", "--budget-trials", "1"});
  CHECK(session.column("SELECT count(*) FROM results WHERE NOT superseded GROUP BY campaign_id "
                       "ORDER BY min(started_at)") == Arguments{"3", "1"});
}

TEST_CASE("an experiment is read from either kind of comment") {
  const CompilingSession session;
  const std::string mark = GENERATE("", "// ");
  std::string file = mark.empty() ? "int x;\r\n/* ksweep\r\n" : "int x;\n// ksweep\n";
  for (const char* line : {"[sweep]", "kernel = 'compiling'", "devices = 'cpu'", "",
                           "params = { file = 'a.cu', n = 5, TILE = [1, 4] }"}) {
    file += mark + line + "\n";
  }
  session.write("kernel.cu", file + (mark.empty() ? "*/" : "") + "int y;\n// not TOML");
  CHECK_THAT(session.ksweep({"run", "kernel.cu", "--samples", "1"}).out,
             contains("2 trials: 2 ok"));
}

TEST_CASE("a fault in the comment names the line of the .cu file") {
  const auto [file, message] = GENERATE(table<std::string, std::string>({
      {"int x;\n\n/* ksweep\n[sweep]\nblok = 3\n*/", "kernel.cu:5: unknown key 'blok'"},
      {"int x;\n// ksweep\n// [sweep]\n// block = = 3\n", "kernel.cu:4: not valid TOML"},
      {"\n/* ksweep\n[sweep]\n", "kernel.cu:2: the ksweep comment never ends"},
      {"// ksweep is not named alone\n", "kernel.cu: the file declares no experiment"},
  }));
  const Session session;
  session.write("kernel.cu", file);
  const Finished run = session.ksweep({"run", "kernel.cu"});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, contains(message));
}

TEST_CASE("listing the source plugin is quiet and does not load NVRTC") {
  Session session;
  CHECK_THAT(session.ksweep({"list"}).err, !contains("source"));
  session.environment = {"LD_DEBUG=files"};
  const std::string loaded = session.ksweep({"list"}).err;
  CHECK_THAT(loaded, contains("source.so"));
  CHECK_THAT(loaded, !contains("libnvrtc"));
}

}  // namespace
}  // namespace ksweep::test
