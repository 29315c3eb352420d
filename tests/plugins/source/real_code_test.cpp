// What real CUDA code holds besides one plain kernel, on a real GPU.
#include "kernel_session.hpp"
#include "support/catch.hpp"

namespace ksweep::test {
namespace {

constexpr const char* copying = R"([sweep.params]
  n = 65536
  size = "n"
  arguments = ["out float y[n]", "float x[n] = random", "int n"]
)";

constexpr const char* plain_copy = R"(
  __global__ void plain(float* y, const float* x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i];
  }
)";

Finished run_copy(const KernelSession& session, const std::string& params, const std::string& code,
                  const std::string& sweep = "") {
  return session.run_kernel(sweep + '\n' + copying + params, plain_copy + code);
}

bool has_hopper(const KernelSession& session) {
  return session.ksweep({"devices"}).out.find("sm_90") != std::string::npos;
}

TEST_CASE("host code is held to the same verdict as a kernel", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  run_copy(session, R"toml(reference = "plain"
    function = ["halves", "graphed", "staged", "once", "short_by_one", "refused", "throws", "too_wide",
                "plain<<<grid, block>>>(y, x, n)", "cudaMemcpyAsync(y, x, 4 * n, cudaMemcpyDefault, stream)"])toml",
           R"(#include <memory>
    #include <stdexcept>
    void halves(float* y, const float* x, int n, cudaStream_t stream) {
      for (int start : {0, n / 2}) plain<<<n / 512, 256, 0, stream>>>(y + start, x + start, n / 2);
    }
    struct graphed {
      graphed(float* y, const float* x, int n, cudaStream_t stream) : stream(stream) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        halves(y, x, n, stream);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&ready, graph);
      }
      ~graphed() { cudaGraphExecDestroy(ready), cudaGraphDestroy(graph); }
      cudaError_t operator()() const { return cudaGraphLaunch(ready, stream); }
      cudaStream_t stream;
      cudaGraph_t graph;
      cudaGraphExec_t ready;
    };
    std::shared_ptr<float> copy_of(const float* x, int n) {
      float* copy = nullptr;
      cudaMalloc(&copy, 4 * n);
      cudaMemcpy(copy, x, 4 * n, cudaMemcpyDefault);
      return {copy, cudaFree};
    }
    auto staged(float* y, const float* x, int n) {
      return [=, copy = copy_of(x, n)] { halves(y, copy.get(), n, 0); };
    }
    void once(float* y, const float* x, int n) {
      static const auto copy = copy_of(x, n);
      halves(y, copy.get(), n, 0);
    }
    void short_by_one(float* y, const float* x, int n) { plain<<<n / 256, 256>>>(y, x, n - 1); }
    cudaError_t refused(float*, const float*, int) { return cudaErrorNotSupported; }
    void throws(float*, const float*, int) { throw std::runtime_error("no luck"); }
    void too_wide(float* y, const float* x, int n) { plain<<<n / 2048, 2048>>>(y, x, n); })");
  const auto verdict = [&](const std::string& function) {
    return session.verdict("function", "'" + function + "'");
  };
  CHECK(session.column("SELECT prepare_ms > 0 FROM results WHERE status = 'ok' ORDER BY "
                       "json_extract(params, '$.function')") == Arguments{"0", "0", "0", "1"});
  CHECK_THAT(verdict("once"), contains("wrong: ") && contains("keeps something between runs"));
  CHECK_THAT(verdict("short_by_one"), contains("wrong: ") && contains("y[65535] is unwritten"));
  CHECK_THAT(verdict("refused"), contains("error: ") && contains("not supported"));
  CHECK(verdict("throws") == "error: the code threw: no luck");
  CHECK_THAT(verdict("too_wide"), contains(": a launch "));
  CHECK_THAT(verdict("plain<<<grid, block>>>(y, x, n)"), contains("is its own reference"));
}

