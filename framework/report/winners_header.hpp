// The best settings as a C++17 header, which picks among them by device and problem.
#pragma once

#include <span>
#include <string>

#include "report/winners.hpp"

namespace ksweep {

std::string header_of(std::span<const BestSetting> settings);

}  // namespace ksweep
