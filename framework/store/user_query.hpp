// SQL that a user wrote.
#pragma once

#include <string>

#include "store/sqlite.hpp"

namespace ksweep {

// Throws UsageError unless `sql` is one statement that only reads.
Statement prepare_user_query(const Connection& database, const std::string& sql);

}  // namespace ksweep
