#include "core/json.hpp"

#include "core/json_value.hpp"

namespace ksweep {
namespace {

std::string dump(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const Value& value) { return dump(value); }

std::string to_json(const Values& values) { return values.empty() ? "{}" : dump(values); }

Values values_from_json(std::string_view text) {
  Values values;
  const auto object = nlohmann::json::parse(text, nullptr, false);
  if (!object.is_object()) return values;
  for (const auto& member : object.items()) {
    if (member.value().is_null() || member.value().is_object()) continue;
    values.emplace(member.key(), member.value().get<Value>());
  }
  return values;
}

std::string speed_params(const std::string& params_json, const std::string& question_json) {
  if (params_json == question_json) return "{}";
  Values params = values_from_json(params_json);
  for (const auto& param : values_from_json(question_json)) params.erase(param.first);
  return to_json(params);
}

}  // namespace ksweep
