#include "report/winners_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "report/cpp_text.hpp"
#include "report/total.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Each kernel has its own helpers, so that one program can include several headers.
constexpr std::string_view kernel_text = R"text(
namespace ksweep_best::{0} {{

struct Params {{
{1}}};

struct Config {{
  const char* device_name;
  bool on_gpu;
  const char* variant;
  const char* function;
  Params params;
  unsigned block_x, block_y, block_z;  // 0 on the CPU
  unsigned grid_x, grid_y, grid_z;     // 0 where the variant chose
  unsigned threads;                    // 0 on a GPU
  double total_ms;
}};

inline constexpr Config configs[] = {{
{2}}};
inline constexpr std::size_t count = sizeof configs / sizeof configs[0];

namespace detail {{

constexpr bool same(const char* one, const char* other) {{
  if (one == nullptr) return false;
  for (; *one != '\0' && *one == *other; ++one) ++other;
  return *one == *other;
}}

// 1 for equal sizes. Half is as near as double.
constexpr double ratio(double one, double other) {{
  if (one > 0 && other > 0) return one > other ? one / other : other / one;
  return 1 + (one > other ? one - other : other - one);
}}

// Another device of the same kind is nearer than any of the other kind.
constexpr int device_gap(const char* device_name, const Config& config) {{
  return same(device_name, config.device_name) ? 0 : same(device_name, "cpu") != config.on_gpu ? 1 : 2;
}}

struct Distance {{
  int device;
  int other_values;
  double size;

  constexpr bool is_below(const Distance& rival) const {{
    if (device != rival.device) return device < rival.device;
    return other_values != rival.other_values ? other_values < rival.other_values : size < rival.size;
  }}
}};

}}  // namespace detail

// The place in `configs` of the best setting for this device and the nearest problem. The name is
// cudaDeviceProp::name, a CPU's model, or "cpu".
constexpr std::size_t index_of(const char* device_name{3}) {{
  std::size_t nearest = 0;
  detail::Distance least{{3, 0, 0}};
  for (std::size_t index = 0; index < count; ++index) {{
    const Config& config = configs[index];
    const detail::Distance distance{{detail::device_gap(device_name, config), 0{5}, 1.0{6}}};
    if (!distance.is_below(least)) continue;
    least = distance;
    nearest = index;
  }}
  return nearest;
}}

constexpr Config pick(const char* device_name{3}) {{
  return configs[index_of(device_name{4})];
}}

// Calls function(chosen), where configs[chosen.value] is a constant that templates can take.
template <std::size_t first_index = 0, class Function>
decltype(auto) dispatch(std::size_t index, Function&& function) {{
  if constexpr (first_index + 1 < count) {{
    if (index > first_index) return dispatch<first_index + 1>(index, function);
  }}
  static_cast<void>(index);
  return function(std::integral_constant<std::size_t, first_index>());
}}

}}  // namespace ksweep_best::{0}
)text";

enum class Type { boolean, integer, real, text };

// A member of Params.
struct Member {
  std::string name;
  Type type = Type::boolean;
  bool is_of_problem = false;
  TextList literals;  // for each config

  bool is_size() const { return type == Type::integer || type == Type::real; }
  bool varies() const { return std::ranges::count(literals, literals[0]) != std::ssize(literals); }
};

// Its parameters, and the macros that were computed from them.
Values values_of(const BestSetting& best) {
  Values values = best.problem;
  values.insert(best.tuned.begin(), best.tuned.end());
  std::erase_if(values,
                [](const auto& param) { return std::holds_alternative<TextList>(param.second); });
  for (const std::string& flag : best.flags) {
    const std::size_t equals = flag.find('=');
    if (!flag.starts_with("-D") || equals == std::string::npos) continue;
    const std::string text = flag.substr(equals + 1);
    const char* const end = text.data() + text.size();
    std::int64_t number = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    const bool is_integer = error == std::errc() && stop == end;
    values.try_emplace(flag.substr(2, equals - 2), is_integer ? Value(number) : Value(text));
  }
  return values;
}

Type type_of(const Value& value) {
  if (std::holds_alternative<bool>(value)) return Type::boolean;
  if (std::holds_alternative<std::int64_t>(value)) return Type::integer;
  return std::holds_alternative<double>(value) ? Type::real : Type::text;
}

// A variant that lacks the parameter gets 0 or "".
std::string literal_of(const Values& values, const std::string& name, Type type) {
  const auto found = values.find(name);
  if (type == Type::text)
    return cpp::string_literal(found != values.end() ? to_text(found->second) : "");
  const Value value = found != values.end() ? found->second : Value(false);
  if (const bool* flag = std::get_if<bool>(&value)) return *flag ? "1" : "0";
  return type == Type::integer ? cpp::integer_literal(std::get<std::int64_t>(value))
                               : cpp::real_literal(as_number(value).value_or(0));
}

