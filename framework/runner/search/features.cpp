#include "runner/search/features.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <filesystem>

#include "core/numbers.hpp"
#include "support/hash.hpp"

namespace ksweep {
namespace {

constexpr float absent = -2;

std::array<Value, 7> launch_values(const std::string& variant, const Shape& block,
                                   const Shape& grid, unsigned threads) {
  return {variant,
          std::int64_t{block.x},
          std::int64_t{block.y},
          std::int64_t{block.z},
          static_cast<std::int64_t>(block.volume()),
          grid.volume(),
          std::int64_t{threads}};
}

std::string file_name(const Value& path) { return std::filesystem::path(to_text(path)).filename(); }

// Enough of a column's values to tell whether it varies, and how.
class Sampler {
 public:
  void add(const Value& value) {
    if (values.size() < 64 && std::ranges::count(values, value) == 0) values.push_back(value);
  }

  std::vector<Value> values;
};

}  // namespace

Features::Features(const Rivals& rivals) {
  std::map<std::string, Sampler> of_param;
  std::array<Sampler, 7> of_launch;
  for (const SweepSpace* space : rivals.spaces()) {
    for (const ParamAxis& param : space->params()) {
      if (param.scope_in_ranking != ParamScope::speed) continue;
      for (const ParamValue& value : *param.values) {
        of_param[param.name].add(value.written);
        if (!value.file.empty()) file_names_[param.name].insert(file_name(value.written));
      }
    }
    const auto add_launch = [&](const Coordinates& at) {
      const auto values = launch_values(space->variant_name(), space->block(at), space->grid(at),
                                        space->threads(at));
      for (std::size_t i = 0; i < values.size(); ++i) of_launch.at(i).add(values.at(i));
    };
    const std::vector<SweepSpace::Dimension>& dimensions = space->dimensions();
    add_launch(Coordinates(dimensions.size()));
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
      if (dimensions[i].axes.back() < space->params().size()) continue;
      for (Coordinates at(dimensions.size()); at[i] < dimensions[i].length; ++at[i]) add_launch(at);
    }
  }
  std::map<std::string, Column> columns;
  for (const auto& [name, sampler] : of_param) {
    if (sampler.values.size() > 1) columns[name] = add_column(sampler.values);
  }
  for (std::size_t i = 0; i < of_launch.size(); ++i) {
    if (of_launch.at(i).values.size() > 1)
      launch_.emplace_back(i, add_column(of_launch.at(i).values));
  }
  for (const SweepSpace* space : rivals.spaces()) {
    Layout layout;
    for (std::size_t i = 0; i < space->params().size(); ++i) {
      const auto column = columns.find(space->params()[i].name);
      if (column != columns.end()) layout.emplace_back(i, column->second);
    }
    layouts_[space] = std::move(layout);
  }
}

Features::Column Features::add_column(const std::vector<Value>& values) {
  const Column column{width_, std::ranges::any_of(values, [](const Value& value) {
                        const auto* integer = std::get_if<std::int64_t>(&value);
                        return integer != nullptr && *integer > 0 &&
                               !std::has_single_bit(static_cast<std::uint64_t>(*integer));
                      })};
  width_ += column.has_odd_factors ? 3 : 1;
  return column;
}

// As logarithms, so that the sum of two columns stands for a product such as a tile's area.
void Features::set(Row& row, const Column& column, const Value& value) {
  float& cell = row[column.first];
  if (const std::optional<double> number = as_number(value)) {
    cell = static_cast<float>(*number >= 1 ? std::log2(*number) : *number - 1);
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    cell = *flag ? 0 : -1;
  } else {
    cell = static_cast<float>(hash_bits({to_text(value)}) % (1 << 20)) / (1 << 18);
  }
  const auto* integer = std::get_if<std::int64_t>(&value);
  if (!column.has_odd_factors || integer == nullptr || *integer <= 0) return;
  const auto twos = static_cast<float>(std::countr_zero(static_cast<std::uint64_t>(*integer)));
  row[column.first + 1] = twos;
  row[column.first + 2] = std::log2(static_cast<float>(*integer >> static_cast<int>(twos)));
}

void Features::set_launch(Row& row, const std::string& variant, const Shape& block,
                          const Shape& grid, unsigned threads) const {
  if (launch_.empty()) return;
  const auto values = launch_values(variant, block, grid, threads);
  for (const auto& [place, column] : launch_) set(row, column, values.at(place));
}

Features::Row Features::of(const Point& point) const {
  Row row(width_, absent);
  const auto layout = layouts_.find(point.space);
  // Where sweeps overlap, a trial may have been made from another one's point.
  if (layout == layouts_.end()) return of(address_of(point)).value_or(row);
  for (const auto& [param, column] : layout->second) {
    set(row, column, point.space->value(param, point.at).written);
  }
  set_launch(row, point.space->variant_name(), point.block(), point.grid(), point.threads());
  return row;
}

std::optional<Features::Row> Features::of(const Address& address) const {
  for (const auto& [name, known] : file_names_) {
    const auto file = address.params.find(name);
    if (file != address.params.end() && !known.contains(file_name(file->second)))
      return std::nullopt;
  }
  for (const auto& [space, layout] : layouts_) {
    if (space->variant_name() != address.variant) continue;
    Row row(width_, absent);
    std::size_t found = 0;
    for (const auto& [param, column] : layout) {
      const auto value = address.params.find(space->params()[param].name);
      if (value == address.params.end()) break;
      set(row, column, as_typed(value->second));
      ++found;
    }
    if (found < layout.size()) continue;
    set_launch(row, address.variant, address.block, address.grid, address.threads);
    return row;
  }
  return std::nullopt;
}

}  // namespace ksweep
