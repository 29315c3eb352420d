// Which of a bare file's parameters compete, and which are refused.
#include "uses.hpp"

#include <array>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::source {
namespace {

TEST_CASE("a name is the problem's, or competes, or is unused, by what mentions it") {
  const test::Scratch folder;
  const std::string file = folder.write(
      "k.cu", "// items\nint k(int n, int width, int count) { return tile * ITEMS + MODE; }");
  const std::array<const char*, 3> arguments{"int n", "float PAD[2 * ROWS] = 1"};
  const std::array<const char*, 2> defines{"W = width"};
  const std::array<const char*, 1> none{};
  const std::array params{
      ksweep_value{.name = "file", .type = KSWEEP_PATH, .text = file.c_str()},
      ksweep_value{.name = "options", .type = KSWEEP_TEXT_LIST, .list = none.data()},
      ksweep_value{.name = "arguments", .type = KSWEEP_TEXT_LIST, .list = arguments.data()},
      ksweep_value{.name = "defines", .type = KSWEEP_TEXT_LIST, .list = defines.data()},
      ksweep_value{.name = "function", .type = KSWEEP_TEXT, .text = "k<depth>"},
      ksweep_value{.name = "shared", .type = KSWEEP_TEXT, .text = "tile * pad * PAD"},
      ksweep_value{.name = "MODE", .type = KSWEEP_TEXT, .text = "2 * level"}};
  const ksweep_context raw{.directory = "/", .params = params.data(), .param_count = params.size()};
  const Scopes right{
      {"n", Scope::problem},    {"width", Scope::problem},     {"pad", Scope::problem},
      {"tile", Scope::speed},   {"depth", Scope::speed},       {"level", Scope::speed},
      {"ITEMS", Scope::speed},  {"PAD", Scope::speed},         {"MODE", Scope::speed},
      {"items", Scope::unused}, {"N", Scope::unused},          {"count", Scope::unused},
      {"ROWS", Scope::problem}, {"block_size_y", Scope::speed}};
  Scopes scopes;
  for (const auto& [name, scope] : right)
    scopes[name] = name[0] < 'a' ? Scope::speed : Scope::problem;
  choose_scopes(Context(raw), scopes);
  CHECK(scopes == right);
}

TEST_CASE("a bare file's misspelt parameter is refused, with no GPU and in a .CU file too") {
  const test::Session session;
  session.write("K.CU",
                "/* ksweep\n[sweep.params]\narguments = ['out int y[1]']\nITEMS = [1, 2]\n*/\n"
                "__global__ void k(int* y) { *y = ITEMS; }");
  const test::Finished run = session.ksweep({"run", "K.CU", "--set", "items=8"});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, test::contains("nothing uses the parameter 'items'") &&
                          test::contains("did you mean 'ITEMS'?"));
}

}  // namespace
}  // namespace ksweep::source
