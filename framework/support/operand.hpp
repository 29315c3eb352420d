// The values that expressions work on, and the operators and functions that they have.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "support/text.hpp"

namespace ksweep {

// Unknown (SQL's NULL), whole, real or text. A long double holds the whole numbers up to 2^64.
using Operand = std::variant<std::monostate, std::int64_t, long double, std::string_view>;

struct ExpressionError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline bool is_unknown(const Operand& operand) { return operand.index() == 0; }

// Reads all of 12, -1_000, 0x1F, 1.5e3 or 2^20.
std::optional<Operand> read_number(std::string_view text);
// Equal to the literal that prints it, as a widened double would not be.
Operand real_operand(double real);

// Text counts as the number that it spells. These throw ExpressionError for other text.
long double number_of(const Operand& known);
bool is_true(const Operand& known);

struct Function {
  using Arguments = std::array<Operand, 4>;

  std::string_view name;
  std::size_t arity;
  Operand (*apply)(const Arguments& known);
  // Optional: the same for two integers, but quicker. False if the result is no integer.
  bool (*apply_to_integers)(std::int64_t, std::int64_t, std::int64_t& result) = nullptr;
};

// Null if there is none. An operator goes by its sign.
const Function* find_function(std::string_view name, std::size_t arity);
TextList function_names();

}  // namespace ksweep
