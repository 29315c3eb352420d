// The cache of large graphs, through the ksweep-graph program.
#include <filesystem>
#include <list>

#include "helpers.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

// A file just large enough to be cached, two of whose entries fit in a megabyte.
std::string large_file(const std::string& prefix) {
  std::string text = "source,target,weight,remark\n";
  for (int i = 0; i < 15000; ++i) {
    text += fmt::format("{0}{1},{0}{2},{3},{4:280}\n", prefix, 3 * i, i * 7 % 9001 * 3, i % 9, "");
  }
  return text;
}

struct Cache {
  Scratch scratch;
  fs::path folder = scratch.path("cache");
  Arguments settings = {"KSWEEP_GRAPH_CACHE=" + folder.string()};

  bool hits(const std::string& path, const Arguments& options = {}) const {
    Arguments arguments = {"info", path};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const Finished info = ksweep_graph(arguments, settings);
    REQUIRE(info.status == 0);
    return info.out.find("from_cache          true") != std::string::npos;
  }

  std::vector<fs::path> entries() const { return {fs::directory_iterator(folder), {}}; }
};

TEST_CASE_METHOD(Cache, "the cache is keyed by content and options") {
  std::string text = large_file("");
  const std::string path = scratch.write("a.csv", text);
  CHECK_FALSE(hits(path));
  CHECK(hits(path));
  CHECK(hits(scratch.write("copy.csv", text)));
  CHECK_FALSE(hits(path, {"--directed"}));
  CHECK_FALSE(hits(path, {"--weighted"}));
  const auto written = fs::last_write_time(path);
  text[text.find("\n300,") + 1] = '4';
  fs::last_write_time(scratch.write("a.csv", text), written);
  CHECK_FALSE(hits(path));
}

TEST_CASE_METHOD(Cache, "a cached graph has its names, weights and report") {
  for (const char* prefix : {"", "name "}) {
    const std::string path = scratch.write("a.csv", large_file(prefix));
    const Arguments convert = {"convert", path, scratch.path("b.csv"), "--weighted", "--directed"};
    const Finished first = ksweep_graph(convert, settings);
    const std::string fresh = read_file(scratch.path("b.csv"));
    REQUIRE(hits(path, {"--weighted", "--directed"}));
    CHECK(ksweep_graph(convert, settings).err == first.err);
    CHECK((read_file(scratch.path("b.csv")) == fresh));
  }
}

TEST_CASE_METHOD(Cache, "a damaged cache entry is replaced") {
  const std::string path = scratch.write("a.csv", large_file(""));
  hits(path);
  const std::string name = "cache/" + entries().at(0).filename().string();
  const std::string intact = read_file(scratch.path(name));
  std::vector<std::string> damaged = {"", intact.substr(0, intact.size() / 2), intact, intact};
  damaged[2][14] ^= 1;
  damaged[3][intact.size() / 2] ^= 1;
  for (const std::string& bytes : damaged) {
    scratch.write(name, bytes);
    CHECK_FALSE(hits(path));
    CHECK(hits(path));
  }
}

TEST_CASE_METHOD(Cache, "a full cache drops the graph longest unused, and nothing else") {
  settings.emplace_back("KSWEEP_GRAPH_CACHE_MB=1");
  const std::string bystander = scratch.write("cache/notes.txt", std::string(2 << 20, 'x'));
  const std::string a = scratch.write("a.csv", large_file("first"));
  const std::string b = scratch.write("b.csv", large_file("other"));
  const std::string c = scratch.write("c.csv", large_file("third"));
  hits(a);
  hits(b);
  REQUIRE(hits(a));
  hits(c);
  CHECK(hits(a));
  CHECK(hits(c));
  CHECK_FALSE(hits(b));
  CHECK(fs::exists(bystander));
}

TEST_CASE_METHOD(Cache, "programs that fill the cache at once leave one good entry") {
  const std::string path = scratch.write("a.csv", large_file(""));
  std::list<Process> loaders;
  for (int i = 0; i < 4; ++i) {
    loaders.emplace_back(Arguments{settings[0], program("ksweep-graph"), "info", path});
  }
  for (Process& loader : loaders) CHECK(loader.wait().status == 0);
  CHECK(entries().size() == 1);
  CHECK(hits(path));
}

TEST_CASE_METHOD(Cache, "the cache can be moved, turned off or unwritable") {
  const std::string path = scratch.write("a.csv", large_file(""));
  const std::string home = "XDG_CACHE_HOME=" + folder.string();
  settings = {home};
  hits(path);
  CHECK_FALSE(fs::exists(folder));
  settings = {home, "KSWEEP_GRAPH_CACHE="};
  hits(path);
  CHECK(fs::exists(folder / "ksweep/graphs"));
  const Finished info = ksweep_graph({"info", path}, {"KSWEEP_GRAPH_CACHE=" + path + "/below"});
  CHECK(info.status == 0);
  CHECK_THAT(info.out, contains("not cached"));
}

}  // namespace
}  // namespace ksweep::test
