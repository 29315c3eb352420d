#include "patterns.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <regex>
#include <vector>

namespace ksweep::command {
namespace {

// std::regex recurses for each character, so a longer line could overflow the stack.
constexpr size_t longest_line = 2000;
constexpr size_t tail_bytes = 600;

class Pattern {
 public:
  Pattern(const std::string& text, const std::string& role, bool needs_group) : text_(text) {
    try {
      regex_.assign(text);
    } catch (const std::regex_error& error) {
      fail("the pattern '", text, "' for ", role, " is no regular expression: ", error.what());
    }
    if (needs_group && regex_.mark_count() != 1) {
      fail("the pattern '", text, "' for ", role,
           " needs exactly one (group), around the value; "
           "write others as (?:...)");
    }
  }

  const std::string& text() const { return text_; }

  // The group of each match, or the match itself if there is no group. No match spans lines.
  std::vector<std::string> find_all(std::string_view output) const {
    std::vector<std::string> found;
    while (!output.empty()) {
      const size_t end = std::min(output.find_first_of("\r\n"), output.size());
      const char* const line = output.data();
      for (std::cregex_iterator match(line, line + std::min(end, longest_line), regex_), none;
           match != none; ++match) {
        const auto& value = (*match)[regex_.mark_count() == 1 ? 1 : 0];
        // A number that reaches the cut may have lost its last digits.
        if (end <= longest_line || value.second != line + longest_line)
          found.push_back(value.str());
      }
      output.remove_prefix(std::min(end + 1, output.size()));
    }
    return found;
  }

 private:
  std::string text_;
  std::regex regex_;
};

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
    if (equals == std::string::npos || !std::regex_match(name.substr(0, 100), std::regex("\\w+"))) {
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
    reading.objection = "the program printed '" + secrets.hide(found.front()) + "'";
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
