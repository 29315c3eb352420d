// What the parameters of a problem or a trial ask for. Everything here throws Failure.
#pragma once

#include <array>
#include <ksweep/sdk/context.hpp>
#include <ksweep/sdk/launch.hpp>
#include <optional>

#include "expression.hpp"
#include "text.hpp"

namespace ksweep::source {

// Kernel Tuner's names for the block: macros, and parameters that give it.
constexpr std::array<const char*, 3> block_sides{"block_size_x", "block_size_y", "block_size_z"};
bool is_block_side(std::string_view name);

// The parameters that the user invented, added to `names`.
Names names_of(const Context& context, Names names = {});
// Sets block_x, block_y and block_z.
void set_block(Names& names, Shape block);

// The sides that `size` gives; none if it is left out.
std::vector<std::uint64_t> size_of(const Context& context, const Names& names);

struct Work {
  double amount;
  std::string unit;
};
std::optional<Work> work_of(const Context& context, const Names& names);

}  // namespace ksweep::source
