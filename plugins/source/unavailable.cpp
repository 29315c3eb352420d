// With no CUDA 12.8 the kernel has no variant, which tells a user more than an unknown name would.
#include <ksweep/plugin.hpp>

namespace {

struct Nothing {
  explicit Nothing(ksweep::Setup& /*setup*/) {}
};

}  // namespace

KSWEEP_PLUGIN(ksweep::kernel<Nothing>("source", "a bare .cu file; needs a build with CUDA 12.8"));
