// The best settings, for people, programs and compilers.
#pragma once

#include <cstdio>
#include <span>
#include <string>

#include "report/table.hpp"
#include "report/winners.hpp"

namespace ksweep {

void print_best_settings(std::FILE* out, std::span<const BestSetting> settings, Format format);

// A line for each, quoted for a shell. Among several, a comment says what each line is for.
std::string flag_lines(std::span<const BestSetting> settings);

}  // namespace ksweep
