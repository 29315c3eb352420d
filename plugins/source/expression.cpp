#include "expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ksweep/sdk/failure.hpp>

#include "text.hpp"

namespace ksweep::source {
namespace {

// This also bounds the parser's depth.
constexpr std::size_t longest_expression = 1000;

class Parser {
 public:
  Parser(std::string_view text, const Names& names) : text_(text), rest_(text_), names_(names) {}

  Number whole() {
    if (text_.size() > longest_expression) fail("an expression is at most 1000 characters long");
    const Number value = sum();
    if (!trim(rest_).empty()) refuse("'", trim(rest_), "' cannot follow here");
    if (!std::isfinite(value)) refuse("the value is not finite");
    return value;
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail("in '", text_, "': ", parts...);
  }

  bool take(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void require(char symbol) {
    if (!take(symbol)) refuse("a '", symbol, "' is missing");
  }

  std::string take_name() {
    rest_ = trim(rest_);
    std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_name_character));
    if (!is_name(name)) refuse("a number or a name is missing");
    rest_.remove_prefix(name.size());
    return name;
  }

  Number sum() {
    for (Number value = product();;) {
      if (take('+')) {
        value += product();
      } else if (take('-')) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  Number product() {
    for (Number value = power();;) {
      if (take('*')) {
        value *= power();
      } else if (take('/')) {
        value /= power();
      } else if (take('%')) {
        value = std::fmod(value, power());
      } else {
        return value;
      }
    }
  }

  Number power() {
    if (take('-')) return -power();
    const Number base = atom();
    return take('^') ? std::pow(base, power()) : base;
  }

  Number atom() {
    if (take('(')) return sum_before(')');
    if (rest_.find_first_of("0123456789.") == 0) {
      const char* start = text_.c_str() + (rest_.data() - text_.data());
      char* end = nullptr;
      const Number value = std::strtold(start, &end);
      rest_.remove_prefix(end - start);
      return value;
    }
    const std::string name = take_name();
    return take('(') ? call(name) : value_of(name);
  }

  Number sum_before(char symbol) {
    const Number value = sum();
    require(symbol);
    return value;
  }

  Number call(const std::string& function) {
    if (function == "ceil") return std::ceil(sum_before(')'));
    if (function == "floor") return std::floor(sum_before(')'));
    if (function == "len") {
      const std::string array = take_name();
      require(')');
      return value_of("len(" + array + ")");
    }
    if (function != "min" && function != "max") {
      refuse("there is no function ", function, "; there are ceil, floor, min, max and len");
    }
    const Number first = sum_before(',');
    const Number second = sum_before(')');
    return function == "min" ? std::min(first, second) : std::max(first, second);
  }

  Number value_of(const std::string& name) const {
    if (const auto found = names_.values.find(name); found != names_.values.end()) {
      return evaluate(found->second, {});
    }
    if (name == "true" || name == "false") return name == "true" ? 1 : 0;
    const bool is_of_trial =
        is_in_capitals(name) || name == "block_x" || name == "block_y" || name == "block_z";
    if (is_of_trial && names_.guesses_trial) return 1;
    Texts known;
    for (const auto& entry : names_.values) known.push_back(entry.first);
    if (known.empty()) refuse(name, " is no number and no parameter");
    refuse(name, " has no value here (known: ", join(known, ", "), ")",
           is_in_capitals(name) ? "; names in capitals are macros, on which arrays and `size` "
                                  "cannot depend, so write a size in lower case"
                                : "; add it to params");
  }

  std::string text_;
  std::string_view rest_;
  const Names& names_;
};

}  // namespace

Number evaluate(std::string_view expression, const Names& names) {
  return Parser(expression, names).whole();
}

std::uint64_t evaluate_count(std::string_view expression, const Names& names) {
  const Number value = evaluate(expression, names);
  if (value < 0 || value > 0x1p56L || value != std::floor(value)) {
    fail("'", expression, "' is ", to_text(value), ", not a whole number from 0 to 2^56",
         value != std::floor(value) ? "; round it with ceil() or floor()" : "");
  }
  return static_cast<std::uint64_t>(value);
}

std::string to_text(Number number) {
  if (number == std::floor(number) && std::abs(number) < 0x1p63L) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), static_cast<double>(number)).ptr};
}

}  // namespace ksweep::source