TEST_CASE("a preparation that host code keeps in a static variable is charged", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  run_copy(session, "reference = 'plain'\nfunction = 'stages'", R"(#include <unistd.h>
    auto stages(float* y, const float* x, int n) {
      static float* copy = nullptr;
      if (copy == nullptr) {
        usleep(50000);
        cudaMalloc(&copy, 4 * n);
        cudaMemcpy(copy, x, 4 * n, cudaMemcpyDefault);
      }
      return [=] { plain<<<n / 256, 256>>>(y, copy, n); };
    })");
  CHECK(session.value("SELECT status || (prepare_ms > 40) FROM results") == "ok1");
}

TEST_CASE("a host reference may use the CPU, the GPU or both", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const std::string reference =
      GENERATE("for (int i = 0; i < n; ++i) y[i] = x[i];", "cublasScopy(cublas, n, x, 1, y, 1)",
               "launches", "cudaMemcpy(y, x, 4 * n, cudaMemcpyDeviceToDevice)",
               "cudaMemcpy(y, x, 4 * n, cudaMemcpyDeviceToHost)");
  const KernelSession session;
  run_copy(session, "function = 'k'\nSHIFT = [0, 1]\nreference = '" + reference + "'", R"(
    void launches(float* y, const float* x, int n) { plain<<<n / 64, 64>>>(y, x, n); }
    __global__ void k(float* y, const float* x, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      y[i] = x[i ^ SHIFT];
    })");
  INFO(reference);
  CHECK(session.verdict("SHIFT", "0") == "ok: ");
  CHECK_THAT(session.verdict("SHIFT", "1"), contains("wrong: "));
}

TEST_CASE("a reference kernel gets the launch that it needs", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const std::string reference =
      GENERATE("plain", "tiles", "shares", "fixed<<<ceil(n / 96), 96, 4 * 96>>> with WIDTH = 96");
  const KernelSession session;
  const Finished run = run_copy(
      session,
      "function = 'k'\nper_block = 1024\nshared = '4 * block_x'\nWIDTH = 1\nreference = '" +
          reference + "'",
      R"(
    extern __shared__ float staged[];
    __global__ void k(float* y, const float* x, int n) {
      for (int i = threadIdx.x; i < 1024; i += blockDim.x) y[blockIdx.x * 1024 + i] = __ldg(x + blockIdx.x * 1024 + i);
    }
    __global__ void tiles(float* y, const float* x, int n) {
      for (int i = threadIdx.x; i < 1024; i += blockDim.x) y[blockIdx.x * 1024 + i] = x[blockIdx.x * 1024 + i];
    }
    __device__ void by_neighbour(float* y, const float* x, int n, int i) {
      if (i < n) staged[threadIdx.x ^ 1] = x[i];
      __syncthreads();
      if (i < n) y[i ^ 1] = staged[threadIdx.x];
      __syncthreads();
      if (i < n) y[i] = staged[threadIdx.x ^ 1];
    }
    __global__ void shares(float* y, const float* x, int n) { by_neighbour(y, x, n, blockIdx.x * blockDim.x + threadIdx.x); }
    __global__ void fixed(float* y, const float* x, int n) { by_neighbour(y, x, n, blockIdx.x * WIDTH + threadIdx.x); })",
      "block = [64, 128]");
  CHECK_THAT(run.out, contains("2 trials: 2 ok"));
}

