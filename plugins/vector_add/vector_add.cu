// c = a + b: the plugin to copy. docs/plugins.md explains each line.
#include <ksweep/plugin.cuh>

__global__ void add(const float* a, const float* b, float* c, size_t n) {
  for (size_t i : ksweep::grid_stride(n)) c[i] = a[i] + b[i];  // any 1D, 2D or 3D block
}

struct Vectors {
  size_t n;
  ksweep::Input<float> a, b;
  ksweep::Output<float> c;  // poisoned before a run and compared after it

  explicit Vectors(ksweep::Setup& s)
      : n(s.size("n")),
        a(s.random<float>(n)),
        b(s.random<float>(n)),
        c(s.expect<float>(n, [&](size_t i) { return a.host[i] + b.host[i]; })) {}
};

void add_on_gpu(Vectors& v, ksweep::Run& run) { run.launch(add, v.a, v.b, v.c, v.n); }

void add_on_cpu(Vectors& v, ksweep::Run& /*run*/) {
#pragma omp parallel for
  for (size_t i = 0; i < v.n; ++i) v.c.host[i] = v.a.host[i] + v.b.host[i];
}

KSWEEP_PLUGIN(ksweep::kernel<Vectors>("vector_add", "the sum of two vectors of floats")
                  .param("n", 1 << 24, {.help = "elements in a vector", .min = 1})
                  .gpu("simple", ksweep::async, add_on_gpu)
                  .cpu("openmp", add_on_cpu));
