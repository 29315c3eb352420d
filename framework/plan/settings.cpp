#include "plan/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "plan/input_error.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::int64_t most_runs = 1'000'000;

class Setting {
 public:
  Setting(const std::string& key, const Value& value, int line)
      : key_(key), value_(value), line_(line) {}

  bool is(const char* word) const { return value_ == Value(std::string(word)); }

  std::int64_t integer(std::int64_t min, std::int64_t max, const char* alternative = "") const {
    const auto number = to_integer(value_);
    if (!number || *number < min || *number > max) {
      refuse(fmt::format("{}a whole number from {} to {}", alternative, min, max));
    }
    return *number;
  }

  double real_between(double above, double below, const char* wanted) const {
    const auto number = to_real(value_);
    if (!number || *number <= above || *number >= below) refuse(wanted);
    return *number;
  }

  double seconds() const {
    const auto* text = std::get_if<std::string>(&value_);
    const auto duration = text != nullptr ? parse_duration(*text) : std::nullopt;
    if (!duration || *duration <= 0) refuse(R"(a time with a unit, as in "500ms", "90s" or "10m")");
    return *duration;
  }

  std::size_t choice(const TextList& choices) const {
    const auto found = std::ranges::find(choices, to_text(value_));
    if (found == choices.end()) {
      throw InputError(line_, fmt::format("unknown {} '{}'; {}", key_, to_text(value_),
                                          suggest(to_text(value_), choices)));
    }
    return found - choices.begin();
  }

  [[noreturn]] void unknown_in(const char* table, const TextList& keys) const {
    throw InputError(line_,
                     fmt::format("unknown key '{}' in [{}]; {}", key_, table, suggest(key_, keys)));
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    throw InputError(line_, fmt::format("{} must be {}, not {}", key_, wanted, to_json(value_)));
  }

 private:
  const std::string& key_;
  const Value& value_;
  int line_;
};

std::optional<Timer> read_timer(const Setting& setting) {
  TextList choices(timer_names.begin(), timer_names.end());
  choices.emplace_back("auto");
  const std::size_t index = setting.choice(choices);
  if (index == timer_names.size()) return std::nullopt;
  return static_cast<Timer>(index);
}

}  // namespace

double MeasureSettings::setup_limit_seconds() const {
  return setup_timeout_seconds > 0 ? setup_timeout_seconds : std::max(timeout_seconds, 30.0);
}

void set(MeasureSettings& settings, const std::string& key, const Value& value, int line) {
  const Setting setting(key, value, line);
  if (key == "precision") {
    settings.precision = setting.real_between(0, 1, "a fraction between 0 and 1, as 0.01 for 1%");
  } else if (key == "samples") {
    settings.samples = setting.is("auto") ? 0 : setting.integer(1, most_runs);
  } else if (key == "max_time") {
    settings.max_seconds = setting.seconds();
  } else if (key == "timeout") {
    settings.timeout_seconds = setting.seconds();
  } else if (key == "setup_timeout") {
    settings.setup_timeout_seconds = setting.seconds();
  } else if (key == "cache") {
    settings.cold_cache = setting.choice({"cold", "hot"}) == 0;
  } else if (key == "timer") {
    settings.timer = read_timer(setting);
  } else if (key == "warmup") {
    settings.warmup =
        setting.is("auto") ? -1 : static_cast<int>(setting.integer(0, most_runs, "\"auto\" or "));
  } else if (key == "seed") {
    settings.seed = setting.integer(0, INT64_MAX);
  } else if (key == "reuse") {
    settings.reuse = setting.integer(1, INT64_MAX);
  } else if (key == "energy") {
    settings.energy = setting.choice({"true", "false"}) == 0;
  } else {
    setting.unknown_in("measure", {"precision", "samples", "max_time", "timeout", "setup_timeout",
                                   "cache", "timer", "warmup", "seed", "reuse", "energy"});
  }
}

void set(SearchSettings& settings, const std::string& key, const Value& value, int line) {
  const Setting setting(key, value, line);
  if (key == "strategy") {
    settings.strategy = static_cast<Strategy>(setting.choice({"all", "random", "adaptive"}));
  } else if (key == "trials") {
    settings.trials = setting.integer(1, most_runs);
  } else if (key == "time") {
    settings.seconds = setting.seconds();
  } else if (key == "prune") {
    settings.prune_factor =
        setting.real_between(1, 1e9, "a factor above 1, as 3 for thrice as slow");
  } else {
    setting.unknown_in("search", {"strategy", "trials", "time", "prune"});
  }
}

Values to_values(const MeasureSettings& settings) {
  const auto duration = [](double seconds) { return fmt::format("{:.6f}s", seconds); };
  const auto count_or_auto = [](bool is_count, std::int64_t count) {
    return is_count ? Value(count) : Value(std::string("auto"));
  };
  Values values{
      {"precision", settings.precision},
      {"samples",
       count_or_auto(settings.samples != 0, static_cast<std::int64_t>(settings.samples))},
      {"max_time", duration(settings.max_seconds)},
      {"timeout", duration(settings.timeout_seconds)},
      {"setup_timeout", duration(settings.setup_limit_seconds())},
      {"cache", std::string(settings.cold_cache ? "cold" : "hot")},
      {"timer", std::string(settings.timer ? name_of(*settings.timer) : "auto")},
      {"warmup", count_or_auto(settings.warmup >= 0, settings.warmup)},
      {"seed", static_cast<std::int64_t>(settings.seed)},
  };
  // Only if set, so that campaigns from before these keys can be resumed.
  if (settings.energy) values["energy"] = true;
  if (settings.reuse != 1) values["reuse"] = static_cast<std::int64_t>(settings.reuse);
  return values;
}

}  // namespace ksweep
