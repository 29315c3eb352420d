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
  kernel.gpu<OnGpu>("gated", {.async = true, .block = 1, .fixed_grid = true});
#endif
  return kernel.cpu("cpu", {.serial = true}, on_cpu);
}

struct Nothing {
  explicit Nothing(ksweep::Setup& /*setup*/) {}
};

ksweep::Kernel<Nothing> empty_kernel() {
  auto kernel = ksweep::kernel<Nothing>("empty");
#ifdef __CUDACC__
  kernel.gpu("gated", {.async = true, .block = 1, .fixed_grid = true},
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
