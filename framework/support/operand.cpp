#include "support/operand.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <compare>
#include <cstdlib>
#include <functional>

namespace ksweep {
namespace {

using Whole = std::int64_t;
using Real = long double;
using Text = std::string_view;
using Arguments = Function::Arguments;

Operand truth(bool holds) { return Whole{holds ? 1 : 0}; }

// Whole where it can be, and unknown where arithmetic has no answer.
Operand number(Real real) {
  if (!std::isfinite(real)) return {};
  if (std::abs(real) < 0x1p63L && real == std::floor(real)) return static_cast<Whole>(real);
  return real;
}

std::string text_of(const Operand& known) {
  if (const auto* text = std::get_if<Text>(&known)) return std::string(*text);
  if (const auto* whole = std::get_if<Whole>(&known)) return std::to_string(*whole);
  return fmt::format("{}", static_cast<double>(number_of(known)));
}

Whole whole_of(const Operand& known) {
  if (const auto* whole = std::get_if<Whole>(&known)) return *whole;
  const Operand value = number(number_of(known));
  if (const auto* whole = std::get_if<Whole>(&value)) return *whole;
  throw ExpressionError(text_of(known) + " is not a whole number");
}

std::optional<Real> read_numeral(Text text) {
  const auto is_digit = [&](std::size_t at) {
    return at < text.size() && std::isxdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  const std::size_t first = text.find_first_not_of("+-");
  if (first > 1 || text.find_first_of("0123456789.") != first) return std::nullopt;
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_' || !is_digit(i - 1) || !is_digit(i + 1)) plain += text[i];
  }
  char* end = nullptr;
  const Real value = std::strtold(plain.c_str(), &end);
  return end == plain.c_str() + plain.size() ? std::optional(value) : std::nullopt;
}

bool add(Whole a, Whole b, Whole& sum) { return !__builtin_add_overflow(a, b, &sum); }
bool subtract(Whole a, Whole b, Whole& rest) { return !__builtin_sub_overflow(a, b, &rest); }
bool multiply(Whole a, Whole b, Whole& product) { return !__builtin_mul_overflow(a, b, &product); }

bool divide(Whole a, Whole b, Whole& quotient) {
  if (b > 0) quotient = a / b;
  return b > 0 && quotient * b == a;
}

bool divide_down(Whole a, Whole b, Whole& quotient) {
  if (b > 0) quotient = a / b - (a % b < 0 ? 1 : 0);
  return b > 0;
}

// What `//` leaves, so it has the divisor's sign.
bool modulo(Whole a, Whole b, Whole& rest) {
  if (b > 0) rest = a % b + (a % b < 0 ? b : 0);
  return b > 0;
}

struct RealDivideDown {
  Real operator()(Real a, Real b) const { return std::floor(a / b); }
};

struct RealModulo {
  Real operator()(Real a, Real b) const {
    const Real rest = std::fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  }
};

template <auto Exact, class Inexact>
constexpr Function arithmetic(Text sign) {
  const auto apply = [](const Arguments& in) {
    const auto* left = std::get_if<Whole>(in.data());
    const auto* right = std::get_if<Whole>(&in[1]);
    Whole result = 0;
    const bool is_exact = left != nullptr && right != nullptr && Exact(*left, *right, result);
    return is_exact ? Operand(result) : number(Inexact()(number_of(in[0]), number_of(in[1])));
  };
  return {sign, 2, apply, Exact};
}

template <class Relation>
bool compare(Whole a, Whole b, Whole& holds) {
  holds = Relation()(a, b) ? 1 : 0;
  return true;
}

Operand power(const Arguments& in) { return number(std::pow(number_of(in[0]), number_of(in[1]))); }

Real shifted(const Arguments& in, int direction) {
  const auto places = static_cast<int>(std::clamp<Whole>(whole_of(in[1]), -999, 999));
  return std::floor(std::ldexp(number_of(in[0]), direction * places));
}

std::partial_ordering order(const Arguments& in) {
  if (in[0].index() == in[1].index()) return in[0] <=> in[1];
  return number_of(in[0]) <=> number_of(in[1]);
}

// A list may mix "auto" with numbers, so asking whether a word equals a number is no fault.
bool are_equal(const Arguments& in) {
  if (in[0].index() == in[1].index()) return in[0] == in[1];
  const auto is_word = [](const Operand& operand) {
    const auto* text = std::get_if<Text>(&operand);
    return text != nullptr && !read_number(*text);
  };
  return !is_word(in[0]) && !is_word(in[1]) && number_of(in[0]) == number_of(in[1]);
}

Operand is_in_range(const Arguments& in) {
  const Real steps = (number_of(in[0]) - number_of(in[1])) / number_of(in[3]);
  const Real all_steps = (number_of(in[2]) - number_of(in[1])) / number_of(in[3]);
  return truth(steps >= 0 && steps < all_steps && steps == std::floor(steps));
}

Operand matches(const Operand& text, const std::string& pattern, int flags) {
  return truth(fnmatch(pattern.c_str(), text_of(text).c_str(), flags) == 0);
}

Operand is_like(const Arguments& in) {
  std::string pattern;
  for (const char letter : text_of(in[1])) {
    if (Text("*?[\\").find(letter) != Text::npos) pattern += '\\';
    pattern += letter == '%' ? '*' : letter == '_' ? '?' : letter;
  }
  return matches(in[0], pattern, FNM_CASEFOLD);
}

// From 1, and 0 if it is not there.
Whole position(const Operand& text, const Operand& part) {
  return static_cast<Whole>(text_of(text).find(text_of(part)) + 1);
}

Operand is_in_text(const Arguments& in) {
  if (std::holds_alternative<Text>(in[1])) return truth(position(in[1], in[0]) != 0);
  throw ExpressionError("'in' needs a list, as in (1, 2), a range or text");
}

using In = const Arguments&;
constexpr Function functions[] = {
    arithmetic<add, std::plus<>>("+"),
    arithmetic<subtract, std::minus<>>("-"),
    arithmetic<multiply, std::multiplies<>>("*"),
    arithmetic<divide, std::divides<>>("/"),
    arithmetic<divide_down, RealDivideDown>("//"),
    arithmetic<modulo, RealModulo>("%"),
    {"^", 2, power},
    {"<<", 2, [](In in) { return number(shifted(in, 1)); }},
    {">>", 2, [](In in) { return number(shifted(in, -1)); }},
    {"&", 2, [](In in) { return Operand(whole_of(in[0]) & whole_of(in[1])); }},
    {"|", 2, [](In in) { return Operand(whole_of(in[0]) | whole_of(in[1])); }},
    {"~", 1, [](In in) { return Operand(~whole_of(in[0])); }},
    {"-", 1, [](In in) { return number(-number_of(in[0])); }},
    {"+", 1, [](In in) { return number(number_of(in[0])); }},
    {"!", 1, [](In in) { return truth(!is_true(in[0])); }},
    {"==", 2, [](In in) { return truth(are_equal(in)); }, compare<std::equal_to<>>},
    {"!=", 2, [](In in) { return truth(!are_equal(in)); }, compare<std::not_equal_to<>>},
    {"<", 2, [](In in) { return truth(std::is_lt(order(in))); }, compare<std::less<>>},
    {"<=", 2, [](In in) { return truth(std::is_lteq(order(in))); }, compare<std::less_equal<>>},
    {">", 2, [](In in) { return truth(std::is_gt(order(in))); }, compare<std::greater<>>},
    {">=", 2, [](In in) { return truth(std::is_gteq(order(in))); }, compare<std::greater_equal<>>},
    {" in range", 4, is_in_range},
    {" in", 2, is_in_text},
    {" like", 2, is_like},
    {" glob", 2, [](In in) { return matches(in[0], text_of(in[1]), FNM_NOESCAPE); }},
    {"abs", 1, [](In in) { return number(std::abs(number_of(in[0]))); }},
    {"ceil", 1, [](In in) { return number(std::ceil(number_of(in[0]))); }},
    {"floor", 1, [](In in) { return number(std::floor(number_of(in[0]))); }},
    {"instr", 2, [](In in) { return Operand(position(in[0], in[1])); }},
    {"int", 1, [](In in) { return number(std::trunc(number_of(in[0]))); }},
    {"length", 1, [](In in) { return Operand(static_cast<Whole>(text_of(in[0]).size())); }},
    {"log2", 1, [](In in) { return number(std::log2(number_of(in[0]))); }},
    {"max", 2, [](In in) { return std::is_lt(order(in)) ? in[1] : in[0]; }},
    {"min", 2, [](In in) { return std::is_gt(order(in)) ? in[1] : in[0]; }},
    {"pow", 2, power},
    {"round", 1, [](In in) { return number(std::round(number_of(in[0]))); }},
    {"sqrt", 1, [](In in) { return number(std::sqrt(number_of(in[0]))); }},
};

}  // namespace

std::optional<Operand> read_number(std::string_view text) {
  const std::size_t caret = text.find('^');
  std::optional<Real> value = read_numeral(trim(text.substr(0, caret)));
  if (value && caret != Text::npos) {
    const std::optional<Real> exponent = read_numeral(trim(text.substr(caret + 1)));
    if (!exponent) return std::nullopt;
    value = std::copysign(std::pow(std::abs(*value), *exponent), *value);
  }
  return value && std::isfinite(*value) ? std::optional(number(*value)) : std::nullopt;
}

Operand real_operand(double real) {
  return read_number(fmt::format("{}", real)).value_or(Operand());
}

long double number_of(const Operand& known) {
  if (const auto* whole = std::get_if<Whole>(&known)) return static_cast<Real>(*whole);
  if (const auto* real = std::get_if<Real>(&known)) return *real;
  const Text text = std::get<Text>(known);
  if (const std::optional<Operand> spelt = read_number(text)) return number_of(*spelt);
  throw ExpressionError(fmt::format("'{}' is text, where a number is needed", text));
}

bool is_true(const Operand& known) {
  const auto* whole = std::get_if<Whole>(&known);
  return whole != nullptr ? *whole != 0 : number_of(known) != 0;
}

const Function* find_function(std::string_view name, std::size_t arity) {
  const auto* found = std::ranges::find_if(functions, [&](const Function& function) {
    return function.name == name && function.arity == arity;
  });
  return found == std::end(functions) ? nullptr : found;
}

TextList function_names() {
  TextList names;
  for (const Function& function : functions) {
    if (std::islower(function.name[0]) != 0) names.emplace_back(function.name);
  }
  return names;
}

}  // namespace ksweep
