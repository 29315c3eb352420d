// What the file system under a database can do.
#pragma once

#include <string>

namespace ksweep {

// Whether WAL is unsafe there. `type` is statfs's f_type.
bool is_shared_file_system(unsigned long type);

// Why a file at `path`, which need not exist, cannot be locked, and the remedy. Empty if it can.
std::string why_no_locks(const std::string& path);

}  // namespace ksweep
