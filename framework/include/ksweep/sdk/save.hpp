// What a problem's optional save() gets. It runs for `ksweep run --save`, with a checked answer in
// the outputs on the host. A problem without one has its outputs written as .npy files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "context.hpp"

namespace ksweep {

class Save : public Context {
 public:
  using Context::Context;

  // Appends to the answer's file whose name ends in a dot and `ending`, as "csv". The host buffers.
  void write(const std::string& ending, std::string_view bytes) const {
    const ksweep_status status =
        host()->write_answer(host(), ending.c_str(), bytes.data(), bytes.size());
    if (status != KSWEEP_OK) throw Failure(status, "");
  }

  // The most things to list, where a run only counts them.
  std::uint64_t limit() const { return raw().save_limit; }
  // Shown to the user, and kept with the files.
  void remark(const std::string& text) const { host()->warn(host(), text.c_str()); }
};

}  // namespace ksweep
