#include <cmath>
#include <random>

#include "core/messages.hpp"
#include "core/numbers.hpp"
#include "core/shape.hpp"
#include "core/statistics.hpp"
#include "support/catch.hpp"

namespace ksweep {
namespace {

TEST_CASE("the median's interval has the ranks of the binomial tables") {
  for (const auto& [count, low] :
       std::map<int, double>{{1, 1}, {5, 1}, {6, 1}, {9, 2}, {15, 4}, {100, 40}, {10000, 4902}}) {
    std::vector<double> ranks(count);
    for (int i = 0; i < count; ++i) ranks[i] = count - i;
    const Summary summary = summarize(ranks);
    CHECK(summary.median == (count + 1) / 2.0);
    CHECK(summary.ci_low == low);
    CHECK(summary.ci_high == count + 1 - low);
  }
}

TEST_CASE("the interval holds the true median of a skewed distribution 95 times in 100") {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> time;
  int held = 0;
  for (int repeat = 0; repeat < 4000; ++repeat) {
    std::vector<double> samples(6 + random() % 60);
    for (double& sample : samples) sample = time(random);
    const Summary summary = summarize(samples);
    held += summary.ci_low <= 1 && summary.ci_high >= 1 ? 1 : 0;
  }
  CHECK(held >= 3800);
  CHECK(held <= 3940);
}

TEST_CASE("numbers, durations and shapes are read as people write them") {
  const auto integer = [](const char* text) { return to_integer(std::string(text)).value_or(-1); };
  CHECK(integer("1.5e3") == 1500);
  CHECK(integer("2^62") == std::int64_t{1} << 62);
  CHECK(integer("9007199254740993") == 9007199254740993);
  for (const char* text : {"", "1.5", "1e19", "2^63", "2^-1", "nan", "12 monkeys"})
    CHECK(integer(text) == -1);
  CHECK(parse_duration("1h30m") == 5400);
  CHECK(parse_duration("500 ms") == 0.5);
  for (const char* text : {"", "10", "s", "-1s", "1x"}) CHECK_FALSE(parse_duration(text));
  CHECK(parse_shape("8 X 8 x 4") == Shape{8, 8, 4});
  for (const char* text : {"", "x", "1x2x3x4", "0", "2^32"}) CHECK_FALSE(parse_shape(text));
  CHECK(format_time(0.0128) == "12.80 us");
  CHECK(format_time(999.99) == "1.000 s");
  CHECK(format_rate(3.731e12, "terms/s") == "3.73 T terms/s");
}

TEST_CASE("a message keeps types, NaN and bytes that are not UTF-8") {
  const Values outputs{{"count", INT64_MAX},
                       {"whole", 2.0},
                       {"flag", true},
                       {"text", std::string("\xff")},
                       {"list", TextList{"a", "b"}}};
  const reply::Measured sent{{Status::wrong, "why"}, {.outputs = outputs}, {{.ms = NAN}}};
  const auto received = std::get<reply::Measured>(decode_reply(encode(Reply(sent))));
  CHECK(received.outcome.status == Status::wrong);
  CHECK((received.findings.outputs == outputs));
  CHECK(std::isnan(received.samples.at(0).ms));
  CHECK_THROWS(decode_reply("noise"));
}

}  // namespace
}  // namespace ksweep
