// What a plugin adds to a stored trial: notes, and the values of parameters that were left out.
#include "bench.hpp"

namespace ksweep::test {
namespace {

struct Noting : Session {
  Noting() { environment = {"KSWEEP_PLUGIN_PATH=" + fixture_folder("noting")}; }

  Record trial(const std::string& variant, const std::string& params) const {
    const Finished finished =
        run(sweep("kernel = 'noting'\nvariants = '" + variant + "'\nparams = {" + params + "}"));
    INFO(finished.err);
    REQUIRE(finished.status == 0);
    return query("SELECT * FROM results ORDER BY started_at DESC").at(0);
  }
};

TEST_CASE_METHOD(Noting, "notes of the problem and the variant are stored and shown") {
  CHECK(trial("quiet", R"(label = "it's \"x\"")").at("notes") ==
        R"({"label":"it's \"x\"","origin":"the problem"})");
  const Record loud = trial("loud", "");
  CHECK(loud.at("notes") == R"({"flags":["-DN=2","-DEVEN"],"origin":"the variant"})");
  CHECK_THAT(ksweep({"show", loud.at("trial_id")}).out,
             contains("Notes\n  flags        -DN=2\n               -DEVEN\n"));
}

TEST_CASE_METHOD(Noting, "an optional parameter is stored only when it is given") {
  CHECK(trial("quiet", "").at("params") == R"({"n":2,"odd":false})");
  CHECK(trial("quiet", "label = ''").at("params") == R"({"label":"","n":2,"odd":false})");
}

TEST_CASE_METHOD(Noting, "a settled parameter is stored as if it had been given") {
  const Record settled = trial("loud", "n = 3");
  const Record given = trial("loud", "n = 3, odd = true");
  const Record denied = trial("loud", "n = 3, odd = false");
  for (const char* column : {"params", "question", "problem_id", "series_id", "notes"}) {
    CHECK(settled.at(column) == given.at(column));
    CHECK(settled.at(column) != denied.at(column));
  }
  CHECK(trial("loud", "").at("series_id") == trial("loud", "odd = false").at("series_id"));
}

}  // namespace
}  // namespace ksweep::test
