// The language of `where` and of a bare file's sizes.
#include "support/expression.hpp"

#include <map>
#include <random>

#include "support/catch.hpp"

namespace ksweep {
namespace {

using test::contains;

std::optional<long double> value_of(const std::string& text) {
  const std::map<std::string, Operand> known{{"n", std::int64_t{12}},
                                             {"x", real_operand(0.1)},
                                             {"rule", std::string_view("left_half")},
                                             {"spelt", std::string_view("2^4")},
                                             {"odd-name", std::int64_t{3}},
                                             {"absent", Operand()}};
  const Expression expression(text);
  std::vector<Operand> values;
  for (const std::string& name : expression.names()) values.push_back(known.at(name));
  const Operand result = expression.evaluate(values);
  return is_unknown(result) ? std::nullopt : std::optional(number_of(result));
}

TEST_CASE("an expression reads as its author meant, in Python's, C's or SQL's words") {
  for (const char* holds : {
           "7 / 2 == 3.5 and 7 // 2 == 3 and -7 // 2 == -4 and -7 % 4 == 1 and 7.5 % 2 == 1.5",
           "2 ** 3 ** 2 == 2^9 == 512 and -2^2 = -4 and 2^-1 = .5",
           "1_000_000 = 1e6 and 0x1F == 31 and 1e-3 < 1 and n--1 == 13",
           "2^62 * 4 - 1 == 18446744073709551615 and 9007199254740993 != 9007199254740992",
           "x == 0.1 and 1000 * x == 100",
           "1 << 4 == 16 and n >> 2 == 3 and n & (n - 1) != 0 and n | 1 == 13 and ~n == -13",
           "n in (4, 12) and n in [12] and n not in {1, 2,} and not n in ()",
           "n in range(0, 13, 4) and n not in range(12) and n in range(20, 0, -4)",
           "'half' in rule and rule == \"left_half\" and rule <> 'it''s' and rule != 3",
           "rule LIKE 'LEFT%' AND rule NOT LIKE '*' AND rule GLOB 'l?ft*' AND instr(rule, 'e') = 2",
           "n BETWEEN 1 AND 12 AND n NOT BETWEEN 1 AND 11",
           "(1 if n > 3 else 2) == (n < 3 ? 2 : 1) == iif(n, 1, 2) == True",
           "CASE n WHEN 1 THEN 0 WHEN 12 THEN 5 END = 5",
           "n > 1 && !(n > 20) || false",
           "spelt == 16 and spelt > 9 and n = '12' and `odd-name` == 3",
           "min(5, n, 3) + max(1, 2) + abs(-1) + int(1.9) + round(1.6) + log2(8) + sqrt(4) == 14",
           "absent IS NULL AND n is not None AND coalesce(absent, n) = 12 AND (absent OR 1)",
           "not (absent > 1 and 0) # a comment\n and 1 /* another */ -- and a third",
           "n == 12 or rule > 3",
       }) {
    INFO(holds);
    CHECK(value_of(holds) == 1);
  }
  for (const char* unknown : {"absent + 1", "absent = absent", "NOT absent", "1 AND absent",
                              "n / 0", "n % 0", "n // 0", "sqrt(-1)", "n IN (1, absent)"}) {
    INFO(unknown);
    CHECK_FALSE(value_of(unknown).has_value());
  }
}

TEST_CASE("a faulty expression is refused with its cause") {
  std::string long_sum = "1";
  for (int i = 0; i < 2000; ++i) long_sum += "+1";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"n +", "near the end: a number or a name is missing"},
      {"n n", "one expression; see 'n'"},
      {"1,000", "one expression; see ',000'"},
      {"1__0", "1__0 is not a number"},
      {"1e99999", "is not a number"},
      {"'open", "a closing ' is missing"},
      {"cel(n)", "did you mean 'ceil'?"},
      {"ceil(n, 2)", "ceil cannot take 2 arguments"},
      {"rule > 3", "'left_half' is text"},
      {"x & 1", "0.1 is not a whole number"},
      {"1 in n", "'in' needs a list"},
      {std::string(100000, '-') + "1", "nests too deeply"},
      {long_sum, "nests too deeply"}};
  for (const auto& [text, cause] : faults) CHECK_THROWS_WITH(value_of(text), contains(cause));
}

TEST_CASE("an expression is false just when one of its conditions is") {
  std::mt19937 random(5);
  const auto pick = [&](const TextList& choices) { return choices[random() % choices.size()]; };
  for (int repeat = 0; repeat < 500; ++repeat) {
    std::string text = pick({"a", "b", "c"});
    for (int i = 0; i < 6; ++i) {
      text += pick({" and ", " and ", " or ", " < ", " == ", " % ", " - ", " // "});
      text += pick({"a", "b", "c", "2"});
    }
    const Expression expression(text);
    std::vector<Operand> values(expression.names().size());
    for (Operand& value : values) {
      if (random() % 8 != 0) value = static_cast<std::int64_t>(random() % 4);
    }
    bool is_false = false;
    for (const Expression::Condition& condition : expression.conditions()) {
      std::vector<Operand> its_own(values.size());
      for (const std::size_t name : condition.names) its_own[name] = values[name];
      is_false = is_false || condition.is_false(its_own);
    }
    INFO(text);
    CHECK(is_false == (expression.evaluate(values) == Operand(std::int64_t{0})));
  }
}

}  // namespace
}  // namespace ksweep
