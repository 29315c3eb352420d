// What the programs' own tests do not reach in framework/support.
#include "support/atomic_file.hpp"
#include "support/capture.hpp"
#include "support/catch.hpp"
#include "support/encoding.hpp"
#include "support/scratch.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

TEST_CASE("an atomic file appears whole, keeps permissions, and can yield to an earlier one") {
  const Scratch scratch;
  const std::string path = scratch.write("file", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  AtomicFile(path).write("abandoned");
  {
    AtomicFile late(path);
    late.write("late");
    late.commit_unless_present();
  }
  CHECK(read_file(path) == "old");
  write_file(path, "new");
  CHECK(read_file(path) == "new");
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(std::distance(fs::directory_iterator(scratch.root()), {}) == 1);
}

TEST_CASE("a program gets its settings and folder, and its end is told") {
  const Captured run = run_to_end({.arguments = {"sh", "-c", "echo $A; pwd >&2; kill -9 $$"},
                                   .settings = {"A=first", "A=last"},
                                   .directory = "/"},
                                  {.errors = Errors::captured});
  CHECK(run.output == "last\n/\n");
  CHECK(run.signal == 9);
  CHECK(capture({"sh", "-c", "echo hidden >&2; exit 4"}).status == 4);
  CHECK(capture({"/no/such/program"}).status == 127);
}

TEST_CASE("text loses its mark, and UTF-16 tells where it breaks off") {
  std::string storage;
  CHECK(decode_text("\xEF\xBB\xBFx", storage).text == "x");
  CHECK(decode_text("\xFE\xFF\0\xE9"s, storage).text == "\xC3\xA9");
  CHECK(decode_text("\xFF\xFEx\0y"s, storage).stopped_at == std::size_t{4});
  CHECK(decode_text("\xFF\xFEx\0y\0"s, storage, 4).text == "x");
}

}  // namespace
}  // namespace ksweep::test
