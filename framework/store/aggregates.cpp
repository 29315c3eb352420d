#include "store/aggregates.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "core/statistics.hpp"

namespace ksweep {
namespace {

struct Group {
  std::deque<double> values;
  std::optional<double> percent;
};

struct Aggregate {
  const char* name;
  int arguments;
  bool takes_negatives;
  double (*of)(const Group&);
};

double percentile_of(const Group& group) {
  return percentile({group.values.begin(), group.values.end()}, group.percent.value_or(50) / 100);
}

double geomean_of(const Group& group) {
  double sum = 0;
  for (const double value : group.values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(group.values.size()));
}

constexpr std::array aggregates{Aggregate{"median", 1, true, percentile_of},
                                Aggregate{"percentile", 2, true, percentile_of},
                                Aggregate{"geomean", 1, false, geomean_of}};

const Aggregate& aggregate_of(sqlite3_context* call) {
  return *static_cast<const Aggregate*>(sqlite3_user_data(call));
}

// SQLite keeps a pointer for each group, which starts as null.
Group*& group_of(sqlite3_context* call) {
  auto* const slot = static_cast<Group**>(sqlite3_aggregate_context(call, sizeof(void*)));
  if (slot == nullptr) throw std::bad_alloc();
  return *slot;
}

std::optional<double> number_in(sqlite3_value* value) {
  const int type = sqlite3_value_numeric_type(value);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return std::nullopt;
  return sqlite3_value_double(value);
}

void add_row(sqlite3_context* call, int count, sqlite3_value** arguments) {
  Group*& group = group_of(call);
  if (group == nullptr) group = new Group;
  if (count == 2) {
    const double percent = number_in(arguments[1]).value_or(-1);
    if (percent < 0 || percent > 100 || percent != group->percent.value_or(percent)) {
      throw std::invalid_argument("one number from 0 to 100 as its second argument");
    }
    group->percent = percent;
  }
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
  const std::optional<double> value = number_in(arguments[0]);
  if (!value) throw std::invalid_argument("numbers, not text");
  if (*value < 0 && !aggregate_of(call).takes_negatives) {
    throw std::invalid_argument("no negative number");
  }
  group->values.push_back(*value);
}

// A window loses its rows in the order that it gained them.
void drop_row(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
  if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) group_of(call)->values.pop_front();
}

void give_value(sqlite3_context* call) {
  const Group* group = group_of(call);
  if (group == nullptr || group->values.empty()) return;
  sqlite3_result_double(call, aggregate_of(call).of(*group));
}

void finish(sqlite3_context* call) {
  const std::unique_ptr<Group> owner(group_of(call));
  give_value(call);
}

// No exception may pass through SQLite.
template <auto function, class... Arguments>
void guarded(sqlite3_context* call, Arguments... arguments) {
  try {
    function(call, arguments...);
  } catch (const std::invalid_argument& wanted) {
    const std::string message = std::string(aggregate_of(call).name) + " takes " + wanted.what();
    sqlite3_result_error(call, message.c_str(), -1);
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(call);
  }
}

}  // namespace

void add_aggregates(const Connection& database) {
  for (const Aggregate& aggregate : aggregates) {
    const int result = sqlite3_create_window_function(
        database.handle(), aggregate.name, aggregate.arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
        const_cast<Aggregate*>(&aggregate), guarded<add_row, int, sqlite3_value**>, guarded<finish>,
        guarded<give_value>, guarded<drop_row, int, sqlite3_value**>, nullptr);
    if (result != SQLITE_OK) database.fail();
  }
}

}  // namespace ksweep
