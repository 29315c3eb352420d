// Numbers as rankings and charts show them.
#pragma once

#include <string>

namespace ksweep {

// 1500 as "1.5k".
std::string count_text(double value, int digits);
// Three significant digits: "0.0123", "12.3", "1230".
std::string number_text(double value);

}  // namespace ksweep
