// Opening a results database. A file that is not ksweep's, or is from a newer version, is refused
// with a UsageError and left untouched.
#pragma once

#include <string>

#include "store/sqlite.hpp"

namespace ksweep {

// Creates the file and its folder if need be, and migrates an older format.
Connection open_for_writing(const std::string& path);

// Changes nothing: an older format is migrated in a temporary copy.
Connection open_for_reading(const std::string& path);

// False for a missing or empty file; throws for a foreign one.
bool database_exists(const std::string& path);

// Moves what is in the write-ahead log into the file itself, so that a copy of the file alone has
// it. It waits for nobody, and what it cannot move stays safe in the log.
// Returns whether it moved all.
bool checkpoint(const Connection& database);

}  // namespace ksweep
