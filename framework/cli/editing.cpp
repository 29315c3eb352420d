#include "cli/editing.hpp"

#include <fmt/core.h>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "store/database.hpp"
#include "store/lookup.hpp"

namespace ksweep {

Connection open_for_editing(const Arguments& arguments) {
  const std::string path = database_path(arguments);
  if (!database_exists(path)) {
    throw UsageError(fmt::format("there are no results at {}; name the database with --db", path));
  }
  return open_for_writing(path);
}

TextList campaigns_to_edit(const Connection& database, const std::string& selector,
                           const Arguments& arguments) {
  TextList ids = select_trials(database, selector).campaign_ids;
  if (ids.size() == 1 || arguments.has("all") || arguments.has("dry-run")) return ids;
  throw UsageError(
      fmt::format("'{0}' matches {1} campaigns, and nothing was changed; add --all, or name one, "
                  "as '{0},latest'",
                  selector, ids.size()));
}

}  // namespace ksweep
