// The command plugin, through the real ksweep, with shell scripts as the external programs.
#include <csignal>
#include <filesystem>
#include <sstream>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

struct External : Session {
  External() {
    fs::create_directory(path("tmp"));
    environment.push_back("TMPDIR=" + path("tmp"));
  }

  void script(const std::string& body) const {
    fs::permissions(write("program", "#!/bin/sh\n" + body), fs::perms::owner_all);
  }

  // One sweep of one run. `params` are lines of its params table, and `keys` of the sweep itself.
  Finished sweep(const std::string& params, const std::string& keys = "",
                 const std::string& measure = "") const {
    return run("[measure]\nsamples = 1\nwarmup = 0\n" + measure +
               "\n[[sweep]]\nkernel = 'command'\n" + keys + "\n[sweep.params]\n" + params);
  }

  Record row() const { return query("SELECT * FROM results").at(0); }

  // Whether every process that the script listed in the file "pids" has ended.
  bool all_ended() const {
    std::istringstream pids(read_file(path("pids")));
    int count = 0;
    for (std::string pid; pids >> pid; ++count) {
      const std::string status = read_file("/proc/" + pid + "/stat");
      if (!status.empty() && status.find(") Z") == std::string::npos) return false;
    }
    return count > 0;
  }
};

TEST_CASE_METHOD(External, "a program gets its parameters and threads, and no shell sees them") {
  script(R"sh(printf '[%s]' "$@" "$OMP_NUM_THREADS" "$MODE" >> seen; echo >> seen)sh");
  environment.emplace_back("PLACE=far away");
  const Finished finished = sweep(R"toml(
    command = ["./program", "-t{threads}", "{n}", "{text}", "{env.PLACE}", "{{n}}", "{a b}", ""]
    env = ["MODE=x{n}"]
    n = 1e9
    text = "$(touch hit); {n} *")toml",
                                  "threads = [1, 2]");
  REQUIRE(finished.status == 0);
  const std::string rest = "[1000000000][$(touch hit); {n} *][far away][{n}][{a b}][]";
  CHECK_THAT(read_file(path("seen")), contains("[-t1]" + rest + "[1][x1000000000]\n") &&
                                          contains("[-t2]" + rest + "[2][x1000000000]\n"));
  CHECK_FALSE(fs::exists(path("hit")));
  CHECK(column("SELECT json_extract(outputs, '$.timed') FROM results") ==
        std::vector<std::string>{"whole process", "whole process"});
}

TEST_CASE_METHOD(External, "the stored time is the one that the program prints") {
  script("echo Load: 99; echo Trial Time: 4; echo Trial Time: 1.5e0 >&2; printf 'Trial Time: 9'");
  REQUIRE(sweep(R"toml(
    command = ["./program"]
    time = 'Trial Time: +(\S+)$'
    time_unit = ["s", "us"]
    time_pick = ["median", "min", "first", "last", "sum"])toml")
              .status == 0);
  CHECK(column("SELECT printf('%g', median_ms) FROM results ORDER BY median_ms") ==
        std::vector<std::string>{"0.0015", "0.004", "0.004", "0.009", "0.0145", "1500", "4000",
                                 "4000", "9000", "14500"});
  CHECK(column("SELECT DISTINCT timer || ' ' || status FROM results") ==
        std::vector<std::string>{"reported unverified"});
}

TEST_CASE_METHOD(External, "a program is ok only if it prints the expected answer") {
  const auto [output, status] = GENERATE(table<std::string, std::string>({
      {"9007199254740993 cliques", "ok"},
      {"9007199254740992 cliques", "wrong"},
      {"9007199254740993 cliques, or 5 cliques", "wrong"},
      {"9007199254740993 cliques; check FAIL", "wrong"},
      {"done", "unverified"},
  }));
  script("echo '" + output + "'");
  const Finished finished = sweep(R"toml(
    command = ["./program"]
    answers = ['count=(\d+) cliques']
    wrong_if = "check FAIL")toml",
                                  "expect = { count = 9007199254740993 }");
  CAPTURE(output, finished.err);
  CHECK(row()["status"] == status);
  CHECK(finished.status == (status == "wrong" ? 1 : 0));
}

TEST_CASE_METHOD(External, "a failing program is an error with the end of its output") {
  const auto [body, cause] = GENERATE(table<std::string, std::string>({
      {"seq 100000; echo time 1; echo last words >&2; exit 3", "exited with status 3"},
      {"echo last words; kill -KILL $$", "signal 9"},
      {"echo last words", "no line that matches the time pattern"},
  }));
  script(body);
  CHECK(sweep("command = ['./program']\ntime = 'time (.*)'").status == 1);
  CHECK(row()["status"] == "error");
  CHECK_THAT(row()["message"], contains(cause) && contains("last words"));
}

