// JSON as the database stores it: compact, with sorted keys, so that equal values are equal text.
#pragma once

#include <string>
#include <string_view>

#include "core/value.hpp"

namespace ksweep {

// Bytes that are not UTF-8 become U+FFFD, and NaN and infinity become null.
std::string to_json(const Value& value);
std::string to_json(const Values& values);

// Reads what to_json wrote; nulls are left out.
Values values_from_json(std::string_view text);

// The parameters that are no part of the question.
std::string speed_params(const std::string& params_json, const std::string& question_json);

}  // namespace ksweep
