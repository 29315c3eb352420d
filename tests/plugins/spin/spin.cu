// Kernels of a known length or rate, for benchmarks. The environment variable SPIN_FACTOR
// stretches them without changing their parameters, as a regression would.
#include <chrono>
#include <cstdlib>
#include <ksweep/plugin.cuh>

namespace {

struct Spin {
  double microseconds;
  ksweep::Output<int> done;

  explicit Spin(ksweep::Setup& setup)
      : microseconds(setup.real("us")), done(setup.expect<int>(1, [](std::size_t) { return 1; })) {
    if (const char* factor = std::getenv("SPIN_FACTOR"))
      microseconds *= std::strtod(factor, nullptr);
  }
};

#ifdef __CUDACC__

__global__ void spin_for(long long cycles, int* done) {
  const long long start = clock64();
  *done = 1;
  while (clock64() - start < cycles) {
  }
}

__global__ void do_nothing() {}

struct OnGpu {
  long long cycles;

  OnGpu(Spin& spin, ksweep::Run& run)
      : cycles(std::llround(spin.microseconds * run.attribute(cudaDevAttrClockRate) / 1000)) {}
  void operator()(Spin& spin, ksweep::Run& run) const {
    run.launch({.grid = 1}, spin_for, cycles, spin.done);
  }
};

// Real work of about that length on an H200: a copy, and chains of multiply-adds.
__global__ void copy(const float4* from, float4* to, std::size_t count, int* done) {
  for (const std::size_t i : ksweep::grid_stride(count)) to[i] = from[i];
  if (ksweep::thread_in_grid() == 0) *done = 1;
}

struct Copy {
  ksweep::DeviceArray<float4> from, to;

  Copy(Spin& spin, ksweep::Run& run)
      : from(std::llround(spin.microseconds * 120'000)), to(from.size()) {
    ksweep::check_cuda(cudaMemsetAsync(from.data(), 0x3C, from.bytes(), run.stream()));
  }
  void operator()(Spin& spin, ksweep::Run& run) const {
    run.launch(copy, from, to, from.size(), spin.done);
  }
};

__global__ void multiply_and_add(long long steps, float factor, int* done) {
  auto value = static_cast<float>(threadIdx.x);
#pragma unroll 8
  for (long long step = 0; step < steps; ++step) value = fmaf(value, factor, factor);
  if (value < 0 || ksweep::thread_in_grid() == 0) *done = 1;
}

void compute(Spin& spin, ksweep::Run& run) {
  run.launch(multiply_and_add, std::llround(spin.microseconds * 80), 0.5F, spin.done);
}

#endif

void on_cpu(Spin& spin, ksweep::Run& /*run*/) {
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::duration<double, std::micro>(spin.microseconds);
  while (std::chrono::steady_clock::now() < end) {
  }
  spin.done.host[0] = 1;
}

ksweep::Kernel<Spin> spin_kernel() {
  auto kernel = ksweep::kernel<Spin>("spin").param("us", 100.0, {.min = 0, .max = 5e6});
#ifdef __CUDACC__
  kernel.gpu<OnGpu>("async", {.async = true, .block = 1, .fixed_grid = true})
      .gpu<OnGpu>("undeclared", {.block = 1, .fixed_grid = true})
      .gpu<Copy>("memory", ksweep::async)
      .gpu("arithmetic", ksweep::async, compute);
#endif
  return kernel.cpu("cpu", {.serial = true}, on_cpu);
}

struct Nothing {
  explicit Nothing(ksweep::Setup& /*setup*/) {}
};

ksweep::Kernel<Nothing> empty_kernel() {
  auto kernel = ksweep::kernel<Nothing>("empty");
#ifdef __CUDACC__
  kernel.gpu("async", {.async = true, .block = 1, .fixed_grid = true},
             [](Nothing&, ksweep::Run& run) { run.launch({.grid = 1}, do_nothing); });
#endif
  return kernel.cpu("cpu", {.serial = true}, [](Nothing&, ksweep::Run&) {});
}

// The rate that a kernel which only writes is held against.
struct Fill {
  static constexpr unsigned char value = 0x3C;
  ksweep::Output<unsigned char> bytes;

  explicit Fill(ksweep::Setup& setup) : bytes(setup.output<unsigned char>(setup.size("bytes"))) {}
  void check(ksweep::Check& check) const {
    // They are all equal if each equals the next.
    const unsigned char* first = bytes.host.data();
    if (*first != value || std::memcmp(first, first + 1, bytes.size() - 1) != 0) {
      ksweep::wrong("some bytes were not set");
    }
    check.passed("reference");
  }
};

ksweep::Kernel<Fill> memset_kernel() {
  auto kernel = ksweep::kernel<Fill>("memset").param("bytes", 1 << 28, {.min = 1});
#ifdef __CUDACC__
  kernel.gpu("device", {.async = true, .fixed_block = true, .fixed_grid = true},
             [](Fill& fill, ksweep::Run& run) {
               ksweep::check_cuda(cudaMemsetAsync(run.data(fill.bytes), Fill::value,
                                                  fill.bytes.size(), run.stream()));
             });
#endif
  return kernel.cpu("cpu", {.serial = true}, [](Fill& fill, ksweep::Run&) {
    std::ranges::fill(fill.bytes.host, Fill::value);
  });
}

}  // namespace

KSWEEP_PLUGIN(spin_kernel(), empty_kernel(), memset_kernel());
