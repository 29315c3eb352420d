// The C++ SDK. A file with CUDA kernels includes plugin.cuh instead, and a plugin's other files
// need only sdk/kernel.hpp.
#pragma once

#include "sdk/descriptor.hpp"
#include "sdk/kernel.hpp"

// Exports one or more kernels, separated by commas. Once in a plugin.
#define KSWEEP_PLUGIN(...)                                              \
  static const ksweep_plugin* ksweep_describe_plugin() {                \
    static const ::ksweep::detail::Descriptor descriptor(__VA_ARGS__);  \
    return descriptor.plugin();                                         \
  }                                                                     \
  extern "C" KSWEEP_EXPORT const ksweep_plugin* ksweep_plugin_entry() { \
    try {                                                               \
      return ksweep_describe_plugin();                                  \
    } catch (...) {                                                     \
      return nullptr;                                                   \
    }                                                                   \
  }                                                                     \
  static_assert(true)
