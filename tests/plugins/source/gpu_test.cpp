// Bare kernels, right and wrong, on a real GPU.
#include "kernel_session.hpp"
#include "npy_file.hpp"
#include "support/catch.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("the examples are verified", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const auto [name, count] = GENERATE(table<std::string, std::string>({{"saxpy.cu", "15"},
                                                                       {"matmul.cu", "24"},
                                                                       {"histogram.cu", "4"},
                                                                       {"pi.cu", "32"},
                                                                       {"sgemm.cu", "30"},
                                                                       {"convolution.cu", "18"},
                                                                       {"reduction.cu", "7"},
                                                                       {"layer_norm.cu", "10"},
                                                                       {"pi_program.cu", "3"}}));
  const KernelSession session;
  CHECK_THAT(session.run_file(example(name)).out, contains(count + " trials: " + count + " ok"));
  CHECK(session.value("SELECT count(DISTINCT question_id) FROM results") ==
        (name == "layer_norm.cu" ? "2" : "1"));
}

TEST_CASE("a wrong tile size is wrong", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  std::string planted = example("matmul.cu");
  planted.replace(planted.find("k < TILE"), 8, "k < 32");
  const KernelSession session;
  CHECK(session.run_file(planted, {"--block", "16x16"}).status == 1);
  CHECK(session.verdict("TILE", "32") == "ok: ");
  CHECK_THAT(session.verdict("TILE", "64"), contains("wrong: 1000000 of 1000000 elements"));
}

TEST_CASE("each fault of a kernel costs only its own trial", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  session.run_kernel(R"([sweep.params]
    n = 1000
    size = "n"
    arguments = ["out float y[n]", 'float x[n] = random(1, 2)', "int n"]
    function = "copy<FAULT>"
    reference = "copy<0>"
    FAULT = { from = 0, to = 8 })",
                     R"(
    template <int Fault> __global__ void copy(float* y, float* x, int n) {
    static_assert(Fault != 6, "six is unlucky");
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n + (Fault == 1) - (Fault == 4)) y[i] = x[i] * (Fault == 5 ? 1.001f : 1);
    if (Fault == 2 && i == 0) y[-3] = 0;
    if (Fault == 3 && i == 7) x[i] = 0;
    if (Fault == 7) *reinterpret_cast<volatile int*>(8) = 0;
    })");
  const char* verdicts[] = {"unverified: copy<0> is its own reference",
                            "wrong: wrote past the end of y, which has 1000 elements, at y[1000]",
                            "wrong: wrote before the start of y, at y[-3]",
                            "wrong: changed the input x[7]",
                            "wrong: 1 of 1000 elements are wrong: y[999] is unwritten",
                            "wrong: 1000 of 1000",
                            "error: k.cu(13): error: static assertion failed",
                            "crashed",
                            "ok: "};
  for (int fault = 0; fault <= 8; ++fault) {
    CHECK_THAT(session.verdict("FAULT", std::to_string(fault)), contains(verdicts[fault]));
  }
}

TEST_CASE("answers come from files, within their tolerance, and edits are not resumed", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  session.write("x.npy", npy_file({1, 2, 3}, "3,"));
  session.write("y.npy", npy_file({2, 4, 6}, "3,"));
  session.write("step.h", "#define STEP 0");
  const auto run = [&] {
    return session.run_kernel(R"(block = 3
      grid = 1
      [sweep.params]
      arguments = ["out float y[] == y.npy rtol 0.01", "float x[] = x.npy"]
      shared = "block_x * 2^14 + 2^13"
      BY = [2.001, 2.1])",
                              R"(#include "step.h"
      __global__ void scale(float* y, const float* x) {
        extern __shared__ float staged[];
        staged[14000 + threadIdx.x] = x[threadIdx.x];
        __syncthreads();
        y[2 - threadIdx.x] = BY * staged[14002 - threadIdx.x] + STEP;
      })",
                              {"--resume"});
  };
  CHECK_THAT(run().out, contains("2 trials: 1 ok, 1 wrong"));
  CHECK(session.value("SELECT verified_by FROM results WHERE status = 'ok'") == "file");
  CHECK_THAT(run().err, contains("0 trials to run"));
  session.write("step.h", "#define STEP 1");
  CHECK_THAT(run().out, contains("2 trials: 2 wrong"));
}

