// Stored trials that are run again after a campaign, and what a later check changes in them.
#pragma once

#include <string>
#include "store/sqlite.hpp"

namespace ksweep {

struct Winner {
  std::string trial_id;
  std::string plugin_hash;
  std::string description;  // "saxpy tuned cuda:0 block 256"
};

// The campaign's rows of `best` on a GPU that lack this check.
std::vector<Winner> gpu_winners_without(const Connection& database, const std::string& campaign_id,
                                        const std::string& check);

struct AnsweringTrial {
  std::string trial_id;
  std::string resume_key;
  std::string question_id;
  std::string question_json;
  double cost = 0;
};

// The campaign's `ok` trials that are not superseded: the least cost first, and then the fastest.
std::vector<AnsweringTrial> answering_trials(const Connection& database,
                                             const std::string& campaign_id);

// Appends to its `checks`, unless it is there.
void add_check(const Connection& database, const std::string& trial_id, const std::string& check);

// An `ok` trial becomes `wrong` and loses its times; any other stays. Call it in a transaction.
void fail_trial(const Connection& database, const std::string& trial_id,
                const std::string& message);

}  // namespace ksweep
