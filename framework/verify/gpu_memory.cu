#include <algorithm>

#include "device/cuda_support.hpp"
#include "device/transfer.hpp"
#include "verify/memory.hpp"

namespace ksweep {
namespace {

constexpr unsigned block_size = 256;
// One launch takes them as its argument.
constexpr std::size_t most_scans = 24;

struct Scans {
  Scan each[most_scans];
};

__device__ std::size_t first_of_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ std::size_t threads_in_row() { return std::size_t{gridDim.x} * blockDim.x; }

// A row of blocks for each scan.
__global__ void scan_arrays(const __grid_constant__ Scans scans, Found* results) {
  const Scan scan = scans.each[blockIdx.y];
  Found own;
  for (std::size_t i = scan.first_chunk() + first_of_thread(); i < scan.end_chunk();
       i += threads_in_row()) {
    scan_chunk(scan, i, own);
  }
  Found& all = results[blockIdx.y];
  if (own.count > 0) {
    atomicAdd(&all.count, own.count);
    atomicMax(&all.inverted_first, own.inverted_first);
    atomicMax(&all.last, own.last);
  }
  // These two are rarely zero, so a warp combines its own first.
  for (unsigned distance = 16; distance > 0; distance /= 2) {
    own.sum += __shfl_down_sync(~0U, own.sum, distance);
    own.max_error = fmax(own.max_error, __shfl_down_sync(~0U, own.max_error, distance));
  }
  if (threadIdx.x % 32 != 0) return;
  if (own.sum != 0) atomicAdd(&all.sum, own.sum);
  // Positive doubles are ordered as their bits are.
  if (own.max_error > 0) {
    atomicMax(reinterpret_cast<long long*>(&all.max_error), __double_as_longlong(own.max_error));
  }
}

template <class T>
__device__ void swap_elements(void* one, void* other, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin + first_of_thread(); i < end; i += threads_in_row()) {
    const T kept = static_cast<T*>(one)[i];
    static_cast<T*>(one)[i] = static_cast<T*>(other)[i];
    static_cast<T*>(other)[i] = kept;
  }
}

__global__ void swap_arrays(void* one, void* other, std::size_t bytes) {
  swap_elements<Chunk>(one, other, 0, bytes / sizeof(Chunk));
  swap_elements<char>(one, other, bytes - bytes % sizeof(Chunk), bytes);
}

__global__ void fill_shared_memory(unsigned words) {
  extern __shared__ volatile unsigned shared[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) shared[i] = ~0U;
}

// Lives as long as the worker, whose exit frees what it holds.
class GpuMemory : public Memory {
 public:
  explicit GpuMemory(GpuStream gpu)
      : ordinal_(gpu.ordinal),
        stream_(static_cast<cudaStream_t>(gpu.stream)),
        multiprocessors_(attribute(cudaDevAttrMultiProcessorCount)) {}

  int ordinal() const override { return ordinal_; }

  Block allocate(std::size_t bytes) override {
    const CurrentGpu current(ordinal_);
    void* memory = nullptr;
    const cudaError_t result = cudaMalloc(&memory, bytes);
    if (result == cudaErrorMemoryAllocation) return cudaGetLastError(), nullptr;
    check(result, "allocating an array");
    Block block(static_cast<std::byte*>(memory), cudaFree);
    prepare_transfer(bytes, ordinal_);
    return block;
  }

  double free_bytes() override {
    const CurrentGpu current(ordinal_);
    return free_gpu_bytes();
  }

  void fill(void* to, unsigned char byte, std::size_t bytes) override {
    const CurrentGpu current(ordinal_);
    check(cudaMemsetAsync(to, byte, bytes, stream_), "filling an array");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const CurrentGpu current(ordinal_);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_), "copying an array");
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    transfer(to, from, bytes, cudaMemcpyHostToDevice, {ordinal_, stream_});
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    transfer(to, from, bytes, cudaMemcpyDeviceToHost, {ordinal_, stream_});
  }

  void swap(void* one, void* other, std::size_t bytes) override {
    const CurrentGpu current(ordinal_);
    swap_arrays<<<blocks_for(bytes / sizeof(Chunk)), block_size, 0, stream_>>>(one, other, bytes);
    check_launch();
  }

  std::vector<Found> scan(const std::vector<Scan>& scans) override {
    const CurrentGpu current(ordinal_);
    if (!results_) results_ = allocate(most_scans * sizeof(Found));
    if (!results_) throw DeviceError(Status::out_of_memory, "the GPU has no room for a check");
    std::vector<Found> found(scans.size());
    for (std::size_t first = 0; first < scans.size(); first += most_scans) {
      const std::size_t count = std::min(most_scans, scans.size() - first);
      Scans batch;
      std::size_t chunks = 0;
      for (std::size_t i = 0; i < count; ++i) {
        batch.each[i] = scans[first + i];
        chunks = std::max(chunks, batch.each[i].end_chunk() - batch.each[i].first_chunk());
      }
      fill(results_.get(), 0, count * sizeof(Found));
      scan_arrays<<<dim3(blocks_for(chunks), count), block_size, 0, stream_>>>(
          batch, reinterpret_cast<Found*>(results_.get()));
      check_launch();
      download(&found[first], results_.get(), count * sizeof(Found));
    }
    return found;
  }

  void poison_shared_memory() override {
    const CurrentGpu current(ordinal_);
    const int bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    cudaFuncSetAttribute(fill_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    fill_shared_memory<<<2 * multiprocessors_, block_size, bytes, stream_>>>(bytes / 4);
    check_launch();
  }

 private:
  int attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, ordinal_), "describing the GPU");
    return value;
  }

  unsigned blocks_for(std::size_t chunks) const {
    return std::min<std::size_t>(chunks / block_size + 1, std::size_t{8} * multiprocessors_);
  }

  static void check_launch() { check(cudaGetLastError(), "checking the arrays"); }

  int ordinal_;
  cudaStream_t stream_;
  unsigned multiprocessors_;
  Block results_;
};

}  // namespace

std::unique_ptr<Memory> gpu_memory(GpuStream gpu) { return std::make_unique<GpuMemory>(gpu); }

}  // namespace ksweep
