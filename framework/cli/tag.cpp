#include <fmt/core.h>

#include "cli/common.hpp"
#include "cli/editing.hpp"
#include "cli/execution.hpp"
#include "core/errors.hpp"
#include "core/json.hpp"
#include "store/campaigns.hpp"
#include "store/database.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

int tag(const Arguments& arguments) {
  Arguments as_options;
  as_options.options["tag"].assign(arguments.operands.begin() + 1, arguments.operands.end());
  const Values added = values_from_json(tags_json(as_options));
  if (added.empty() && !arguments.has("remove")) {
    throw UsageError("give a tag as NAME=VALUE, or --remove NAME");
  }
  const Connection database = open_for_editing(arguments);
  const Transaction transaction(database);
  const TextList ids = campaigns_to_edit(database, arguments.operands[0], arguments);
  TextList not_found = arguments.all("remove");
  for (const std::string& id : ids) {
    Values tags = tags_of(database, id);
    for (const std::string& name : arguments.all("remove")) {
      if (tags.erase(name) > 0) std::erase(not_found, name);
    }
    for (const auto& [name, value] : added) tags[name] = value;
    set_tags(database, id, tags);
  }
  if (!not_found.empty()) {
    throw UsageError(
        fmt::format("there is no tag named '{}' to remove, and nothing was changed; `ksweep show "
                    "--list` shows the tags",
                    not_found.front()));
  }
  transaction.commit();
  checkpoint(database);
  for (const std::string& id : ids) {
    fmt::print("Campaign {} has the tags {}\n", id, printable(to_json(tags_of(database, id))));
  }
  return exit_ok;
}

}  // namespace

Command tag_command() {
  return {.name = "tag",
          .operands = "CAMPAIGNS [NAME=VALUE]...",
          .summary =
              "Set or remove the tags of stored campaigns.\nCAMPAIGNS is an id, a tag, latest, or "
              "anything else that `compare` takes.",
          .examples = "ksweep tag latest release=1.0\nksweep tag note=baseline --remove note --all",
          .options = {{"remove", "NAME", "take this tag away", true}, all_option},
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .run = tag};
}

}  // namespace ksweep
