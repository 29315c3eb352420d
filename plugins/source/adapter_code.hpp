// The C++ that is put around a file so that its host code can be called.
#pragma once

#include "callee.hpp"

namespace ksweep::source {

// The text of adapter.hpp.
extern const char* const adapter_header;

// Goes before the file and its macros.
std::string adapter_prelude(const Callee& callee);

// Goes after it. The code sees the arguments by their names, except those that are `macros`, and
// `constants`, which are declarations.
std::string adapter_appendix(const Callee& callee, const std::vector<Argument>& arguments,
                             const std::map<std::string, std::string>& macros,
                             const std::string& constants);

}  // namespace ksweep::source
