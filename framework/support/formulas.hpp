// Text in a CSV file that a spreadsheet would run.
#pragma once

#include <string_view>

namespace ksweep {

// Whether a cell needs a leading ' to stay text. Numbers such as -5 and handles such as @user do
// not. A formula that already has such marks gets one more, so that no two texts become equal.
bool needs_formula_guard(std::string_view text);

}  // namespace ksweep
