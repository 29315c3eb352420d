// How `function` and `reference` are read, given what a file holds.
#include "callee.hpp"
#include "support/catch.hpp"

namespace ksweep::source {
namespace {

using test::contains;

constexpr const char* code = R"(
  #define KERNEL ENTRY
  #define ENTRY extern "C" \
    __global__
  #if defined(unroll) && unroll > 1
  #endif
  __constant__ float zero = 0, ones[2] = {1, 1}, unset[2];
  __device__ __align__(8) int flag{0};
  __device__ int twice(int value) { int doubled = 2 * value; return doubled; }
  KERNEL void hidden(float* y) { for (int step = 0; step < 2; ++step) y[step] = 0; }
  template <typename T, const int BM, int BN = (BM > 4 ? 4 : 8)>
  __global__ void __launch_bounds__(BM * BN) tiled(T* y) {}
  void both(float* y) { puts("__global__ void quoted() {"); }
  __global__ void both(float* y, int) {}
  template <int ITEMS> cudaError_t launch(cudaStream_t s, float* y, std::pair<int, int> p = {}, int n) noexcept {}
  double total(const float* x, int n) { return n > 0 ? total(x) : 0; }
  struct Graphed : Base { ~Graphed() {} Graphed(float* y, const float* x, int n, cudaStream_t s) : y_(y) {} };
)";

std::string completed(const std::string& text, Names names = {}) {
  names.values["n"] = "4";
  const std::vector<Argument> arguments = read_arguments(
      {"out float y[1]", "__constant__ float unset[2] = 1", "float x[n] = 1", "int n"}, ".", names);
  Callee callee = parse_callee(text, "function");
  complete(callee, Outline(code), arguments, names);
  return (callee.is_host ? "host " : "kernel ") + callee.code;
}

TEST_CASE("an outline tells what a file's names are") {
  const Outline outline(code);
  CHECK(outline.kernels() == Texts{"both", "hidden", "tiled"});
  CHECK(outline.function("tiled")->template_params == Texts{"T", "BM", "BN"});
  CHECK(outline.function("quoted") == nullptr);
  CHECK((outline.tests("unroll") && outline.defines("ENTRY") && !outline.defines("unroll")));
  CHECK((outline.has_parameter("BM") && outline.has_parameter("value") &&
         !outline.has_variable("BM")));
  CHECK((outline.has_variable("doubled") && outline.has_variable("step") &&
         !outline.has_parameter("step")));
  CHECK(
      (outline.initialises("zero") && outline.initialises("ones") && outline.initialises("flag")));
  CHECK_FALSE((outline.initialises("unset") || outline.initialises("doubled")));
}

TEST_CASE("a name is completed to a kernel or to a call") {
  CHECK(completed("hidden") == "kernel hidden");
  CHECK(completed("both") == "kernel both");
  CHECK(completed("made_by_a_macro") == "kernel made_by_a_macro");
  CHECK(completed("tiled", {{{"T", "float"}, {"BM", "8"}}}) == "kernel tiled<T, BM>");
  CHECK(completed("tiled<float, 2>", {{{"BM", "8"}}}) == "kernel tiled<float, 2>");
  CHECK_THROWS_WITH(completed("tiled", {{{"BM", "8"}}}),
                    contains("parameter T of tiled has no value"));
  CHECK(completed("launch", {{{"ITEMS", "2"}}}) == "host launch<ITEMS>(stream, y, x, n)");
  CHECK(completed("total") == "host total(x, n)");
  CHECK(completed("Graphed") == "host Graphed(y, x, n, stream)");
  CHECK(completed("both<<<1, 2>>>(y, n)") == "host both<<<1, 2>>>(y, n)");
  CHECK_THROWS_WITH(completed("total<<<1, 2>>>"), contains("is a host function"));
}

TEST_CASE("a kernel may state its launch and its macros") {
  const Callee callee = parse_callee(
      "k<A, B<2>><<<dim3(ceil(n / 8), m), (a) * min(b, c), 4 * n>>> with A = min(1, 2), C = 3",
      "reference");
  CHECK((callee.code == "k<A, B<2>>" && !callee.is_host && callee.shared == "4 * n"));
  CHECK(callee.grid == Texts{"ceil(n / 8)", "m"});
  CHECK(callee.block == Texts{"(a) * min(b, c)"});
  CHECK(callee.defines == Texts{"A = min(1, 2)", "C = 3"});
  CHECK(parse_callee("k<<<auto, (8, 4)>>>", "function").grid.empty());
  for (const char* bad : {"k<<<8>>>", "k<<<1, 2", "k<<<1, 2, 3, stream>>>"}) {
    CHECK_THROWS_WITH(parse_callee(bad, "function"), contains("NAME<<<GRID, BLOCK>>>"));
  }
}

}  // namespace
}  // namespace ksweep::source
