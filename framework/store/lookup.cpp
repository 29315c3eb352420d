#include "store/lookup.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace ksweep {

std::string find_trial(const Connection& database, const std::string& prefix) {
  const std::vector<std::string> ids = database.texts(
      "SELECT id FROM trial WHERE id >= lower(?1) AND id < lower(?1) || '~' LIMIT 4", {prefix});
  if (ids.empty() || prefix.empty()) {
    throw UsageError(
        fmt::format("no trial in {} has an id that starts with '{}'; the view "
                    "`results` lists them",
                    database.path(), prefix));
  }
  if (ids.size() > 1) {
    throw UsageError(fmt::format("several trials start with '{}' ({}); give more digits", prefix,
                                 join(ids, ", ")));
  }
  return ids.front();
}

TrialRecipe recipe_of(const Connection& database, const std::string& trial_id) {
  Statement row = database.prepare(
      "SELECT c.experiment, i.directory, i.measure, t.kernel, t.variant, t.params, t.recipe, "
      "t.device, t.device_name, t.grid_asked, t.threads, t.status, t.median_ms FROM trial t "
      "JOIN campaign c ON c.key = t.campaign JOIN invocation i ON i.key = t.invocation WHERE t.id "
      "= ?",
      {trial_id});
  row.step();
  return {.id = trial_id,
          .experiment = row.text(0),
          .directory = row.text(1),
          .measure_json = row.text(2),
          .kernel = row.text(3),
          .variant = row.text(4),
          .params_json = row.text(5),
          .recipe_json = row.text(6),
          .device = row.text(7),
          .device_name = row.text(8),
          .grid_asked = row.text(9),
          .threads = row.integer(10),
          .verdict = row.text(11) + (row.is_null(12) ? "" : ", " + format_time(row.real(12)))};
}

}  // namespace ksweep
