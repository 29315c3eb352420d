#include "cli/campaign_choice.hpp"

#include <fmt/core.h>

#include "cli/common.hpp"

namespace ksweep {

TextList chosen_campaigns(const Selection& selection, const Arguments& arguments) {
  TextList ids = arguments.has("all") ? selection.campaign_ids : latest_of_each(selection);
  if (ids.size() < selection.campaign_ids.size()) {
    tell(fmt::format("{} of {} that match; --all takes them all",
                     ids.size() == 1 ? "this is the latest" : "these are each side's latest",
                     plural(selection.campaign_ids.size(), "campaign")));
  }
  return ids;
}

}  // namespace ksweep
