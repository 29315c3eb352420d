// Picks times and answers out of a program's output.
#pragma once

#include <cstdint>
#include <ksweep/sdk/context.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "secrets.hpp"

namespace ksweep::command {

using Answer = std::variant<std::int64_t, double, std::string>;

struct Reading {
  std::optional<double> ms;  // nothing if the sweep has no pattern for it
  std::map<std::string, Answer> answers;
  std::string objection;  // why the output cannot be right; empty if nothing speaks against it
};

class Patterns {
 public:
  // Fails on a bad pattern.
  explicit Patterns(const Context& context);
  ~Patterns();

  bool empty() const;

  // Fails if a time is wanted and the output has none.
  Reading read(std::string_view output, const Secrets& secrets) const;

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

// The end of the output, for appending to a message.
std::string tail_of(std::string_view output, const Secrets& secrets);

}  // namespace ksweep::command
