// A sweep's `where`, bound to the values along a space's dimensions.
#pragma once

#include <deque>
#include <memory>

#include "plan/experiment.hpp"
#include "plan/region.hpp"
#include "support/expression.hpp"

namespace ksweep {

// Everything here throws InputError.
struct Where {
  // `known` are the names that it may read. An empty text restricts nothing.
  Where(const Written& text, const TextList& known);

  int line;
  TextList names;  // as `known` spells them
  std::vector<Expression::Condition> conditions;
};

// What `where` can see of the machine. With no threads, their number is unknown.
struct TrialPlace {
  std::string_view device;
  unsigned threads = 0;
};

class Restriction {
 public:
  // What a name stands for.
  struct Binding {
    enum class Source { values, device, threads };

    std::vector<Operand> values{{}};      // along the dimension, or one for all points
    std::vector<std::size_t> dimensions;  // on which it depends
    Source source = Source::values;
  };
  using PlaceOf = std::function<TrialPlace(const Coordinates&)>;

  // `bindings` go with the names of `where`.
  Restriction(const Where& where, std::vector<Binding> bindings);

  // The conditions that hold or fail alike on every machine, and the others too if there is a
  // place. They point into this restriction.
  std::vector<Constraint> constraints(const PlaceOf& place_of = nullptr) const;
  bool depends_on_place() const { return !local_.empty(); }
  // By those conditions alone, and by the others alone.
  bool allows_anywhere(const Coordinates& at) const;
  bool allows_at(const Coordinates& at, const TrialPlace& place) const;

 private:
  using Condition = Expression::Condition;

  bool allows(const Condition& condition, const Coordinates& at, const TrialPlace& place) const;

  int line_;
  std::vector<Binding> bindings_;
  std::vector<Condition> portable_;
  std::vector<Condition> local_;
};

// It may point into `value`, or into `texts`.
Operand operand_of(const Value& value, std::deque<std::string>& texts);

}  // namespace ksweep
