// What a ranking says of its trials, in words that every form of it shares.
#pragma once

#include <string>
#include <vector>

#include "report/ranking.hpp"

namespace ksweep {

// Each is empty if the trial has none: "12", "3.000 ms / 100" for a reuse of 100, "93% memory",
// and "75%".
std::string cost_text(const Result& result);
std::string preparation_text(const Result& result);
std::string ceiling_text(const Result& result);
std::string occupancy_text(const Result& result);

// The outputs of the best trial, verified if any is: "count=5475". Empty if it has none.
std::string answer_text(const Ranking& ranking);
// "openmp on cpu, 16 threads". Empty if the ranking has no baseline.
std::string baseline_text(const Ranking& ranking);

struct RankingTable {
  TextList headings;
  TextList numeric;  // those of the headings that are aligned right
  std::vector<TextList> rows;
  std::size_t hidden = 0;  // trials past `top`
  TextList remarks;        // sentences that explain it
};

// Throws UsageError if a ranking has no such column.
void require_columns(const TextList& columns);

// Its first `top` timed trials, and as many skipped and failed ones; all if `top` is 0. It has the
// `columns` that are not empty, or all such if none is named.
RankingTable tabulate(const Ranking& ranking, std::size_t top, const TextList& columns);

}  // namespace ksweep
