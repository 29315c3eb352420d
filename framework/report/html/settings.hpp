// One variant's trials under different settings, as block shapes and parameters both are drawn.
#pragma once

#include <string>
#include <vector>

#include "report/html/study.hpp"

namespace ksweep::html {

std::string why_no_winner(const Result& best);

// In these, the first entry is the best.
double slowest_over_best(const std::vector<Entry>& entries);
// "Fastest: block 32x8 at 1.000 ms; the slowest takes 2.00× as long".
std::string verdict_on_settings(const std::vector<Entry>& entries, const std::string& best_name,
                                double precision);

// Without its coordinates. Its detail is the occupancy.
HeatCell heat_cell_of(const Entry& entry, bool is_first);
// What the signs in the cells of failed and skipped trials mean.
std::string heat_signs_of(const std::vector<Entry>& entries);

}  // namespace ksweep::html