TEST_CASE_METHOD(External, "a flood of output hides neither its start nor its end") {
  script("echo count 7; head -c 40000000 /dev/zero | tr '\\0' x; echo; echo time 2");
  sweep("command = ['./program']\ntime = '.*time (.*)'\nanswers = ['count=count (.*)']",
        "expect = { count = 7 }");
  CHECK(row()["status"] == "ok");
  CHECK(number("SELECT median_ms FROM results") == 2000);
}

TEST_CASE_METHOD(External, "patterns see all of a long line") {
  script("printf 'check %90000s time 25 count 7 %9000s\\n' . $1");
  sweep(R"toml(
    command = ['./program', '{verdict}']
    verdict = ['passed', 'FAILED']
    time = '^(?:.|\t)*time (\d+)'
    answers = ['count=count (\d+)']
    wrong_if = 'check.*FAILED')toml",
        "expect = { count = 7 }");
  CHECK(column("SELECT status || coalesce(median_ms, '') FROM results ORDER BY 1") ==
        Arguments{"ok25000.0", "wrong"});
}

TEST_CASE_METHOD(External, "output is searched whole, or the trial says why not") {
  const auto [body, message] = GENERATE(table<std::string, std::string>(
      {{"yes | head -c 9000000; echo FAILED; yes | head -c 9000000", "printed 'FAILED'"},
       {"printf '%200000s' FAILED", "a line of 200000 characters"},
       {"head -c 250000000 /dev/zero", "over 240 MB"}}));
  script(body);
  CHECK(sweep("command = ['./program']\nwrong_if = 'FAILED'").status == 1);
  CHECK_THAT(row()["message"], contains(message));
}

TEST_CASE_METHOD(External, "a line need not hold a pattern's optional text") {
  script("echo 'bad sum.'");
  sweep(R"toml(
    command = ['./program']
    wrong_if = ['bad sums?', 'bad sumx{0,0000009}\.', 'mismatched|bad', '(?:very very )?bad',
                '[other\]letters b]ad', '\x62ad', 'bad\ssum', '[[:alpha:]xyz]ad', 'sum\.\.*'])toml");
  CHECK(column("SELECT status FROM results") == Arguments(9, "wrong"));
}

TEST_CASE_METHOD(External, "children in other groups and sessions end with their trial") {
  const int signal = GENERATE(0, SIGTERM, SIGKILL);
  script(R"sh(timeout 60 sh -c 'echo $$ >> pids; exec sleep 60' & echo $! >> pids
              (setsid sh -c 'sleep 60 & echo $$ $! >> pids; wait' &)
              until [ $(wc -w < pids) = 4 ]; do sleep 0.01; done; touch ready; wait)sh");
  write("e.toml", "[[sweep]]\nkernel = 'command'\nparams = { command = ['./program'] }");
  const auto process = start({"run", "e.toml", "--timeout", signal == 0 ? "3s" : "1m"});
  REQUIRE(eventually([&] { return fs::exists(path("ready")); }));
  kill(process->pid(), signal);
  process->wait();
  CHECK((signal == SIGKILL ? eventually([&] { return all_ended(); }) : all_ended()));
}

TEST_CASE_METHOD(External, "what a finished program leaves running is gone before the next run") {
  script(R"sh(for pid in $(cat pids); do kill -0 $pid && exit 1; done
              sh -c 'sleep 600 & echo $! >> pids; echo $$ >> pids; touch ready; wait' &
              setsid sleep 600 & echo $! >> pids
              until rm ready; do sleep 0.01; done)sh");
  CHECK(sweep("command = ['./program']", "", "").status == 0);
  CHECK(run(read_file(path("experiment.toml")), {"--samples", "3"}).status == 0);
  CHECK(all_ended());
}

TEST_CASE_METHOD(External, "a time-out ends the program and its children") {
  script("sleep 600 & echo $! $$ > pids; wait");
  const std::string params = "command = ['./program', '{graph.sg}']\ngraph = 'kron:4'";
  CHECK(sweep(params, "", "timeout = '2s'").status == 1);
  CHECK(row()["status"] == "timeout");
  CHECK(eventually([&] { return all_ended(); }));
  // The next campaign clears away the graph that the killed one could not.
  script("true");
  CHECK(sweep(params).status == 0);
  CHECK(fs::is_empty(path("tmp")));
}

TEST_CASE_METHOD(External, "a program is not confined to the core that OpenMP pinned ksweep to") {
  script("grep Cpus_allowed_list /proc/self/status > allowed");
  environment.emplace_back("OMP_PROC_BIND=true");
  REQUIRE(sweep("command = ['./program']").status == 0);
  const std::string allowed = read_file(path("allowed"));
  REQUIRE_FALSE(allowed.empty());
  CHECK_THAT(read_file("/proc/self/status"), contains(allowed));
}

