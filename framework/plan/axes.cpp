#include "plan/axes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/numbers.hpp"

namespace ksweep {
namespace {

constexpr std::int64_t most_threads = 4096;
constexpr std::int64_t most_ranks = 4096;

}  // namespace

std::vector<Shape> check_shapes(const Axis& shapes) {
  if (shapes.values.empty()) return {Shape{}};
  std::vector<Shape> checked;
  for (const Written& given : shapes.values) {
    const auto shape = given.text() == "auto" ? Shape{} : parse_shape(given.text());
    if (!shape) {
      throw InputError(given.line,
                       fmt::format(R"({} must be a shape such as 256, "16x16" or "8x8x4", with )"
                                   R"(every side at least 1, or "auto"; not {})",
                                   shapes.name, to_json(given.value)));
    }
    checked.push_back(*shape);
  }
  return checked;
}

std::vector<unsigned> check_threads(const Axis& threads) {
  if (threads.values.empty()) return {0};
  std::vector<unsigned> checked;
  for (const Written& given : threads.values) {
    const bool is_all = given.text() == "all";
    const std::int64_t count = to_integer(given.value).value_or(0);
    if (!is_all && (count < 1 || count > most_threads)) {
      throw InputError(given.line, fmt::format(R"(threads must be from 1 to {}, or "all"; not {})",
                                               most_threads, to_json(given.value)));
    }
    checked.push_back(static_cast<unsigned>(count));
  }
  return checked;
}

std::vector<unsigned> check_ranks(const Axis& ranks, const Machine& machine) {
  if (ranks.values.empty()) return {1};
  std::vector<unsigned> checked;
  for (const Written& given : ranks.values) {
    const std::int64_t count = to_integer(given.value).value_or(0);
    if (count < 1 || count > most_ranks) {
      throw InputError(given.line, fmt::format("ranks must be from 1 to {}; not {}", most_ranks,
                                               to_json(given.value)));
    }
    if (count > 1 && !machine.why_no_ranks.empty()) {
      throw InputError(given.line,
                       fmt::format("{} ranks were asked for, but {}", count, machine.why_no_ranks));
    }
    checked.push_back(static_cast<unsigned>(count));
  }
  return checked;
}

unsigned cores_of_rank(const Machine& machine, unsigned ranks) {
  return std::max(machine.cpu.processors / ranks_on_node(machine, ranks), 1U);
}

std::string launch_limit(const Shape& block, const Shape& grid) {
  if (block.volume() > 1024) {
    return fmt::format("the block {} has {:.0f} threads; a GPU allows 1024", to_text(block),
                       block.volume());
  }
  if (block.z > 64) {
    return fmt::format("the block {} has z = {}; a GPU allows 64", to_text(block), block.z);
  }
  if (grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535) {
    return fmt::format("the grid {} is too large; a GPU allows 2^31-1 in x, and 65535 in y and z",
                       to_text(grid));
  }
  return "";
}

}  // namespace ksweep
