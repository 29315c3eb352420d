#include "report/captions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "report/screen.hpp"

namespace ksweep {
namespace {

constexpr std::size_t longest_value = 60;
constexpr std::size_t longest_list = 40;
constexpr std::int64_t least_abbreviated = 100'000;

std::string integer_text(std::int64_t number) {
  std::string digits = std::to_string(number);
  if (number < least_abbreviated) return digits;
  if (const auto bits = static_cast<std::uint64_t>(number); std::has_single_bit(bits))
    return fmt::format("2^{}", std::countr_zero(bits));
  const std::size_t last = digits.find_last_not_of('0');
  if (last > 2) return digits;
  return fmt::format("{}{}{}e{}", digits[0], last > 0 ? "." : "", digits.substr(1, last),
                     digits.size() - 1);
}

// Without its folders, if it looks like the path of a file.
std::string file_name_in(const Value& value) {
  std::string text = to_text(value);
  const std::size_t slash = text.rfind('/');
  const std::size_t dot = text.rfind('.');
  const bool is_file = std::holds_alternative<std::string>(value) && slash != text.npos &&
                       dot != text.npos && dot > slash &&
                       std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0;
  return is_file ? text.substr(slash + 1) : text;
}

// As NAME = in TOML, or NAME= on a command line.
bool is_assigned_in(const std::string& text, const std::string& name) {
  for (std::size_t at = 0; (at = text.find(name, at)) != text.npos; ++at) {
    const auto before = static_cast<unsigned char>(at == 0 ? ' ' : text[at - 1]);
    const std::size_t next = text.find_first_not_of(" \t\"'", at + name.size());
    if (std::isalnum(before) == 0 && before != '_' && next != text.npos && text[next] == '=')
      return true;
  }
  return false;
}

}  // namespace

bool says_nothing(const Value& value) {
  const auto* list = std::get_if<TextList>(&value);
  const std::size_t length = to_text(value).size();
  return list != nullptr ? list->empty() || length > longest_list : length == 0;
}

std::string readable_value(const Value& value) {
  const Value plain = whole_as_integer(value);
  const auto* integer = std::get_if<std::int64_t>(&plain);
  return integer != nullptr ? integer_text(*integer) : abridged(to_text(value), longest_value);
}

Captions::Captions(const std::vector<Ranking>& rankings, const TextList& written) {
  std::map<Param, std::set<Value>> values;
  for (const Ranking& ranking : rankings) {
    const Result& any = ranking.rows.front().result;
    for (const auto& [name, value] : values_from_json(any.question_json))
      values[{any.kernel, name}].insert(value);
  }
  std::set<std::string> named_kernels;
  for (const auto& [param, all] : values) {
    const std::string& name = param.second;
    // A rerun sets every parameter, from the stored trial.
    const auto sets = [&](const std::string& text) {
      return text.starts_with("rerun ") || is_assigned_in(text, name);
    };
    const bool is_set = !says_nothing(*all.begin()) && std::ranges::any_of(written, sets);
    if (all.size() == 1 && !is_set) continue;
    shown_.insert(param);
    named_kernels.insert(param.first);
    std::set<std::string> names;
    for (const Value& value : all) names.insert(file_name_in(value));
    if (names.size() < all.size()) needing_folders_.insert(param);
  }
  // A problem that is all defaults still has a size.
  for (const auto& [param, all] : values) {
    if (!named_kernels.contains(param.first) && as_number(*all.begin())) shown_.insert(param);
  }
}

std::string Captions::value(const std::string& kernel, const std::string& name,
                            const Value& value) const {
  if (!std::holds_alternative<std::string>(value)) return readable_value(value);
  return needing_folders_.contains({kernel, name}) ? to_text(value) : file_name_in(value);
}

std::string Captions::params(const std::string& kernel, const Values& params) const {
  TextList parts;
  for (const auto& [name, held] : params) {
    if (shown_.contains({kernel, name}) && !to_text(held).empty())
      parts.push_back(name + " = " + value(kernel, name, held));
  }
  return join(parts, ", ");
}

std::string Captions::problem(const std::string& kernel, const Values& params) const {
  const std::string rest = this->params(kernel, params);
  return rest.empty() ? kernel : kernel + ", " + rest;
}

std::string Captions::problem(const Ranking& ranking) const {
  const Result& any = ranking.rows.front().result;
  return problem(any.kernel, values_from_json(any.question_json)) +
         (ranking.apart.empty() ? "" : " (" + ranking.apart + ")");
}

}  // namespace ksweep
