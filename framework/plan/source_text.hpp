// An experiment file's text, however an editor saved it.
#pragma once

#include <string>

namespace ksweep {

// UTF-8 with no byte-order mark, and with LF line ends. Throws InputError.
std::string read_source_text(const std::string& path);

}  // namespace ksweep
