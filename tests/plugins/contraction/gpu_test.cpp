// The GPU variants of `contraction`, through the real program.
#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* every_type = "type = ['float32', 'float64', 'complex64', 'complex128']";

// Returns how many trials ended in each status.
Texts statuses_of(const Session& session, const std::string& variant, const std::string& lines,
                  const std::string& params) {
  session.run(
      "[measure]\nsamples = 2\nwarmup = 0\n[[sweep]]\nkernel = 'contraction'\nvariants = '" +
      variant + "'\n" + lines + "\nparams = { samples = 2, " + params + " }\n");
  for (const std::string& failure :
       session.column("SELECT params || message FROM results WHERE status != 'ok'")) {
    UNSCOPED_INFO(failure);
  }
  return session.column(
      "SELECT status || ' ' || count(*) FROM results GROUP BY status ORDER BY status");
}

bool can_run(const std::string& variant) {
  const auto is_skipped = [] {
    return statuses_of(Session(), "cutensornet", "devices = 'cuda:0'", "network = 'chain:2'") ==
           Texts{"skipped 1"};
  };
  if (variant == "cublas")
    return has_gpu() && std::filesystem::exists(program("plugins/cublas.module"));
  static const bool has_cutensornet = has_gpu() && !is_skipped();
  return has_cutensornet;
}

void check_kinds_and_types(const std::string& variant) {
  SKIP_UNLESS(can_run(variant), "no GPU, or no " + variant);
  const Session session;
  const std::string networks = "['abx,bcx,ca->xa', 'chain:5', 'grid:3x3', 'circuit:2x2x4']";
  CHECK(statuses_of(session, variant, "devices = 'cuda:0'",
                    "network = " + networks + ", extent = 3, slices = [1, 4], " + every_type) ==
        Texts{"ok 32"});
  CHECK(
      session.number("SELECT count(*) FROM results WHERE prepare_ms = 0 AND checks LIKE '%fresh%' "
                     "AND json_extract(notes, '$.slices') + 0 >= json_extract(params, "
                     "'$.slices')") == 32);

  // One tensor, diagonals, scalars, indices in one tensor or in three, and none in common.
  CHECK(statuses_of(Session(), variant, "devices = 'cuda:0'",
                    "network = ['abc->cab', 'aa->', 'aba,bc->c', 'ab,,b->a', 'ab,cd->a', "
                    "'a,a,a->a', 'a,b->ba'], extent = [1, 5], type = 'complex64'") ==
        Texts{"ok 14"});
}

void check_splitting(const std::string& variant, const std::string& lines) {
  SKIP_UNLESS(can_run(variant), "no GPU, or no " + variant);
  const Session session;
  // A slice of the second is a part of its result; the third has too few slices to go round.
  CHECK(statuses_of(session, variant, lines + "\nzip = ['network', 'extent']",
                    std::string("network = ['grid:3x3', 'a,b->ba', 'ab,bc->ac'], extent = [6, 70, "
                                "1], ") +
                        every_type) == Texts{"ok 12"});
  CHECK(session.number("SELECT count(*) FROM results WHERE prepare_ms = 0 AND json_extract(notes, "
                       "'$.slices') + 0 >= 2") == 8);
  CHECK(statuses_of(Session(), variant, lines,
                    "network = 'chain:3', extent = 8, workspace = [8, 1e8]") ==
        Texts{"ok 1", "out_of_memory 1"});
}

void check_workspaces(const std::string& variant) {
  SKIP_UNLESS(can_run(variant), "no GPU, or no " + variant);
  const Session session;
  // Every order has an intermediate of 64 MB or more. cuTensorNet keeps up to 32 MB for itself.
  CHECK(statuses_of(session, variant, "devices = 'cuda:0'",
                    "network = 'ab,ac,ad,bc,bd,cd->', extent = 200, workspace = [8, 6e7, 1e9]") ==
        Texts{"ok 2", "out_of_memory 1"});
  const std::string rows = " FROM results ORDER BY json_extract(params, '$.workspace')";
  CHECK_THAT(session.value("SELECT message" + rows), contains("raise workspace"));
  CHECK(session.number("SELECT json_extract(notes, '$.slices')" + rows + " LIMIT 1, 1") > 1);
  CHECK(session.number("SELECT json_extract(notes, '$.workspace')" + rows + " LIMIT 1, 1") <=
        6e7 + (variant == "cublas" ? 32 << 20 : 0));
  CHECK(session.number("SELECT json_extract(notes, '$.slices')" + rows + " LIMIT 2, 1") == 1);
}

void check_ranks(const std::string& variant) {
  const bool has_mpi = std::filesystem::exists(program("ksweep-worker-mpi")) &&
                       Process({"sh", "-c", "command -v mpirun"}).wait().status == 0;
  SKIP_UNLESS(has_mpi, "MPI is not installed, or ksweep was built without it");
  check_splitting(variant, "devices = 'cuda:0'\nranks = 2");
}

// Each variant has cases of its own, so that one is not listed as skipped for the other's library.
TEST_CASE("cuBLAS contracts each kind of network in each type", "[gpu]") {
  check_kinds_and_types("cublas");
}

TEST_CASE("cuBLAS slices a network to fit or is out of memory", "[gpu]") {
  check_workspaces("cublas");
}

TEST_CASE("cuBLAS shares the slices among GPUs", "[gpu]") {
  check_splitting("cublas", "devices = 'cuda:0+cuda:0'");
}

TEST_CASE("cuBLAS shares the slices among ranks", "[gpu]") { check_ranks("cublas"); }

TEST_CASE("cuTensorNet contracts each kind of network in each type", "[gpu]") {
  check_kinds_and_types("cutensornet");
}

TEST_CASE("cuTensorNet slices a network to fit or is out of memory", "[gpu]") {
  check_workspaces("cutensornet");
}

TEST_CASE("cuTensorNet shares the slices among GPUs", "[gpu]") {
  check_splitting("cutensornet", "devices = 'cuda:0+cuda:0'");
}

TEST_CASE("cuTensorNet shares the slices among ranks", "[gpu]") { check_ranks("cutensornet"); }

TEST_CASE("without cuTensorNet its trials are skipped with the remedy", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  SKIP_UNLESS(!can_run("cutensornet"), "cuTensorNet is installed");
  const Session session;
  CHECK(session.ksweep({"run", "--kernel", "contraction", "--set", "network=chain:3"}).status == 0);
  CHECK_THAT(session.value("SELECT message FROM results WHERE variant = 'cutensornet'"),
             contains("pip install cutensornet-cu"));
}

TEST_CASE("operands are rearranged for cuBLAS with any block and grid", "[gpu]") {
  SKIP_UNLESS(can_run("cublas"), "no GPU, or no cublas");
  CHECK(
      statuses_of(Session(), "cublas",
                  "devices = 'cuda:0'\nblock = [1, '7x3x2', '32x8', 1024]\ngrid = ['auto', '3x2']",
                  "network = 'iaxjb,cjxi->bxca', extents = ['a=37 b=19 c=67 i=7 j=5 x=3', "
                  "'a=1 b=1 c=2 i=2 j=1 x=1500']") == Texts{"ok 16"});
}

}  // namespace
}  // namespace ksweep::test
