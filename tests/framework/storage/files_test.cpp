// Databases and output files under kills, full disks, races, and file systems that lack something.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "nightly.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* count_trials = "SELECT count(*) n FROM results";

// `ksweep ARGUMENTS` behind another program, which gets it as its last arguments.
Finished run_behind(const Session& session, Arguments command, const Arguments& arguments) {
  command.insert(command.begin(),
                 {"KSWEEP_DB=results.db", "KSWEEP_LOCK_DIR=" + session.path("locks")});
  command.push_back(program("ksweep"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Process(command, session.root()).wait();
}

// Root passes every check of permissions, unless it gives that power up.
Finished run_as_user(const Session& session, const Arguments& arguments) {
  return run_behind(
      session, getuid() == 0 ? Arguments{"setpriv", "--bounding-set=-dac_override"} : Arguments{},
      arguments);
}

struct Stalled : Nightly {
  // Leaves a campaign of three stored trials waiting for its fourth.
  std::unique_ptr<Process> stall() const {
    script("program", "[ $1 = 4 ] && sleep 600; echo time 1");
    auto process = start({"run", "e.toml"});
    REQUIRE(eventually([&] { return csv(count_trials, "results.db") == "n\n3\n"; }));
    return process;
  }
};

TEST_CASE_METHOD(Stalled, "a database that is copied without its log soon has every stored trial") {
  const auto process = stall();
  CHECK(eventually(
      [&] { return csv(count_trials, write("copy.db", read_file(database()))) == "n\n3\n"; }));
  kill(process->pid(), SIGTERM);
  process->wait();
}

TEST_CASE_METHOD(Nightly, "an export that fails leaves the file that was there") {
  measure();
  const std::string name = GENERATE("kept.dump", "kept.json");
  write(name, "earlier");
  query("PRAGMA journal_mode = DELETE");  // the limit would stop a log's index too
  const Finished failed =
      run_behind(*this, {"sh", "-c", R"(ulimit -f 1; exec "$@")", "sh"}, {"export", "-o", name});
  CHECK(failed.status == 3);
  CHECK(read_file(path(name)) == "earlier");
  CHECK(ksweep({"export", "-o", "/dev/stdout"}).out == ksweep({"export"}).out);
}

TEST_CASE_METHOD(Nightly, "runs that open an older format at once all succeed") {
  const std::string marks = GENERATE("", "PRAGMA application_id = 0; PRAGMA user_version = 0");
  for (int round = 0; round < 3; ++round) {
    fs::remove(database());
    query(read_file(build_directory() / "tests/format_1.sql") + marks);
    std::vector<std::unique_ptr<Process>> runs(4);
    for (auto& run : runs) run = start({"run", "e.toml"});
    for (auto& run : runs) {
      const Finished finished = run->wait();
      INFO(finished.err);
      CHECK(finished.status == 0);
    }
    CHECK(value("SELECT count(*) FROM results WHERE kernel = 'command'") == "16");
  }
}

TEST_CASE_METHOD(Nightly, "a database without its header's marks, as .dump restores it, is known") {
  const std::string format = GENERATE("1", "2", "");
  if (format.empty()) {
    measure();
  } else {
    query(read_file(build_directory() / ("tests/format_" + format + ".sql")));
  }
  const std::string all = "SELECT * FROM results WHERE median_ms IS NOT 2 ORDER BY 1";
  const std::string before = csv(all, "results.db");
  query("PRAGMA journal_mode = DELETE; PRAGMA application_id = 0; PRAGMA user_version = 0");
  const std::string bytes = read_file(database());
  CHECK_THAT(before, contains("trial_id"));
  CHECK(csv(all, "results.db") == before);
  CHECK((read_file(database()) == bytes));
  build(2);
  CHECK(measure().status == 0);
  CHECK(csv(all, "results.db") == before);
}

TEST_CASE_METHOD(Nightly,
                 "a read-only database is read or refused, and nothing is left beside it") {
  measure();
  fs::permissions(database(), fs::perms::owner_read);
  SKIP_UNLESS(run_as_user(*this, {"--version"}).status == 0, "root cannot give up its powers here");
  const Finished refused = run_as_user(*this, {"run", "e.toml"});
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, contains("read-only"));
  CHECK(run_as_user(*this, {"show"}).status == 0);
  CHECK_FALSE(fs::exists(database() + "-shm"));
  // As earlier versions left them.
  for (const char* name : {"results.db-shm", "results.db-wal"})
    fs::permissions(write(name, ""), fs::perms::owner_read);
  fs::permissions(database(), fs::perms::owner_all);
  CHECK(run_as_user(*this, {"run", "e.toml"}).status == 0);
}

TEST_CASE_METHOD(Stalled, "without file locks, results are read and writing is refused at once") {
  const int error = GENERATE(ENOSYS, ENOLCK);
  const auto process = stall();
  for (const std::string suffix : {"", "-wal"})
    write("killed.db" + suffix, read_file(database() + suffix));
  kill(process->pid(), SIGTERM);
  process->wait();
  build(1);
  environment = {"LD_PRELOAD=" + (build_directory() / "tests/no_locks.so").string(),
                 "LOCK_ERROR=" + std::to_string(error), "ASAN_OPTIONS=verify_asan_link_order=0"};
  for (const char* file : {"results.db", "killed.db"}) CHECK(csv(count_trials, file) == "n\n3\n");
  for (const char* file : {"results.db", "new/results.db"}) {
    const Finished refused = measure({"--db", file});
    CHECK(refused.status == 3);
    CHECK_THAT(refused.err, contains("without file locks"));
  }
  CHECK_FALSE(fs::exists(path("new")));
  const Finished doctor = ksweep({"doctor", "--format=csv"});
  CHECK_THAT(doctor.out,
             contains("FAULT,database,\"" + database() + " is on a file system without"));
}

TEST_CASE_METHOD(Nightly, "a table is printed while its rows are still coming") {
  measure();
  const std::string rows =
      "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r LIMIT "
      "600000";
  const std::string whole = ksweep({"query", rows}).out;
  CHECK(std::ranges::count(whole, '\n') == 600001);
  // Only rows that were written before the last one failed can be seen.
  const Finished cut =
      ksweep({"query", "SELECT iif(n < 600000, n, json('{')) FROM (" + rows + ")"});
  CHECK(cut.status == 2);
  CHECK(std::ranges::count(cut.out, '\n') > 100000);
}

TEST_CASE_METHOD(Nightly,
                 "a key of too many parts is refused, and dots elsewhere are not counted") {
  std::string dots;
  for (int i = 0; i < 100000; ++i) dots += "a.";
  for (const std::string& line :
       {dots + "a = 1", "[" + dots + "a]", R"(x = { s = """\""""", )" + dots + "a = 1 }"}) {
    const Finished refused = run("# it's\n" + line);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, contains(":2:") && contains("at most 16 dotted parts"));
  }
  declare("command = ['./program', '" + dots + R"(', "\")" + dots + "\"] # " + dots);
  CHECK(measure({"--dry-run"}).status == 0);
}

}  // namespace
}  // namespace ksweep::test
