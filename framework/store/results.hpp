// Reading stored trials back.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/measurement.hpp"
#include "core/statistics.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

// The columns of `results` that reports need. NULL reads as zero or as empty text.
struct Result {
  std::string trial_id;
  std::string campaign_id;
  std::string kernel;
  std::string variant;
  std::string question_id;
  std::string question_json;
  std::string params_json;
  std::string device;
  std::string device_name;
  Shape block;
  std::string grid_asked;
  unsigned threads = 0;
  Outcome outcome;
  std::string timer;
  std::size_t samples = 0;
  std::size_t throttled_samples = 0;
  Summary run;
  Summary total;  // the ranked time: the run and its share of the preparation
  std::optional<Preparation> preparation;  // none in rows from before preparations were charged
  std::size_t reuse = 1;
  double transfer_ms = 0;
  double cost = 0;
  bool is_disturbed = false;
  double precision = 0;  // that sampling aimed for; 0 if the number of samples was fixed
  double throughput = 0;
  std::string throughput_unit;
  std::string series_id;
  std::string started_at;
  std::string block_asked;
  unsigned ranks = 1;
  std::string cache;
  std::string host;
  std::string device_uuid;
  std::string driver;
  std::string toolkit;
  std::string plugin_hash;
  std::string git_commit;
  bool is_uncommitted = false;
  std::string tags_json;
  std::string seed;
  std::string ceiling;
  double ceiling_share = 0;
  double energy_j = 0;
  std::string code_hash;
  std::string notes_json;
  std::string outputs_json;
  unsigned registers = 0;
  unsigned shared_bytes = 0;
  double occupancy = 0;
};

// A query of `results` that ends in WHERE and `clauses`, and the rows that it has left.
Statement prepare_results(const Connection& database, const std::string& clauses);
std::vector<Result> read_results(Statement& row);

// The rows of `results` for which the SQL `condition` holds, oldest first.
std::vector<Result> read_results(const Connection& database, const std::string& condition,
                                 const Row& values);
// Without the superseded ones.
std::vector<Result> campaign_results(const Connection& database, const std::string& campaign_id);

// Each kernel with each of its parameters that has named a file, unless under an alias.
std::set<std::pair<std::string, std::string>> path_params(const Connection& database);

}  // namespace ksweep
