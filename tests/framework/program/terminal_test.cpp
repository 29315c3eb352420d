// A user at a terminal: near misses, the progress bar and completion.
#include "bench.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("a near miss gets the right hint, or none") {
  const Session session;
  session.write("pi.toml", "");
  session.write("notes", "");
  const std::vector<std::pair<Arguments, std::string>> misses{
      {{"run", "triangles"}, "`ksweep run --kernel triangles`"},
      {{"triangles"}, "`ksweep run --kernel triangles`"},
      {{"pi.toml"}, "`ksweep run pi.toml`"},
      {{"run", "--kernel", "k.cu"}, "`ksweep run k.cu`"},
      {{"run", "--kernel", "triangles", "--graph", "kron:10"}, "--set graph=kron:10,"},
      {{"run", "--kernel", "pi", "--n=5"}, "--set n=5,"},
      {{"run", "pi.toml", "n=5"}, "--set n=5"},
      {{"run", "--kernel", "triangles", "--set", "graph=kron10"}, "written as kron:SIZE"},
      {{"run", "--kernel", "triangles", "--set", "graph=friends"}, "there is no file 'friends'"},
      {{"run", "--kernel", "mine"}, "--plugin-dir"},
      {{"run", "--kernel", "triangles", "--variant", "mine"}, "--plugin-dir"},
      {{"run", "--kernel", "pi", "--set", "k=5"}, "known: n"},
      {{"devices", "--graph"}, "`ksweep devices --help`"},
      {{"status"}, "known: run"}};
  for (const auto& [arguments, hint] : misses) {
    const Finished finished = session.ksweep(arguments);
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains(hint) && !contains("did you mean"));
  }
  CHECK(session.ksweep({"version"}).out == session.ksweep({"--version"}).out);
  CHECK_THAT(session.ksweep({"run", session.write("k.cu", "")}).err,
             contains("\n  /* ksweep\n  [sweep]\n"));
}

TEST_CASE("every help, the doctor and the lists of kernels keep to 80 columns") {
  Session session;
  session.environment = {"COLUMNS=80"};
  std::vector<Arguments> commands{{"--help"}, {"doctor"}, {"list"}, {"list", "--params"}};
  const TextList overview = split(session.ksweep({"--help"}).out, '\n');
  for (auto line = std::ranges::find(overview, "Commands:") + 1; !line->empty(); ++line)
    commands.push_back({split_words(*line).front(), "--help"});
  CHECK(commands.size() > 20);
  // It cannot be broken, and depends on where ksweep was built.
  const auto is_long_path = [](const std::string& word) {
    return word.size() > 50 && word.find('/') != std::string::npos;
  };
  for (const Arguments& command : commands) {
    const Finished finished = session.ksweep(command);
    CHECK(!finished.out.empty());
    for (const std::string& line : split(finished.out, '\n')) {
      INFO(join(command, " ") << '\n' << line);
      CHECK((line.size() <= 80 || std::ranges::any_of(split_words(line), is_long_path)));
    }
  }
}

TEST_CASE("rerun finds a plugin where it was") {
  const Session session;
  std::filesystem::copy(fixture_folder("cpu"), session.path("mine"));
  REQUIRE(session.run(probe("variants = 'right'"), {"--plugin-dir", "mine"}).status == 0);
  const std::string trial = session.value("SELECT trial_id FROM results");
  CHECK(session.ksweep({"rerun", trial}).status == 0);
  std::filesystem::rename(session.path("mine"), session.path("moved"));
  CHECK_THAT(session.ksweep({"rerun", trial}).err, contains("mine/") && contains("is gone"));
  CHECK(session.ksweep({"rerun", trial, "--plugin-dir", "moved"}).status == 0);
}

TEST_CASE("what a plugin prints never shares a line with the progress bar") {
  SKIP_UNLESS(Process({"script", "--version"}).wait().status == 0, "no script(1)");
  const Session session;
  session.write("e.toml", probe("variants = 'prints'\nparams = { ms = 100 }", "samples = 6"));
  const std::string command = shell_word(program("ksweep")) + " run e.toml --plugin-dir " +
                              shell_word(fixture_folder("cpu"));
  const Finished finished = Process({"TERM=xterm", "KSWEEP_DB=r.db", "KSWEEP_LOCK_DIR=.", "script",
                                     "-qec", command, "/dev/null"},
                                    session.root())
                                .wait();
  REQUIRE_THAT(finished.out, contains("....] 0/1"));
  std::size_t spoken = 0;
  for (const std::string& line : split(finished.out, '\n')) {
    const std::size_t words = line.find("a plugin speaks");
    if (words == std::string::npos) continue;
    ++spoken;
    CHECK((words == 0 || line.substr(0, words).ends_with("\r\x1b[K")));
  }
  CHECK(spoken >= 7);
}

TEST_CASE("completion knows parameters, timers, campaigns and a kernel's own variants") {
  const Bench bench;
  bench.run(probe("variants = 'right'"), {"--tag", "study=shapes"});
  const auto completed = [&](const Arguments& words) {
    Arguments command{"KSWEEP_DB=" + bench.database(),
                      "bash",
                      "-c",
                      R"(
        source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _ksweep "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")",
                      build_directory() / "tests/completion.bash",
                      program("ksweep")};
    command.insert(command.end(), words.begin(), words.end());
    return Process(command, bench.root()).wait().out;
  };
  const std::string plugins = fixture_folder("cpu");
  CHECK(completed({"run", "--kernel", "bfs", "--set", "so"}) == "source= sources=");
  CHECK(completed({"run", "--kernel", "pi", "--set", "rule", "=", "m"}) == "midpoint");
  CHECK(completed({"run", "--plugin-dir", plugins, "--kernel", "bowl", "--variant", ""}) ==
        "model");
  CHECK(completed({"run", "experiment.toml", "--plugin-dir", plugins, "--variant", "s"}) ==
        "serial shares spoils");
  CHECK(completed({"run", "--timer", "g"}) == "gated");
  CHECK(completed({"best", "--format", "h"}) == "header");
  CHECK(completed({"best", "--out"}) == "--output");
  const std::string campaign = bench.value("SELECT campaign_id FROM campaigns");
  CHECK(completed({"compare", "latest", campaign.substr(0, 6)}) == campaign);
  CHECK(completed({"report", "sh"}) == "shapes");
}

}  // namespace
}  // namespace ksweep::test
