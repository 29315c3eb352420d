// Whatever a plugin does costs its own trial, and nothing else.
#include <unistd.h>

#include <array>
#include <csignal>

#include "bench.hpp"

namespace ksweep::test {
namespace {

// A zombie counts as gone: in a container nobody may reap it.
bool is_gone(const std::string& pid) {
  const std::string stat = read_file("/proc/" + pid + "/stat");
  return stat.empty() || stat.find(") Z") != std::string::npos;
}

bool hanging_processes_are_gone(const Bench& bench) {
  std::istringstream pids(bench.logged("hanging").at(0));
  std::string worker;
  std::string child;
  pids >> worker >> child;
  return eventually([&] { return is_gone(worker) && is_gone(child); });
}

TEST_CASE("each fault is recorded against its trial, and the campaign goes on") {
  const Bench bench;
  const Finished run = bench.run(
      probe("variants = ['serial', 'does_nothing', 'wrong', 'right_once', 'wrong_once', 'crashes', "
            "'crashes_later', 'exits', 'throws', 'allocates', 'right']"));
  CHECK(run.status == 1);
  const std::vector<std::array<const char*, 3>> outcomes{
      {"does_nothing", "wrong", "wrote none of its outputs"},
      {"wrong", "wrong", "sum is -7 instead of 10"},
      {"right_once", "wrong", "in run 2"},
      {"wrong_once", "wrong", "in run 3"},
      {"crashes", "crashed", "Segmentation fault"},
      {"crashes_later", "crashed", "Segmentation fault"},
      {"exits", "crashed", "exit(0)"},
      {"throws", "error", "news"},
      {"allocates", "out_of_memory", "cannot allocate"}};
  for (const auto& [variant, status, words] : outcomes) {
    INFO(variant);
    const Record trial = bench.trial_of(variant);
    CHECK(trial.at("status") == status);
    CHECK_THAT(trial.at("message"), contains(words));
    CHECK(trial.at("median_ms") == "NULL");
    CHECK(trial.at("verified_by") == "NULL");
  }
  CHECK(bench.column("SELECT variant || samples FROM results WHERE status = 'ok' ORDER BY 1") ==
        Texts{"right3", "serial3"});
  CHECK(bench.value("SELECT count(*) FROM best") == "1");
  CHECK_THAT(run.out, contains("11 trials: 2 ok, 4 wrong, 1 out_of_memory, 1 error, 3 crashed"));
}

TEST_CASE("a plugin's message reaches the terminal and the database as plain text") {
  const Bench bench;
  const Finished run = bench.run(probe("variants = 'throws'"));
  CHECK_THAT(run.out + run.err, !contains("\x1b"));
  CHECK(bench.value("SELECT message FROM results") == "=bad \x1b[2J \xEF\xBF\xBD\"news\"");
  CHECK_THAT(bench.ksweep({"query", "--format", "csv", "SELECT message FROM results"}).out,
             contains("\"'=bad"));
}

TEST_CASE("a hang is timed out, together with the processes that it started") {
  const Bench bench;
  CHECK(bench.run(probe("variants = ['hangs', 'right']", "samples = 3\ntimeout = '2s'")).status ==
        1);
  CHECK(bench.trial_of("hangs").at("status") == "timeout");
  CHECK_THAT(bench.trial_of("hangs").at("message"), contains("raise timeout"));
  CHECK(bench.trial_of("right").at("status") == "ok");
  CHECK(hanging_processes_are_gone(bench));
}

TEST_CASE("no worker outlives the coordinator, and finished trials are kept") {
  const int signal = GENERATE(SIGKILL, SIGTERM, SIGINT);
  const Bench bench;
  bench.write("e.toml",
              probe("variants = 'right'\n[[sweep]]\nkernel = 'probe'\nvariants = 'hangs'\n"
                    "params = { size = 2 }"));
  const auto process = bench.start({"run", "e.toml"});
  REQUIRE(eventually([&] {
    return !bench.logged("hanging").empty() &&
           process->err_so_far().find("[1/2]") != std::string::npos;
  }));
  kill(process->pid(), signal);
  CHECK(process->wait().status == (signal == SIGKILL ? -SIGKILL : 128 + signal));
  CHECK(hanging_processes_are_gone(bench));
  CHECK(bench.column("SELECT variant || ' ' || status FROM results") == Texts{"right ok"});
}

TEST_CASE("a problem that cannot be built fails its trials after one attempt") {
  const Bench bench;
  const Finished run =
      bench.run(probe("variants = 'right'\nparams = { opening = ['throws', 'crashes', 'hangs', "
                      "'works'], item = [1, 2] }",
                      "samples = 3\nsetup_timeout = '2s'"));
  CHECK(run.status == 1);
  CHECK(bench.column(
            "SELECT json_extract(params, '$.opening') || ' ' || status || count(*) FROM results "
            "GROUP BY problem_id ORDER BY 1") ==
        Texts{"crashes crashed2", "hangs timeout2", "throws error2", "works ok2"});
  CHECK(bench.logged("open").size() == 4);
  CHECK_THAT(run.err, contains("while building the problem: the input is unreadable"));
}

TEST_CASE("a trial that lacks memory only because of its neighbours is run alone") {
  const Bench bench;
  CHECK(bench.run(probe("variants = ['hog_in_run', 'hog']\nparams = { item = [1, 2] }")).status ==
        0);
  CHECK(bench.column("SELECT status FROM results") == Texts(4, "ok"));
}

TEST_CASE("what a plugin prints joins the messages, not the results") {
  const Finished run = Bench().run(probe("variants = 'prints'"));
  CHECK(run.status == 0);
  CHECK_THAT(run.err, contains("a plugin speaks"));
  CHECK_THAT(run.out, !contains("a plugin speaks"));
}

TEST_CASE("a wrong variant that spoils the problem does not get the others blamed") {
  const Bench bench;
  bench.run(probe("variants = ['serial', 'spoils', 'right']"));
  CHECK(bench.column("SELECT variant || ' ' || status FROM results ORDER BY 1") ==
        Texts{"right ok", "serial ok", "spoils wrong"});
}

TEST_CASE("a wrong answer during the warm-up is caught, and prunes nobody") {
  const Bench bench;
  bench.run(probe("variants = ['right_once', 'wrong_once', 'right']\nparams = { ms = 20 }"),
            {"--warmup", "4", "--prune", "3"});
  CHECK(bench.column("SELECT variant || ' ' || status FROM results ORDER BY 1") ==
        Texts{"right ok", "right_once wrong", "wrong_once wrong"});
}

TEST_CASE("a reference that takes too long is tried once") {
  const Bench bench;
  bench.run(probe("variants = 'right'\nparams = { reference_ms = 60000, item = [1, 2, 3] }",
                  "setup_timeout = '2s'"));
  CHECK(bench.value(
            "SELECT count(*) FROM results WHERE status = 'timeout' AND message LIKE '%expect%'") ==
        "3");
  CHECK(bench.logged("reference").size() == 1);
}

TEST_CASE("an input that is edited during the campaign is not taken for the old one") {
  const Bench bench;
  bench.write("input", "original");
  bench.run(probe("variants = 'edits_file'\nparams = { file = 'input', size = [1, 2] }"));
  CHECK(bench.column("SELECT status FROM results ORDER BY params") == Texts{"ok", "error"});
  CHECK_THAT(bench.value("SELECT max(message) FROM results"),
             contains("changed during the campaign"));
}

TEST_CASE("time spent suspended is not charged to a trial") {
  const Bench bench;
  bench.write("e.toml",
              probe("variants = 'right'\nparams = { ms = 100 }", "samples = 3\ntimeout = '3s'"));
  const auto process = bench.start({"run", "e.toml"});
  REQUIRE(eventually([&] { return !bench.logged("run").empty(); }));
  kill(process->pid(), SIGSTOP);
  usleep(3'200'000);
  kill(process->pid(), SIGCONT);
  CHECK(process->wait().status == 0);
}

}  // namespace
}  // namespace ksweep::test