std::vector<Member> members_of(const std::vector<const BestSetting*>& configs) {
  std::vector<Values> values;
  std::map<std::string, Member> by_name;
  for (const BestSetting* best : configs) {
    for (const auto& [name, value] : values.emplace_back(values_of(*best))) {
      Member& member = by_name[name];
      member.type = std::max(member.type, type_of(value));
      member.is_of_problem = member.is_of_problem || best->problem.contains(name);
    }
  }
  std::vector<Member> members;
  std::set<std::string> taken{"Params"};
  for (auto& [name, member] : by_name) {
    member.name = cpp::identifier(name, taken);
    for (const Values& own : values) member.literals.push_back(literal_of(own, name, member.type));
    members.push_back(std::move(member));
  }
  return members;
}

// One for each device and problem: with the fewest ranks, and then from the latest input and seed.
std::vector<const BestSetting*> configs_of(const std::vector<const BestSetting*>& settings) {
  std::vector<const BestSetting*> configs;
  for (const BestSetting* best : settings) {
    const BestSetting* last = configs.empty() ? nullptr : configs.back();
    if (last == nullptr || last->problem != best->problem ||
        last->trial.device_name != best->trial.device_name) {
      configs.push_back(best);
    } else if (last->trial.ranks == best->trial.ranks &&
               last->trial.started_at < best->trial.started_at) {
      configs.back() = best;
    }
  }
  return configs;
}

std::string row_of(const BestSetting& best, const TextList& params) {
  const Result& trial = best.trial;
  const Shape grid = parse_shape(trial.grid_asked).value_or(Shape());
  return fmt::format("    {{{}, {}, {}, {}, {{{}}}, {}, {}, {}, {}, {}, {}, {}, {:#.4g}}},\n",
                     cpp::string_literal(trial.device_name), is_on_gpu(trial),
                     cpp::string_literal(trial.variant), cpp::string_literal(best.function),
                     join(params, ", "), best.block.x, best.block.y, best.block.z, grid.x, grid.y,
                     grid.z, trial.threads, trial.total.median);
}

struct Picker {
  std::string parameters, arguments, other_values, size;
};

// What differs among the problems comes first. Other sizes are taken too, so that a call still
// compiles when only one size was tuned.
Picker picker_of(std::vector<Member> members, std::set<std::string>& names) {
  std::erase_if(members, [](const Member& member) {
    return !member.is_of_problem || (!member.is_size() && !member.varies());
  });
  std::ranges::stable_sort(members, {}, [](const Member& member) {
    return std::pair(!member.varies(), !member.is_size());
  });
  std::set<std::string> taken{"device_name", "nearest", "least",    "index",    "count", "config",
                              "Config",      "configs", "distance", "index_of", "std",   "detail"};
  Picker picker;
  for (const Member& member : members) {
    const std::string name = cpp::identifier(member.name, taken);
    names.insert(name);
    const char* type = member.is_size()            ? "double"
                       : member.type == Type::text ? "const char*"
                                                   : "bool";
    picker.parameters +=
        fmt::format(", {} {}{}", type, name, member.varies() ? "" : " = " + member.literals[0]);
    picker.arguments += ", " + name;
    const std::string stored = "config.params." + member.name;
    if (member.is_size()) {
      picker.size += fmt::format(" * detail::ratio({}, static_cast<double>({}))", name, stored);
    } else {
      picker.other_values += member.type == Type::text
                                 ? fmt::format(" + !detail::same({}, {})", name, stored)
                                 : fmt::format(" + ({} != {})", name, stored);
    }
  }
  return picker;
}

std::string section_of(const std::string& name, const std::vector<const BestSetting*>& configs) {
  constexpr std::array type_names{"bool", "long long", "double", "const char*"};
  const std::vector<Member> members = members_of(configs);
  std::set<std::string> names{name};
  std::string declarations;
  for (const Member& member : members) {
    names.insert(member.name);
    declarations += fmt::format("  {} {};\n", type_names.at(static_cast<std::size_t>(member.type)),
                                member.name);
  }
  std::string rows;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    TextList params;
    for (const Member& member : members) params.push_back(member.literals[i]);
    rows += row_of(*configs[i], params);
  }
  const Picker picker = picker_of(members, names);
  // The application may have macros of these names, as from `--format flags`.
  std::string text = "\n";
  for (const std::string& word : names)
    text += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", word);
  text += fmt::format(kernel_text, name, declarations, rows, picker.parameters, picker.arguments,
                      picker.other_values, picker.size) +
          '\n';
  for (const std::string& word : names) text += fmt::format("#pragma pop_macro(\"{}\")\n", word);
  return text;
}

}  // namespace

std::string header_of(std::span<const BestSetting> settings) {
  std::map<std::string, std::vector<const BestSetting*>> by_name;
  for (const BestSetting& best : settings) by_name[best.name].push_back(&best);
  std::string text =
      "// The best settings that ksweep has measured. Written by `ksweep best --format header`.\n"
      "#pragma once\n\n#include <cstddef>\n#include <type_traits>\n";
  std::set<std::string> taken{"std"};
  for (const auto& [name, own] : by_name)
    text += section_of(cpp::identifier(name, taken), configs_of(own));
  return text;
}

}  // namespace ksweep
