// A database as text, to keep in a repository or to publish. docs/development.md has the layout.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

#include "store/lookup.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

struct DumpRequest {
  std::optional<Condition> trials;  // if not set, even the campaigns that have no trial
  bool anonymous = false;
};

// Stops early if `out` fails.
void write_dump(std::FILE* out, const Connection& database, const DumpRequest& request);

// Whether the file starts as a dump does.
bool is_dump(const std::string& path);

// A temporary database of today's format. Throws UsageError unless the dump is whole.
Connection read_dump(const std::string& path);

}  // namespace ksweep
