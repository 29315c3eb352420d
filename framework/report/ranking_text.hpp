// The table that closes a campaign.
#pragma once

#include <cstdio>
#include <vector>

#include "report/ranking.hpp"

namespace ksweep {

// Shows each ranking's first `top` timed trials, and as many untimed ones; all if `top` is 0.
void print_rankings(std::FILE* out, const std::vector<Ranking>& rankings, std::size_t top);

// "12 trials: 10 ok, 2 wrong".
std::string count_statuses(const std::vector<Ranking>& rankings);

// Each is empty if the trial has none: "12", "3.000 ms / 100" for a reuse of 100, and "93% memory".
std::string cost_text(const Result& result);
std::string preparation_text(const Result& result);
std::string ceiling_text(const Result& result);

}  // namespace ksweep
