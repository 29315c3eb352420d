// Invented campaigns, stored as real ones are. They stand in for a GPU, and for months of runs.
#pragma once

#include <string>
#include <vector>

#include "core/records.hpp"

namespace ksweep::test {

struct InventedTrial {
  std::string kernel = "blur";
  std::string variant = "tiled";
  Values question{{"n", std::int64_t{4096}}};
  Shape block{256, 1, 1};
  unsigned threads = 0;  // if not 0, it is a CPU trial
  double ms = 1;         // its median, exactly
  Outcome outcome;
  bool is_throttled = false;
  Work work;
  std::vector<PhaseTime> phases;
  std::vector<Part> parts;
  double prepare_ms = 0;
  double transfer_ms = 0;
  double cost = 0;
  bool is_disturbed = false;
  Values tuned;
  Values outputs;
  unsigned samples = 21;
  unsigned registers = 0;
  double occupancy = 0;
};

// Returns the campaign's id. Giving the same `day` again adds to that day's campaign.
std::string store_campaign(const std::string& database, const std::vector<InventedTrial>& trials,
                           int day = 1, const std::string& name = "invented");

std::vector<InventedTrial> five_trials();
// With preparations, transfers, costs and a disturbed trial.
std::vector<InventedTrial> charged_trials();
// A variant over two numbers, a word and a flag. `tile` decides most of its time, and `pad` none.
std::vector<InventedTrial> tuned_trials();
// Every kind of chart and every status, with times from microseconds to seconds.
std::vector<InventedTrial> five_thousand_trials();
// With `text` in every place where a user's words go.
std::vector<InventedTrial> trials_named(const std::string& text);
// Markup, control characters, broken UTF-8, other scripts, and great length.
std::vector<std::string> awkward_names();

}  // namespace ksweep::test
