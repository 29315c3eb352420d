// Users' words on their way into Markdown or LaTeX, where they must stay words.
#pragma once

#include <string>
#include <string_view>

namespace ksweep {

std::string markdown_text(std::string_view text);
// Needs no package. Characters outside ASCII pass as they are.
std::string latex_text(std::string_view text);

}  // namespace ksweep
