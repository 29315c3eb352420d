// Comparisons, for people and for programs.
#pragma once

#include <cstdio>
#include <vector>

#include "report/comparison.hpp"
#include "report/table.hpp"

namespace ksweep {

void print_comparisons(std::FILE* out, const std::vector<Comparison>& comparisons, Format format);

// "12 comparisons: 1 slower, 11 same".
std::string count_verdicts(const std::vector<Comparison>& comparisons);

}  // namespace ksweep
