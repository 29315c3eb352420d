// A new user's way: install, `ksweep new`, build, run.
#include <filesystem>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {
namespace {

using Texts = std::vector<std::string>;

// An installed tree that has been moved to a path with a space in it.
struct Installed : Session {
  std::string prefix = path("moved tree");

  Installed() {
    succeed({KSWEEP_CMAKE, "--install", build_directory(), "--prefix", path("first")});
    std::filesystem::rename(path("first"), prefix);
  }

  std::string succeed(Arguments command) const {
    command.insert(command.begin(), {"KSWEEP_DB=" + database(), "XDG_CACHE_HOME=" + path("cache"),
                                     "CMAKE_BUILD_PARALLEL_LEVEL=2"});
    const Finished run = Process(command, root()).wait();
    INFO(run.out << run.err);
    REQUIRE(run.status == 0);
    return run.out;
  }

  // Runs the commands that `new` prints, with more options for the first and the last.
  void follow(const std::string& printed, const std::string& configuring) const {
    const std::size_t first_end = printed.find('\n');
    succeed({"sh", "-ec",
             printed.substr(0, first_end) + configuring +
                 printed.substr(first_end, printed.size() - first_end - 1) + " --samples 3"});
  }
};

TEST_CASE("a new plugin builds against the installed tree without CUDA, and runs") {
  const Installed tree;
  const std::string ksweep = tree.prefix + "/bin/ksweep";
  tree.follow(tree.succeed({ksweep, "new", "my-stencil"}), " -DKSWEEP_CUDA=OFF");
  CHECK(tree.column("SELECT DISTINCT kernel || ' ' || variant || ' ' || status FROM results") ==
        Texts{"my-stencil openmp ok"});
  CHECK_THAT(
      tree.succeed({ksweep, "run", tree.prefix + "/share/ksweep/experiments/pi.toml", "--dry-run"}),
      contains("simd"));
  const std::string completed =
      tree.succeed({"bash", "-c", R"(source "$0/share/bash-completion/completions/ksweep"
                        try() { COMP_CWORD=$1; _ksweep "$0/bin/ksweep" "$2" "$3"; echo "${COMPREPLY[*]}"; }
                        COMP_WORDS=(ksweep run); try 1 doc ksweep; try 2 --dry run; try 3 vec --kernel)",
                    tree.prefix});
  CHECK(completed == "doctor\n--dry-run\nvector_add\n");
}

TEST_CASE("a new variant of triangles is checked and ranked beside the bundled ones") {
  SKIP_UNLESS(KSWEEP_SANITIZED == 0, "a plugin cannot link the sanitized graph library");
  const Installed tree;
  tree.follow(tree.succeed({tree.prefix + "/bin/ksweep", "new", "mine", "--like", "triangles"}),
              "");
  CHECK(
      tree.column("SELECT variant || ' ' || status FROM results WHERE device = 'cpu' ORDER BY 1") ==
      Texts{"mine_cpu ok", "openmp ok"});
  CHECK(tree.value("SELECT count(*) FROM best WHERE device = 'cpu'") == "1");
}

TEST_CASE("new refuses what would not work, and overwrites nothing") {
  const Session session;
  session.write("taken/notes", "mine");
  const std::vector<std::pair<Arguments, std::string>> faults{
      {{"new", "taken"}, "exists and was left as it is"},
      {{"new", "a\"b"}, "cannot name a plugin"},
      {{"new", "vector_add"}, "already offers 'vector_add'"},
      {{"new", "openmp", "--like", "triangles"}, "already offers 'openmp'"},
      {{"new", "x", "--like", "triangle"}, "did you mean 'triangles'?"}};
  for (const auto& [arguments, words] : faults) {
    const Finished run = session.ksweep(arguments);
    CHECK(run.status == 2);
    CHECK_THAT(run.err, contains(words));
  }
  CHECK(std::distance(std::filesystem::recursive_directory_iterator(session.root()), {}) == 2);
}

}  // namespace
}  // namespace ksweep::test
