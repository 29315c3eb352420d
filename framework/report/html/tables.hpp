// The report's tables, as HTML. Each is empty if it has nothing to show.
#pragma once

#include <string>

#include "report/html/study.hpp"

namespace ksweep::html {

std::string winners_table(const Study& study);
std::string failures_table(const Study& study);
// The skipped and the pruned.
std::string unranked_table(const Study& study);
// Every trial. The script of the page sorts and filters it.
std::string trials_table(const Study& study);
std::string provenance_table(const Study& study);

}  // namespace ksweep::html
