#include "plugins/graph/support/campaigns.hpp"

#include <fmt/core.h>

#include <map>

namespace ksweep::test {

std::string many_shapes(const std::string& device) {
  return device == "cpu" ? "threads = [1, 3]\n"
                         : "block = ['32x8', '16x16', '8x8x4', '7x3x2', '1', '33', '1024']\n";
}

std::string experiment_of(const std::vector<GraphSweep>& sweeps) {
  // With little reuse, small graphs would not reach what the variants prepare for large ones.
  std::string text = "name = 'graphs'\n[measure]\nsamples = 1\nwarmup = 0\nreuse = 1000000000\n";
  for (const GraphSweep& sweep : sweeps) {
    std::string graphs;
    for (const std::string& graph : sweep.graphs) graphs += fmt::format("'{}', ", graph);
    text += fmt::format("[[sweep]]\nkernel = '{}'\ndevices = '{}'\n{}\n", sweep.kernel,
                        sweep.device, sweep.settings);
    text += fmt::format("params = {{ graph = [{}]{}{} }}\n", graphs,
                        sweep.params.empty() ? "" : ", ", sweep.params);
  }
  return text;
}

std::vector<Record> run_verified(const Session& session, const std::vector<GraphSweep>& sweeps) {
  const Finished finished = session.run(experiment_of(sweeps));
  INFO(finished.out << finished.err);
  REQUIRE(finished.status == 0);

  const std::string latest =
      " WHERE campaign_id = (SELECT campaign_id FROM results ORDER BY started_at DESC LIMIT 1)";
  std::vector<Record> trials = session.query(
      "SELECT trial_id, status, verified_by, printf('%s %s %s block %dx%dx%d, %d threads', kernel, "
      "variant, params, block_x, block_y, block_z, threads) AS label FROM results" +
      latest);
  std::map<std::string, Record> values;
  for (const char* column : {"params", "outputs"}) {
    const std::string sql =
        fmt::format("SELECT trial_id, key, value FROM results, json_each({})", column);
    for (Record& row : session.query(sql)) values[row["trial_id"]][row["key"]] = row["value"];
  }
  REQUIRE(!trials.empty());
  for (Record& trial : trials) {
    INFO(trial["label"]);
    REQUIRE(trial["status"] == "ok");
    trial.merge(values[trial["trial_id"]]);
  }
  return trials;
}

}  // namespace ksweep::test
