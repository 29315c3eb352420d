// Teaches nlohmann-json about Value. Slow to compile, so only core's own sources include it.
#pragma once

#include <nlohmann/json.hpp>

#include "core/value.hpp"

template <>
struct nlohmann::adl_serializer<ksweep::Value> {
  static void to_json(json& out, const ksweep::Value& value) {
    std::visit([&](const auto& held) { out = held; }, value);
  }

  static void from_json(const json& in, ksweep::Value& value) {
    if (in.is_boolean()) {
      value = in.get<bool>();
    } else if (in.is_number_integer()) {
      value = in.get<std::int64_t>();
    } else if (in.is_number()) {
      value = in.get<double>();
    } else if (in.is_array()) {
      value = in.get<ksweep::TextList>();
    } else {
      value = in.get<std::string>();
    }
  }
};
