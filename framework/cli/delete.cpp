#include <fmt/core.h>

#include <map>

#include "cli/common.hpp"
#include "cli/editing.hpp"
#include "core/errors.hpp"
#include "core/json.hpp"
#include "store/campaigns.hpp"
#include "store/database.hpp"
#include "store/lookup.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Throws if the selector leaves out some of them, as `kernel=pi` may.
std::size_t count_trials(const Connection& database, const std::string& id,
                         const std::string& selector, Condition chosen) {
  const auto count = [&](const Condition& trials) {
    return database.integer("SELECT count(*) FROM results WHERE " + trials.sql, trials.values);
  };
  const Condition own{"campaign_id = ?", {id}};
  chosen.add(own);
  const std::int64_t all = count(own);
  if (count(chosen) == all) return all;
  throw UsageError(fmt::format(
      "'{}' covers only some trials of campaign {}, and nothing was deleted; give that id to "
      "delete it whole",
      selector, id));
}

int delete_campaigns(const Arguments& arguments) {
  const bool is_dry = arguments.has("dry-run");
  const Connection database =
      is_dry ? open_for_reading(database_path(arguments)) : open_for_editing(arguments);
  std::optional<Transaction> transaction;
  if (!is_dry) transaction.emplace(database);
  // All are found first, since deleting one changes what `latest` means.
  std::map<std::string, std::string> descriptions;
  for (const std::string& selector : arguments.operands) {
    const Condition chosen = select_trials(database, selector).trials;
    for (const std::string& id : campaigns_to_edit(database, selector, arguments)) {
      descriptions[id] = fmt::format("{} and the tags {}",
                                     plural(count_trials(database, id, selector, chosen), "trial"),
                                     printable(to_json(tags_of(database, id))));
    }
  }
  if (transaction) {
    for (const auto& campaign : descriptions) delete_campaign(database, campaign.first);
    transaction->commit();
    checkpoint(database);
  }
  for (const auto& [id, description] : descriptions) {
    fmt::print("{} campaign {}, with {}\n", is_dry ? "Would delete" : "Deleted", id, description);
  }
  return exit_ok;
}

}  // namespace

Command delete_command() {
  return {.name = "delete",
          .operands = "CAMPAIGNS...",
          .summary =
              "Delete whole campaigns for good.\nCAMPAIGNS is an id, a tag, latest, or anything "
              "else that `compare` takes.",
          .examples =
              "ksweep delete 3fa85f64\nksweep delete note=scratch --dry-run\nksweep delete "
              "note=scratch --all",
          .options = {all_option, {"dry-run", nullptr, "list the campaigns, but delete none"}},
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .run = delete_campaigns};
}

}  // namespace ksweep
