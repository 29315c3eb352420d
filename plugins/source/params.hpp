// What the parameters of a problem or a trial ask for. Everything here throws Failure.
#pragma once

#include <ksweep/sdk/context.hpp>
#include <ksweep/sdk/launch.hpp>
#include <optional>

#include "compiler.hpp"
#include "expression.hpp"

namespace ksweep::source {

// The parameters that the user invented, and a trial's block, added to `names`.
Names names_of(const Context& context, Names names = {});

// A trial's macros: its parameters in capitals, and `defines`.
std::map<std::string, std::string> macros_of(const Context& trial, const Names& names);

// The sides that `size` gives; none if it is left out.
std::vector<std::uint64_t> size_of(const Context& context, const Names& names);
// The blocks that cover `size` if each takes `per_block` items, or else one a thread. Not set if
// there is no size.
Shape covering_grid(const std::vector<std::uint64_t>& size, Shape block, const Texts& per_block,
                    const Names& names);

struct Work {
  double amount;
  std::string unit;
};
std::optional<Work> work_of(const Context& context, const Names& names);

}  // namespace ksweep::source
