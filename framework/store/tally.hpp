// How far a campaign has come in one database. Superseded trials do not count.
#pragma once

#include "core/value.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

struct Tally {
  std::size_t trials = 0;
  std::size_t failed = 0;
};

Tally tally(const Connection& database, const std::string& campaign_id);

// What it lacks, in words: "3 of 12 planned trials are missing". Empty if it is whole.
std::string gaps_in(const Connection& database, const std::string& campaign_id);

// The campaigns whose shards divided the matrix in different ways.
TextList missplit_campaigns(const Connection& database);

// The models that the trials ran on, of CPUs and GPUs alike.
TextList device_models(const Connection& database, const std::string& campaign_id);
// Those of them that share a label such as "cuda:0" with another.
TextList mixed_models(const Connection& database, const std::string& campaign_id);

// Supersedes the failed trials, so that resuming runs them again.
void retire_failures(const Connection& database, const std::string& campaign_id);

// Reads the whole file. Throws if it is damaged.
void require_intact(const Connection& database);

}  // namespace ksweep
