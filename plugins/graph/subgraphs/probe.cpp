#include "probe.hpp"

#include <algorithm>
#include <limits>

#include "random_path.hpp"
#include "threads.hpp"

namespace ksweep::graph::subgraphs {

// Costs are in tests of a bit.
class Probe {
 public:
  Probe(const Plan& plan, const SearchGraph& graph)
      : plan_(plan), graph_(graph), searcher_(plan, graph) {}

  double estimate() {
    constexpr unsigned samples = 1024;
    double sum = 0;
    for (unsigned sample = 0; sample < samples; ++sample) sum += follow({sample, samples});
    return sum / samples;
  }

  // By estimate() itself.
  double spent() const { return spent_; }

 private:
  static constexpr double match_cost = 60, set_cost = 70, cut_cost = 80;

  double follow(RandomPath path) {
    Search& search = searcher_.search;
    Choice choice = path.root(graph_);
    double paths[most_vertices] = {choice.weight};
    double cost = 0;
    for (unsigned level = 0;;) {
      if (choice.vertex >= search.ends_[level] || search.is_taken(choice.vertex, level))
        return cost;
      const bool goes_on = search.match<PortableSets>(level, choice.vertex);
      cost += paths[level] * cost_of_match(level, paths);
      if (!goes_on || ++level == plan_.listed) return cost;
      const Plan::Level& next = plan_.levels[level];
      const VertexList candidates =
          search.cut(search.sets_[next.candidates].list, next.bounds).below(search.ends_[level]);
      if (candidates.size == 0) return cost;
      choice = path.step(level, candidates);
      paths[level] = paths[level - 1] * choice.weight;
    }
  }

  double cost_of_match(unsigned level, const double* paths) {
    const Search& search = searcher_.search;
    const Plan::Level& here = plan_.levels[level];
    double cost = match_cost + (level + 1 == plan_.listed ? 4.0 * plan_.term_count : 0);
    for (unsigned s = here.first_set; s < here.end_set; ++s) {
      const Plan::Set& set = plan_.sets[s];
      const double reads = set_cost + (set.bounds == 0 ? 0 : 2 * cut_cost) + reads_for(set);
      spent_ += reads;
      cost += set.stable_level < 0 ? reads : 5 + reads * share_of_misses(set, paths);
      if (search.sets_[s].list.size < set.least_size) break;
    }
    spent_ += 2 * match_cost;
    return cost;
  }

  // As Search::narrow() goes about it.
  double reads_for(const Plan::Set& set) const {
    const Search& search = searcher_.search;
    const Vertex parent = search.cut(search.sets_[set.parent].list, set.bounds).size;
    if (set.filter < set.level || (!set.keeps && set.is_stored)) return parent;
    const Vertex filter = search.cut(search.sets_[set.filter].list, set.bounds).size;
    const bool has_row = search.match_at(set.filter) < graph_.hub_count;
    return std::min<double>(filter, parent * (has_row ? 1.0 : Search::search_cost));
  }

  // A size is remembered until the stable level's match changes. It is wanted again often if all
  // candidates come from one list until then.
  double share_of_misses(const Plan::Set& set, const double* paths) const {
    const Mask lists = plan_.levels[set.level].adjacent & all_below(set.stable_level + 1);
    const double possible =
        lists == 0 ? graph_.vertex_count : searcher_.search.sets_[first_of(lists)].list.size;
    const double misses = std::min(1.0, possible * paths[set.stable_level] / paths[set.level]);
    return lists == 0 ? std::max(misses, 0.3) : misses;
  }

  const Plan& plan_;
  const SearchGraph& graph_;
  Searcher searcher_;
  double spent_ = 0;
};

Plan cheapest_plan(const std::vector<Plan>& plans, const SearchGraph& graph, double runs) {
  if (plans.size() == 1 || graph.arc_count == 0) return plans.front();
  const Plan* best = &plans.front();
  double least = std::numeric_limits<double>::infinity();
  double spent = 0;
  for (const Plan& plan : plans) {
    if (spent > least * runs / 16) break;
    Probe probe(plan, graph);
    const double cost = probe.estimate();
    spent += probe.spent();
    if (cost < least) {
      least = cost;
      best = &plan;
    }
  }
  return *best;
}

}  // namespace ksweep::graph::subgraphs
