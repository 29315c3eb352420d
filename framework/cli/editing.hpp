// What the commands that change stored campaigns share.
#pragma once

#include "cli/command.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

constexpr Option all_option{"all", nullptr, "let CAMPAIGNS stand for more than one"};

// Throws UsageError if there is no database, and does not make one.
Connection open_for_editing(const Arguments& arguments);

// Their ids. Throws UsageError if there are several, unless --all or --dry-run was given.
TextList campaigns_to_edit(const Connection& database, const std::string& selector,
                           const Arguments& arguments);

}  // namespace ksweep
