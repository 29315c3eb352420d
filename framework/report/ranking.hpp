// Trials that answer the same question, the best first.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "store/results.hpp"

namespace ksweep {

struct Ranked {
  Result result;
  std::size_t place = 0;  // from 1; 0 unless the trial is ok and undisturbed
  double speedup = 0;     // over the baseline; 0 without one, or if its own time is no evidence
  double speedup_with_transfers = 0;  // 0 unless one of the two ran on the CPU and one on a GPU
  Values params;                      // those that set it apart from others of its variant
  std::string
      campaign;  // its name, if its variant also ran one of its kernel's problems in another
};

// Variant, device, the device's model and campaign: shards may give one label to different models.
using CompetitorId = std::tuple<std::string, std::string, std::string, std::string>;
CompetitorId competitor_id(const Ranked& trial);

// "items=4 unroll=true". A long value, such as a command line, is cut.
std::string params_text(const Values& params);

struct Ranking {
  std::string title;  // "pi n=1000 rule=left"
  std::string apart;  // "timer wall", for trials measured otherwise than most of their question's
  std::vector<Ranked> rows;             // timed trials by their cost and total, then the rest
  std::size_t leaders = 0;              // how many of the first places are tied within noise
  std::optional<std::size_t> baseline;  // among the rows
};

using CampaignNames = std::map<std::string, std::string>;  // by id

// Whether they have one cost, and their intervals overlap or their totals are within `precision`.
bool is_tied_with(const Result& trial, const Result& best, double precision);

std::vector<Ranking> rank(std::vector<Result> results, double precision,
                          const CampaignNames& names = {});

}  // namespace ksweep
