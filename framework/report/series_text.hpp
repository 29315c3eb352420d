// Histories, for people and for programs.
#pragma once

#include <cstdio>
#include <vector>

#include "report/series.hpp"
#include "report/table.hpp"

namespace ksweep {

// Format::table gives a table for each series, and the others one for all.
void print_history(std::FILE* out, const std::vector<Series>& history, Format format);

}  // namespace ksweep