TEST_CASE("an answer is saved from the GPU", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  session.write("x.npy", npy_file({1, 2, 3}, "3,"));
  session.write("y.npy", npy_file({2, 4, 6}, "3,"));
  const Finished run = session.run_kernel(
      "block = 3\ngrid = 1\nparams.arguments = ['out float y[] == y.npy', 'float x[] = x.npy']",
      "__global__ void k(float* y, const float* x) { y[threadIdx.x] = 2 * x[threadIdx.x]; }",
      {"--save", "out"});
  CHECK_THAT(run.err, contains("saved 1 answer"));
  std::string saved;
  for (const auto& file : std::filesystem::directory_iterator(session.path("out"))) {
    if (file.path().extension() == ".npy") saved += read_file(file.path());
  }
  const std::string right = read_file(session.path("y.npy"));
  CHECK(saved.ends_with(right.substr(right.size() - 3 * sizeof(float))));
}

TEST_CASE("a kernel that looks up the inputs that it has seen is charged", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  session.run_kernel(R"(block = 1
    grid = 1
    [sweep.params]
    arguments = ['out float y[1]', 'float x[1] = random(1, 2)']
    function = "remembers"
    reference = "plain<<<1, 1>>>")",
                     R"(
    __device__ float seen[64];
    __global__ void plain(float* y, const float* x) { *y = 2 * *x; }
    __global__ void remembers(float* y, const float* x) {
      int i = 0;
      while (i < 63 && seen[i] != 0 && seen[i] != *x) ++i;
      for (const long long start = clock64(); seen[i] != *x && clock64() - start < 20000000;) {}
      seen[i] = *x;
      *y = *x + *x;
    })");
  CHECK(session.value("SELECT status || (prepare_ms > 5) FROM results") == "ok1");
}

TEST_CASE("a filter is right in any order once it says so", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  const auto run = [&](const std::string& rule) {
    return session.run_kernel(R"([sweep.params]
      n = 1000000
      size = "n"
      reference = "keep<0>"
      function = "keep<LEAST>"
      LEAST = [1, 60]
      arguments = ["out int kept[n] = 0)" +
                                  rule +
                                  R"(", "out int count[1] = 0", "int x[n] = random", "int n"])",
                              R"(
      template <int Least> __global__ void keep(int* kept, int* count, const int* x, int n) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n && x[i] > 50 && x[i] >= Least) kept[atomicAdd(count, 1)] = x[i];
      })");
  };
  CHECK_THAT(run(" any_order").out, contains("2 trials: 1 ok, 1 wrong"));
  CHECK_THAT(run("").err, contains("the reference keep<0> is at fault: its answer varies") &&
                              contains("declare it any_order"));
}

TEST_CASE("no reference leaves a trial unverified, and idle axes get a warning", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  const std::string code = "__global__ void k(int* y) { y[threadIdx.x] = 1; }\n";
  const std::string params = "params = { size = 1, arguments = 'out int y";
  CHECK(session.run_kernel("block = '8x2x2'\n" + params + "[8]' }", code).status == 0);
  CHECK_THAT(session.verdict("function", "''"),
             contains("unverified: nothing gives the answer for y") &&
                 contains("k ignores threadIdx.y and threadIdx.z"));
  CHECK_THAT(session
                 .run_kernel(params + "[300]', function = 'k', reference = 'r' }",
                             code + "__global__ void r(int* y) { y[threadIdx.x] = 1; }")
                 .err,
             contains("the reference r is at fault: 44 of 300"));
  const Finished refused = session.run_kernel("params = { arguments = 'int y[m] = 0' }", code);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("k.cu:") && contains("the argument 'int y[m] = 0'"));
}

}  // namespace
}  // namespace ksweep::test