TEST_CASE("symbols are filled, follow fresh input for free, and are not forgotten", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const KernelSession session;
  const auto run = [&](const std::string& symbols) {
    return session.run_kernel(R"toml([sweep.params]
      size = 256
      function = ["k", "k<<<1, 256>>>(y, w)"]
      reference = "for (int i = 0; i < 256; ++i) y[i] = 2.5f * w[i] * w[255 - i];"
      arguments = ["out float y[256]", "float w[256] = random", )toml" +
                                  symbols + "]",
                              R"(
      __constant__ float weights[300], factor, bias = 0;
      __device__ float table[256];
      __global__ void k(float* y, const float*) {
      y[threadIdx.x] = factor * weights[threadIdx.x] * table[255 - threadIdx.x] + bias; })");
  };
  const std::string constants =
      R"("__constant__ float weights[] = w", "__constant__ float factor = 2.5")";
  CHECK_THAT(run(constants + ", '__device__ float table[] = w'").out, contains("2 trials: 2 ok"));
  CHECK(session.column("SELECT prepare_ms = 0 AND checks LIKE '%fresh%' FROM results") ==
        Arguments{"1", "1"});
  const Finished forgotten = run(constants);
  CHECK_THAT(forgotten.err, contains("k reads table, which nothing fills"));
  CHECK_THAT(forgotten.out, !contains(" ok"));
  CHECK_THAT(run(constants + ", '__device__ float table[257] = 1'").err,
             contains("gives table 1028 bytes, but the file's has 1024"));
}

TEST_CASE("clusters launch, and Hopper's own instructions compile", "[gpu]") {
  const KernelSession session;
  SKIP_UNLESS(has_gpu() && has_hopper(session), "there is no Hopper GPU");
  const std::string size = GENERATE("size = 'n'", "");
  const Finished run = session.run_kernel(R"(block = [96, 1024]
    [sweep.params]
    n = 100000
    arguments = ["out float y[n]", "float x[n] = random", "int n"]
    reference = "plain<<<ceil(n / 256), 256>>>"
    BLOCKS = [2, 8, 16, 64]
    )" + size,
                                          plain_copy + std::string(R"(
    __global__ void __cluster_dims__(BLOCKS) k(float* y, const float* x, int n) {
      if (blockDim.x % 128 == 0) asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = x[i];
    })"));
  CHECK_THAT(run.out, contains("8 trials: 6 ok, 2 skipped"));
}

TEST_CASE("a tensor map is made once, as set-up", "[gpu]") {
  const KernelSession session;
  SKIP_UNLESS(has_gpu() && has_hopper(session), "there is no Hopper GPU");
  const Finished run =
      run_copy(session, "function = 'mapped'\nreference = 'plain'\nROWS = [4, 16]", R"(
    #include <cuda.h>
    #include <cuda/barrier>
    #include <cuda/ptx>
    template <int ROWS> __global__ void through_tiles(float* y, const __grid_constant__ CUtensorMap map) {
      __shared__ alignas(128) float tile[ROWS * 64];
      __shared__ uint64_t arrived;
      namespace ptx = cuda::ptx;
      if (threadIdx.x == 0) {
        ptx::mbarrier_init(&arrived, 1);
        ptx::fence_proxy_async();
        const int32_t corner[2] = {0, int32_t(blockIdx.x) * ROWS};
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived, sizeof tile);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &map, corner, &arrived);
      }
      __syncthreads();
      const long long start = clock64();
      while (!ptx::mbarrier_try_wait_parity(&arrived, 0) && clock64() - start < 1000000000) {}
      for (int i = threadIdx.x; i < ROWS * 64; i += blockDim.x) y[blockIdx.x * ROWS * 64 + i] = tile[i];
    }
    template <int ROWS> auto mapped(float* y, float* x, int n, cudaStream_t stream) {
      CUtensorMap map;
      const cuuint64_t sides[] = {64, cuuint64_t(n / 64)}, strides[] = {256};
      const cuuint32_t box[] = {64, ROWS}, steps[] = {1, 1};
      cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, x, sides, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                             CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
      return [=] { through_tiles<ROWS><<<n / 64 / ROWS, 128, 0, stream>>>(y, map); };
    })");
  CHECK_THAT(run.out, contains("2 trials: 2 ok"));
  CHECK(session.column("SELECT prepare_ms = 0 FROM results") == Arguments{"1", "1"});
}

}  // namespace
}  // namespace ksweep::test
