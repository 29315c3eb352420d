// Bare files through the program and the real compilers, with no need for a GPU.
#include "kernel_session.hpp"
#include "support/catch.hpp"

namespace ksweep::test {
namespace {

struct DryRunSession : KernelSession {
  Finished compile(const std::string& text, Arguments options = {"--arch", "sm_90"}) const {
    write("k.cu", text);
    options.insert(options.begin(), {"run", "k.cu", "--dry-run"});
    return ksweep(options);
  }
  Finished compile(const std::string& params, const std::string& code) const {
    return compile("/* ksweep\n[sweep.params]\n" + params + "\n*/\n" + code);
  }
};

constexpr const char* one_output = "arguments = ['out int y[1]']\n";

TEST_CASE("the examples compile") {
  const auto [name, options] = GENERATE(table<std::string, Arguments>(
      {{"saxpy.cu", {"--block", "128", "--set", "ITEMS=2"}},
       {"matmul.cu", {"--block", "16x16", "--set", "TILE=32"}},
       {"pi.cu", {"--block", "96"}},
       {"sgemm.cu",
        {"--set", "BM=64", "--set", "BN=64", "--set", "BK=8", "--set", "TM=4", "--set", "TN=4"}},
       {"convolution.cu",
        {"--set", "block_size_x=16", "--set", "block_size_y=4", "--set", "rows_each=2"}},
       {"reduction.cu", {"--set", "function=with_cub"}},
       {"layer_norm.cu", {"--block", "64", "--set", "cols=768"}},
       {"pi_program.cu", {"--block", "64"}}}));
  Arguments all = options;
  all.insert(all.end(), {"--arch", "80"});
  const Finished run = DryRunSession().compile(example(name), all);
  CHECK_THAT(run.err, contains("compiled for sm_80: 1 ok\n"));
  CHECK(run.status == 0);
}

TEST_CASE("a dry run counts a bare file's trials and checks its arguments, without a compiler") {
  const DryRunSession session;
  const Finished counted = session.compile(example("saxpy.cu"), Arguments{});
  CHECK((counted.status == 0 && !std::filesystem::exists(session.path("cache/ksweep/kernels"))));
  CHECK_THAT(counted.err, contains("trials would run"));
  const auto [params, message] = GENERATE(table<std::string, std::string>(
      {{"arguments = ['out int y[1]', 'int m']", "m has no value"},
       {"arguments = ['out int y[1]', '__constant__ int absent[2] = 1']", "no variable absent"},
       {"arguments = ['out int y[1]']\nfunction = 'k<<<1>>>'", "NAME<<<GRID, BLOCK>>>"}}));
  const Finished refused = session.compile(params, "__global__ void k(int* y, int m) {}");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains(message));
  CHECK_THAT(session.compile(example("saxpy.cu"), Arguments{"--arch", "hopper"}).err,
             contains("such as sm_90"));
}

TEST_CASE("names reach the compiler as macros or as a template's arguments") {
  const auto [params, code] = GENERATE(table<std::string, std::string>({
      {"tile = [1, 2]",
       "#ifndef tile\n#define tile 1\n#endif\n__global__ void k(int*) { static_assert(tile == 1); "
       "}"},
      {"BM = [1, 2]\nfunction = 'k<BM>'",
       "template <int BM> __global__ void k(int*) { static_assert(BM == 1); }"},
      {"T = 'char'\nbm = [1, 2]",
       "template <class T, int bm, int rest = 1> __global__ void k(int*) { static_assert(bm == "
       "sizeof(T)); }"},
      {"block_size_x = [32, 64]\ndefines = 'W = block_x'",
       "__global__ void k(int*) { static_assert(W == 32 && block_size_y == 1); }"},
      {"N = [1, 2]\nsize = 'N'", "__global__ void k(int*) { static_assert(N == 1); }"},
      {"width = [1, 2]\nfunction = 'go<width>(y, width)'",
       "template <int W> void go(int*, int width) { static_assert(W == 1); }"},
  }));
  const Finished run = DryRunSession().compile(one_output + params, code);
  CHECK_THAT(run.err, contains("1 ok, 1 error") && contains("static assertion failed"));
  CHECK(run.status == 1);
}

TEST_CASE("a limit that the compiler finds skips a trial, and a fault is an error") {
  const DryRunSession session;
  const Finished corner = session.compile(
      one_output + std::string("KB = [16, 64]"),
      "__global__ void k(int* y) { __shared__ int s[KB * 256]; s[*y] = 1; *y = s[threadIdx.x]; }");
  CHECK_THAT(corner.err, contains("1 ok, 1 skipped") && contains("too much shared data"));
  CHECK(corner.status == 0);
  for (const std::string instruction :
       {"wgmma.fence.sync.aligned", "setmaxnreg.dec.sync.aligned.u32 32"}) {
    CHECK_THAT(session
                   .compile(one_output,
                            "__global__ void k(int*) { asm volatile(\"" + instruction + ";\"); }")
                   .err,
               contains("sm_90: 1 ok"));
    CHECK_THAT(session.ksweep({"run", "k.cu", "--dry-run", "--arch", "8.0"}).err,
               contains("sm_80: 1 skipped"));
  }
  CHECK_THAT(
      session
          .compile(one_output, "__constant__ int c[2];\n__global__ void k(int* y) { *y = c[1]; }")
          .err,
      contains("k reads c, which nothing fills"));
  CHECK_THAT(session
                 .compile(one_output + std::string("TILE = [1, 2]"),
                          "constexpr int TILE = 4;\n__global__ void k(int* y) { *y = TILE; }")
                 .err,
             contains("the file declares TILE itself"));
}

}  // namespace
}  // namespace ksweep::test
