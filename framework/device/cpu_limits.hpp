// What all the usable cores do at best. 0 if it cannot be measured.
#pragma once

namespace ksweep {

// Bytes read plus written a second, by a copy that is larger than the caches.
double measure_cpu_copy_rate();
// Fused multiply-adds a second, in the widest SIMD registers.
double measure_cpu_fp64_rate();

}  // namespace ksweep
