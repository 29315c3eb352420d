#include "patterns.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

#include "pattern.hpp"

namespace ksweep::command {
namespace {

constexpr size_t tail_bytes = 600;

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t+"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  Number number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || stop != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

Answer to_answer(const std::string& text) {
  if (const auto whole = number_in<std::int64_t>(text)) return *whole;
  if (const auto real = number_in<double>(text)) return *real;
  return text;
}

double pick(std::vector<double> times, const std::string& rule) {
  if (rule == "first") return times.front();
  if (rule == "last") return times.back();
  if (rule == "sum") return std::accumulate(times.begin(), times.end(), 0.0);
  std::ranges::sort(times);
  if (rule == "min") return times.front();
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

std::vector<double> times_in(std::string_view output, const Pattern& pattern,
                             const Secrets& secrets) {
  std::vector<double> times;
  for (const std::string& text : pattern.find_all(output)) {
    const auto time = number_in<double>(text);
    if (!time || *time < 0)
      fail("the pattern '", pattern.text(), "' picked '", secrets.hide(text),
           "', which is no time");
    times.push_back(*time);
  }
  if (times.empty()) {
    fail("the program printed no line that matches the time pattern '", pattern.text(), "'",
         tail_of(output, secrets));
  }
  return times;
}

}  // namespace

struct Patterns::Compiled {
  std::optional<Pattern> time;
  double ms_per_unit = 1;
  std::string time_pick;
  std::map<std::string, Pattern> answers;
  std::optional<Pattern> wrong_if;
};

Patterns::Patterns(const Context& context) : compiled_(std::make_unique<Compiled>()) {
  auto& [time, ms_per_unit, time_pick, answers, wrong_if] = *compiled_;
  if (!context.text("time").empty()) time.emplace(context.text("time"), "time", true);
  const std::string unit = context.text("time_unit");
  ms_per_unit = unit == "s" ? 1e3 : unit == "ms" ? 1 : unit == "us" ? 1e-3 : 1e-6;
  time_pick = context.text("time_pick");
  for (const std::string& item : context.list("answers")) {
    const size_t equals = item.find('=');
    const std::string name = item.substr(0, equals);
    const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (equals == std::string::npos || name.empty() || !std::ranges::all_of(name, is_in_name)) {
      fail("write the answer '", item, "' as NAME=PATTERN, as in 'count=(\\d+) triangles'");
    }
    if (!answers.try_emplace(name, item.substr(equals + 1), name, true).second) {
      fail("answers has two patterns for ", name, "; keep one");
    }
  }
  if (!context.text("wrong_if").empty())
    wrong_if.emplace(context.text("wrong_if"), "wrong_if", false);
}

Patterns::~Patterns() = default;

bool Patterns::empty() const {
  return !compiled_->time && compiled_->answers.empty() && !compiled_->wrong_if;
}

Reading Patterns::read(std::string_view output, const Secrets& secrets) const {
  const auto& [time, ms_per_unit, time_pick, answers, wrong_if] = *compiled_;
  Reading reading;
  if (time) reading.ms = pick(times_in(output, *time, secrets), time_pick) * ms_per_unit;
  for (const auto& [name, pattern] : answers) {
    const std::vector<std::string> found = pattern.find_all(output);
    if (found.empty()) continue;
    const bool is_number = number_in<double>(found.front()).has_value();
    reading.answers[name] = to_answer(secrets.hide_in_answer(found.front(), is_number));
    const auto other = std::ranges::find_if(found, [&](const std::string& text) {
      return to_answer(text) != to_answer(found.front());
    });
    if (other != found.end()) {
      reading.objection = "the program gave " + name + " as both " + secrets.hide(found.front()) +
                          " and " + secrets.hide(*other);
    }
  }
  if (const auto found = wrong_if ? wrong_if->find_all(output) : std::vector<std::string>();
      !found.empty()) {
    reading.objection =
        "the program printed '" + secrets.hide(found.front()).substr(0, tail_bytes) + "'";
  }
  return reading;
}

std::string tail_of(std::string_view output, const Secrets& secrets) {
  // Before the cut, which could leave half a secret.
  const std::string shown = secrets.hide(output);
  output = shown;
  output = output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
  if (output.empty()) return "; its output is empty";
  std::string tail(output.substr(output.size() - std::min(output.size(), tail_bytes)));
  // Neither half a character nor a terminal's control codes belong in a stored message.
  std::ranges::replace_if(tail, [](char c) { return c != '\n' && (c < ' ' || c > '~'); }, '?');
  return (output.size() > tail_bytes ? "; its output ends: ..." : "; its output: ") + tail;
}

}  // namespace ksweep::command
