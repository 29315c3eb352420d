// How a trial ended.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace ksweep {

// The failures come last.
enum class Status {
  ok,
  unverified,
  skipped,
  pruned,
  wrong,
  out_of_memory,
  error,
  crashed,
  timeout,
};

constexpr std::array<std::string_view, 9> status_names{"ok",     "unverified", "skipped",
                                                       "pruned", "wrong",      "out_of_memory",
                                                       "error",  "crashed",    "timeout"};

constexpr std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

constexpr Status status_named(std::string_view name) {
  for (std::size_t i = 0; i < status_names.size(); ++i) {
    if (status_names.at(i) == name) return static_cast<Status>(i);
  }
  return Status::error;
}

constexpr bool is_failure(Status status) { return status >= Status::wrong; }
// Whether the kernel ran and nothing was found wrong.
constexpr bool is_sound(Status status) { return status <= Status::unverified; }

struct Outcome {
  Status status = Status::ok;
  std::string message;
};

}  // namespace ksweep