TEST_CASE_METHOD(External, "a program gets the experiment's graph in the format that it names") {
  script(R"sh(cp "$1" got.wsg; cp "$2" got.mtx)sh");
  REQUIRE(sweep("command = ['./program', '{graph.wsg}', '{graph.mtx}']\ngraph = 'kron:7'", "",
                "seed = 5")
              .status == 0);
  for (const std::string extension : {".wsg", ".mtx"}) {
    const std::string wanted = path("wanted" + extension);
    REQUIRE(Process({program("ksweep-graph"), "convert", "kron:7", wanted, "--seed", "5"})
                .wait()
                .status == 0);
    CHECK((read_file(path("got" + extension)) == read_file(wanted)));
  }
  CHECK(row()["throughput_unit"] == "edges/s");
  CHECK(fs::is_empty(path("tmp")));
}

TEST_CASE_METHOD(External, "a program is not given fractions where it reads whole weights") {
  const auto [file, option, status] = GENERATE(table<std::string, std::string, std::string>({
      {"{graph.wel}", "", "error"},
      {"{graph.gr}", "", "error"},
      {"{graph.graph}", "", "error"},
      {"{graph.wel}", "real_weights = true", "unverified"},
      {"{graph.mtx}", "", "unverified"},
  }));
  write("g.wel", "0 1 2\n1 2 0.5\n");
  sweep("command = ['true', '" + file + "']\ngraph = 'g.wel'\nweighted = true\n" + option);
  CHECK(row()["status"] == status);
  if (status == "error") CHECK_THAT(row()["message"], contains("the weight 0.5"));
}

TEST_CASE_METHOD(External, "GAP's reader gets both arcs of an edge, and the last vertex") {
  // It is known by a line of its help.
  fs::permissions(write("cp", read_file("/bin/cp") + "symmetrize input edge list"),
                  fs::perms::owner_all);
  write("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n2 1 0.5\n");
  REQUIRE(sweep("command = ['./cp', '{graph.el}', 'got']\ngraph = 'g.mtx'").status == 0);
  CHECK(read_file(path("got")) == "0 1\n1 0\n2 2\n");
  CHECK_THAT(
      sweep("command = ['./cp', '{graph.mtx}', 'got']\ngraph = 'g.mtx'\nweighted = true").err,
      contains("GAP reads whole numbers"));
}

TEST_CASE_METHOD(External, "a vertex is passed by the number that it has in the converted graph") {
  write("g.el", "10 20\n20 35\n");
  script("echo $1 > got");
  const std::string params =
      "command = ['./program', '{vertex.source}', '{graph.sg}']\ngraph = 'g.el'\n";
  CHECK(sweep(params + "source = '35'").status == 0);
  CHECK(read_file(path("got")) == "2\n");
  CHECK_THAT(sweep(params + "source = '2'").err, contains("no vertex named '2'"));
}

TEST_CASE_METHOD(External, "a program stands beside the kernel that it names") {
  write("house.el", "1 2\n2 3\n3 1\n3 4\n");
  script("echo $(wc -l < $1) edges, 1 triangles");
  const Finished finished =
      sweep(R"toml(
    graph = "house.el"
    command = ["./program", "{graph.el}"]
    answers = ['count=(\d+) triangles', 'edges=(\d+) edges']
    [[sweep]]
    kernel = "triangles"
    devices = "cpu"
    variants = "default"
    params = { graph = "house.el" })toml",
            "as = { kernel = 'triangles', variant = 'mine' }\nexpect = { count = 1, edges = 4 }");
  REQUIRE(finished.status == 0);
  CHECK(value("SELECT count(*) FROM results WHERE kernel = 'triangles' AND status = 'ok'") == "2");
  CHECK(value("SELECT count(DISTINCT problem_id) FROM results") == "1");
  CHECK_THAT(finished.out, contains("mine"));
}

TEST_CASE_METHOD(External, "a bad command sweep is refused before anything runs") {
  const auto [params, cause] = GENERATE(table<std::string, std::string>({
      {"command = []", "command is empty"},
      {"command = ['./absent']", "no program './absent'"},
      {"command = 'echo hello'", "there is no shell"},
      {"command = ['{bin}/tc']\nbin = 'nowhere'", "--set"},
      {"command = ['./bad.el']", "not executable"},
      {"command = ['true', '{size}']", "{size} names no parameter"},
      {"command = ['true', '{env.KSWEEP_UNSET}']", "environment variable KSWEEP_UNSET"},
      {"command = ['true']\nenv = ['LONELY']", "NAME=VALUE"},
      {"command = ['true']\ntime = '('", "no regular expression"},
      {"command = ['true']\ntime = 'Time'", "exactly one (group)"},
      {"command = ['true']\nanswers = ['(.*)']", "NAME=PATTERN"},
      {"command = ['true', '{graph.sg}']", "needs a graph"},
      {"command = ['true', '{graph.xyz}']\ngraph = 'kron:4'", "unknown output format"},
      {"command = ['true', '{graph.sg}']\ngraph = 'bad.el'", "bad.el:2:"},
  }));
  write("bad.el", "1 2\n3\n");
  const Finished finished = sweep(params);
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, contains(cause));
}

}  // namespace
}  // namespace ksweep::test
