// SQL that a user wrote.
#pragma once

#include <map>
#include <string>

#include "store/sqlite.hpp"

namespace ksweep {

// Throws UsageError unless `sql` is one statement that only reads. It may use the
// functions of aggregates.hpp.
Statement prepare_user_query(const Connection& database, const std::string& sql);

// Gives each :NAME its value. Throws UsageError if one is missing, or is left over.
void bind_by_name(Statement& query, const std::map<std::string, Cell>& values);

}  // namespace ksweep
