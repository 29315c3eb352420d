// Describes rivals by numbers, for a model to learn from.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "plan/rivals.hpp"

namespace ksweep {

class Features {
 public:
  using Row = std::vector<float>;

  explicit Features(const Rivals& rivals);

  Row of(const Point& point) const;
  // Of a trial that need not be among the rivals. Nothing if it is of another variant or file, or
  // lacks a parameter that they vary.
  std::optional<Row> of(const Address& address) const;

 private:
  struct Column {
    std::size_t first = 0;
    bool has_odd_factors = false;  // so alignment gets columns too
  };
  // The parameters of a space that have columns, by their numbers.
  using Layout = std::vector<std::pair<std::size_t, Column>>;

  Column add_column(const std::vector<Value>& values);
  void set_launch(Row& row, const std::string& variant, const Shape& block, const Shape& grid,
                  unsigned threads) const;
  static void set(Row& row, const Column& column, const Value& value);

  std::size_t width_ = 0;
  std::map<const SweepSpace*, Layout> layouts_;
  std::vector<std::pair<std::size_t, Column>> launch_;  // by their places in launch_values
  std::map<std::string, std::set<std::string>> file_names_;
};

}  // namespace ksweep
