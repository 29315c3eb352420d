#include "plan/params.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const Written& given, const ParamInfo& param, const std::string& wanted) {
  const std::string shown = as_number(given.value) ? given.text() : to_json(given.value);
  throw InputError(given.line, fmt::format("{} must be {}, not {}", param.name, wanted, shown));
}

void require_in_range(double number, const Written& given, const ParamInfo& param) {
  if (number >= param.min && number <= param.max) return;
  refuse(given, param,
         std::isinf(param.max)   ? fmt::format("at least {}", param.min)
         : std::isinf(param.min) ? fmt::format("at most {}", param.max)
                                 : fmt::format("from {} to {}", param.min, param.max));
}

Value typed(const Written& given, const ParamInfo& param) {
  const Value& value = given.value;
  if (param.type == ParamType::integer) {
    const auto integer = to_integer(value);
    if (!integer) refuse(given, param, "a whole number (as 1000, 1e9 or \"2^20\")");
    require_in_range(static_cast<double>(*integer), given, param);
    return *integer;
  }
  if (param.type == ParamType::real) {
    const auto real = to_real(value);
    if (!real) refuse(given, param, "a finite number");
    require_in_range(*real, given, param);
    return *real;
  }
  if (param.type == ParamType::boolean) {
    if (given.text() != "true" && given.text() != "false") refuse(given, param, "true or false");
    return given.text() == "true";
  }
  if (param.type == ParamType::text_list) {
    if (!std::holds_alternative<TextList>(value)) refuse(given, param, "a list of text");
    return value;
  }
  // A name may be a number, as a vertex's often is.
  const bool is_name = param.type == ParamType::text && std::holds_alternative<std::int64_t>(value);
  if (!is_name && !std::holds_alternative<std::string>(value))
    refuse(given, param, "text in quotes");
  if (param.type == ParamType::text && !param.choices.empty() &&
      std::ranges::count(param.choices, given.text()) == 0) {
    throw InputError(given.line, fmt::format("unknown {} '{}'; {}", param.name, given.text(),
                                             suggest(given.text(), param.choices)));
  }
  return given.text();
}

std::string explain_missing(const std::string& name, const fs::path& file, const ParamInfo& param) {
  const std::size_t colon = name.find(':');
  if (colon != std::string::npos && !param.choices.empty()) {
    return fmt::format("'{}' is neither a file nor a generator; {}", name,
                       suggest(name.substr(0, colon), param.choices));
  }
  for (const std::string& generator : param.choices) {
    if (!name.starts_with(generator) || name.find_first_of("./") != std::string::npos) continue;
    return fmt::format("'{}' is neither a file nor a generator, which is written as {}:SIZE", name,
                       generator);
  }
  TextList siblings;
  std::error_code unreadable;
  for (fs::directory_iterator entry(file.parent_path(), unreadable), end;
       entry != end && siblings.size() < 1000; entry.increment(unreadable)) {
    if (entry->path().extension() == file.extension()) siblings.push_back(entry->path().filename());
  }
  const std::string meant = near_miss(file.filename().string(), siblings);
  return fmt::format("there is no file '{}' (looked for {}){}", name, file.string(),
                     meant.empty() ? "" : "; did you mean '" + meant + "'?");
}

}  // namespace

ParamValue::ParamValue(const std::string& name, Value value, int line)
    : written(std::move(value)),
      line(line),
      json_member(to_json(Value(name)) + ":" + to_json(written)),
      hash(hash_bits({json_member})),
      identity_hash(hash) {}

std::vector<ParamValue> ParamChecker::check(const Axis& axis, const ParamInfo* param) {
  const auto is_list = [](const Written& item) {
    return std::holds_alternative<TextList>(item.value);
  };
  // For a list parameter a flat list is one value, and only a list of lists is swept.
  if (param != nullptr && param->type == ParamType::text_list &&
      std::ranges::none_of(axis.values, is_list)) {
    return {{axis.name, texts_of(axis), axis.line}};
  }
  if (axis.values.empty()) {
    throw InputError(axis.line, fmt::format("{} is an empty list, which leaves no trials; give it "
                                            "a value",
                                            axis.name));
  }
  std::vector<ParamValue> values;
  values.reserve(axis.values.size());
  for (const Written& given : axis.values) {
    // JSON, in which parameters are stored, has no such numbers.
    if (const auto number = as_number(given.value);
        param == nullptr && number && !std::isfinite(*number)) {
      throw InputError(given.line,
                       fmt::format("{0} cannot be {1}; write \"{1}\" to pass it as text", axis.name,
                                   given.text()));
    }
    values.push_back(param != nullptr ? check(given, *param)
                                      : ParamValue{axis.name, given.value, given.line});
  }
  return values;
}

ParamValue ParamChecker::check(const Written& given, const ParamInfo& param) {
  ParamValue value{param.name, typed(given, param), given.line};
  if (param.type == ParamType::path) find_file(value, param);
  return value;
}

void ParamChecker::find_file(ParamValue& value, const ParamInfo& param) {
  const auto& name = std::get<std::string>(value.written);
  const auto generates = [&](const std::string& prefix) {
    return prefix == "*" ? name.find_first_of("./") == std::string::npos
                         : name.starts_with(prefix + ":");
  };
  if (std::ranges::any_of(param.choices, generates)) return;

  fs::path file = value.line == on_command_line ? fs::current_path() : fs::path(directory_);
  file /= with_home(name);
  if (!frozen_.empty() && file == directory_ / fs::path(frozen_).filename()) file = frozen_;
  const auto fault = [&](const std::string& reason) {
    return InputError(value.line, fmt::format("{}: {}", param.name, reason));
  };
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (name.empty() || status.type() == fs::file_type::not_found) {
    throw fault(explain_missing(name, file, param));
  }
  if (!error && !fs::is_regular_file(status) && !fs::is_directory(status)) {
    throw fault(fmt::format("'{}' is a pipe or a device; save its content to a file", name));
  }
  value.file = file;
  if (!hashes_files_) return;
  std::string& hash = file_hashes_[value.file];
  if (hash.empty())
    hash = fs::is_directory(status) ? hash_of({name}) : hash_file(file).value_or("");
  if (hash.empty()) throw fault(fmt::format("cannot read '{}': {}", name, std::strerror(errno)));
  value.content = hash;
  value.identity_hash = hash_bits({param.name, hash});
}

}  // namespace ksweep
