// The answers of `components`, against figures found some other way. An `ok` trial has also had
// every label checked by the plugin, and the last test shows that this can fail.
#include "inputs.hpp"

namespace ksweep::test {
namespace {

// As "COUNT LARGEST". The ends of an edge take the lesser label, until nothing changes.
std::string serial_figures(const EdgeList& graph) {
  std::vector<unsigned> labels(graph.vertex_count);
  std::iota(labels.begin(), labels.end(), 0U);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto& [a, b] : graph.edges) {
      changed = changed || labels[a] != labels[b];
      labels[a] = labels[b] = std::min(labels[a], labels[b]);
    }
  }
  std::map<unsigned, unsigned> sizes;
  unsigned largest = 0;
  for (const unsigned label : labels) largest = std::max(largest, ++sizes[label]);
  return std::to_string(sizes.size()) + ' ' + std::to_string(largest);
}

void check_figures(const Record& known, const std::string& device, const std::string& settings) {
  for (const Record& trial :
       run_politely({{"components", device, paths_of(known), "", settings}})) {
    INFO(trial.at("label"));
    CHECK(trial.at("count") + ' ' + trial.at("largest") == known.at(trial.at("graph")));
  }
}

void random_graphs(const std::string& device) {
  const Scratch folder;
  Record known;
  for (const auto& [path, graph] : write_test_graphs(folder)) known[path] = serial_figures(graph);
  check_figures(known, device, many_shapes(device));
}
TEST_ON_CPU_AND_GPU("components agree with label propagation", random_graphs);

void real_graphs(const std::string& device) {
  Record known;
  for (const auto& [path, row] : sample_graphs("largest_component")) {
    known[path] = row.at("components") + ' ' + row.at("largest_component");
  }
  SKIP_UNLESS(!known.empty(), "KSWEEP_TEST_GRAPHS is not set");
  check_figures(known, device, "");
}
TEST_ON_CPU_AND_GPU("components of the sample graphs are the known ones", real_graphs);

void deep_graphs(const std::string& device) {
  const Scratch folder;
  // Two hubs, and a bridge that is neither first nor last in their lists, so that no sample has it.
  EdgeList bridged{100000, {{50000, 50001}}};
  for (unsigned v = 0; v < bridged.vertex_count; ++v) bridged.edges.emplace_back(v, 50000 + v % 2);
  check_figures({{"grid:1x1000000", "1 1000000"},
                 {"grid:400x500", "1 200000"},
                 {write_matrix(folder, "stars", bridged), "1 100000"}},
                device, "");
}
TEST_ON_CPU_AND_GPU("components of a long path, a grid and two stars", deep_graphs);

TEST_CASE("components and pagerank refuse a graph with no vertices") {
  const Session session;
  for (const char* kernel : {"components", "pagerank"}) {
    const Finished finished =
        session.run(experiment_of({{kernel, "cpu", {write_matrix(session, "empty", {})}}}));
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains("the header declares no vertices"));
  }
}

TEST_CASE("the check of components notices a split, a merger and an unwritten label") {
  const Session session;
  const auto graph = write_matrix(session, "pairs", {7, {{0, 1}, {2, 3}, {4, 5}}});
  Record verdicts =
      run_faulty(session, {"components",
                           "cpu",
                           {graph},
                           "",
                           "variants = ['right', 'split', 'merged', 'swapped', 'unwritten']"});
  CHECK_THAT(verdicts["right"], contains("ok: "));
  CHECK(verdicts["split"] == "wrong: a path joins 3 and 4, but they have the labels 1 and 6");
  CHECK(verdicts["merged"] == "wrong: no path joins 1 and 5, but both have the label 0");
  CHECK_THAT(verdicts["swapped"], contains("wrong: a path joins 1 and 2"));
  CHECK_THAT(verdicts["unwritten"], contains("wrong: vertex 7 has the label"));
}

}  // namespace
}  // namespace ksweep::test
