// Bron and Kerbosch's search with Tomita's pivot, on one bit matrix for each root, as in Eppstein,
// Löffler and Strash (2010). A team's lanes share the choice of the pivot; on the CPU the team is
// one thread. What is counted is up to a Goal:
//
//   static constexpr bool maximal;  // whether non-candidates adjacent to the clique matter
//   bool settle(team, node, survey);  // counts the node's whole subtree if it can, and says so
//
// A Finisher takes over the narrow subtrees, in which it is faster:
//
//   bool finishes(goal, open_node);  // searches the whole subtree if it can, and says so
//   bool is_brief(candidate_count);  // whether that takes less time than handing it on
#pragma once

#include <type_traits>

#include "ksweep/graph/pivot/round.hpp"

namespace ksweep::graph::pivot {

template <class AnyTeam, class Goal, class Finisher>
class Search {
 public:
  KSWEEP_HOST_DEVICE Search(const AnyTeam& team, Goal& goal, const Neighbourhoods& neighbourhoods,
                            const Round& round, Stack stack, Finisher finisher = {})
      : team_(team),
        goal_(goal),
        neighbourhoods_(neighbourhoods),
        round_(round),
        stack_(stack),
        finisher_(finisher) {}

  KSWEEP_HOST_DEVICE void run_task(std::uint64_t index) {
    const bool is_root = round_.tasks == nullptr;
    root_ = is_root ? static_cast<Vertex>(index) : round_.tasks[index].root;
    matrix_ = neighbourhoods_.matrix(root_);
    steps_ = 0;
    team_.sync();
    Node node = is_root ? start_at_root() : resume(round_.tasks[index]);
    team_.sync();
    kept_ = 0;
    const Vertex open_candidates = is_root ? open(node, 0) : count_candidates(0);
    if (open_candidates == 0) return;
    if (!std::is_same_v<AnyTeam, Solo> && finishes(node, 0, open_candidates)) return;
    explore(node);
  }

 private:
  // Handing on costs as much as several nodes, so a task first takes some steps, and keeps the
  // subtrees that are sure to be small.
  static constexpr unsigned patience = 16;
  static constexpr Vertex fewest_candidates_to_hand_on = 8;

  KSWEEP_HOST_DEVICE unsigned words() const { return matrix_.stride; }
  KSWEEP_HOST_DEVICE Word* candidates(unsigned level) const {
    return stack_.sets + std::size_t{level} * 2 * words();
  }
  KSWEEP_HOST_DEVICE Word* members(unsigned level) const { return candidates(level) + words(); }

  KSWEEP_HOST_DEVICE Node start_at_root() const {
    const Vertex columns = neighbourhoods_.columns(root_);
    KSWEEP_NO_UNROLLING
    for (unsigned w = team_.lane(); w < words(); w += team_.size()) {
      candidates(0)[w] = w < columns / word_bits ? ~Word{0} : bit_of(columns) - 1;
      members(0)[w] = 0;
    }
    return {.rows = nullptr, .row_count = neighbourhoods_.rows(root_), .held = 1};
  }

  KSWEEP_HOST_DEVICE Node resume(const Task& task) const {
    KSWEEP_NO_UNROLLING
    for (unsigned w = team_.lane(); w < 2 * words(); w += team_.size()) {
      candidates(0)[w] = task.sets[w];
    }
    return task.node;
  }

  // One flat loop, so that the teams of a warp stay in step. Only nodes with branches left are on
  // the stack: a last child takes its parent's place.
  KSWEEP_HOST_DEVICE void explore(Node node) {
    for (unsigned level = 0;;) {
      const Vertex v = first_branch(node, level);
      const unsigned parent = level;
      team_.sync();
      if (--node.branches > 0) {
        if (team_.is_leader()) stack_.nodes[level] = node;
        ++level;
      }
      add_member(v, parent, level);
      node.pivots += v == node.pivot;
      node.held += v != node.pivot;
      team_.sync();

      const Vertex open_candidates = open(node, level);
      const bool is_brief = finisher_.is_brief(open_candidates);
      if (open_candidates == 0 || (!is_brief && hands_on_if_wanted(node, level, open_candidates)) ||
          finishes(node, level, open_candidates) ||
          (is_brief && hands_on_if_wanted(node, level, open_candidates))) {
        do {
          if (level == 0) return;
          node = stack_.nodes[--level];
        } while (reply_ == Reply::crowded && hand_on(node, level));
      }
    }
  }

  KSWEEP_HOST_DEVICE Vertex first_branch(const Node& node, unsigned level) const {
    const Word* pivot_row = matrix_.row(node.pivot);
    KSWEEP_NO_UNROLLING
    for (unsigned w = 0;; ++w) {
      const Word branches = candidates(level)[w] & ~pivot_row[w];
      if (branches != 0) return w * word_bits + lowest_bit(branches);
    }
  }

  KSWEEP_HOST_DEVICE void add_member(Vertex v, unsigned parent, unsigned child) const {
    KSWEEP_NO_UNROLLING
    for (unsigned w = team_.lane(); w < words(); w += team_.size()) {
      const Word bit = w == v / word_bits ? bit_of(v) : 0;
      const Word others = candidates(parent)[w] & ~bit;
      const Word adjacent = matrix_.row(v)[w];
      if constexpr (Goal::maximal) members(child)[w] = members(parent)[w] | bit;
      candidates(parent)[w] = others;
      candidates(child)[w] = others & adjacent;
    }
  }

  KSWEEP_HOST_DEVICE Vertex count_candidates(unsigned level) const {
    Vertex count = 0;
    KSWEEP_NO_UNROLLING
    for (unsigned w = 0; w < words(); ++w) count += count_bits(candidates(level)[w]);
    return count;
  }

  // Scores a row by its neighbours among the candidates, plus one; zero if it no longer matters.
  KSWEEP_HOST_DEVICE Vertex score_row(Vertex row, unsigned level, Survey& survey) const {
    const Word* adjacent = matrix_.row(row);
    const bool is_candidate = has_bit(candidates(level), words(), row);
    if (!Goal::maximal && !is_candidate) return 0;
    Vertex neighbours = 0;
    Word missed_members = 0;
    KSWEEP_NO_UNROLLING
    for (unsigned w = 0; w < words(); ++w) {
      neighbours += count_bits(adjacent[w] & candidates(level)[w]);
      if constexpr (Goal::maximal) missed_members |= members(level)[w] & ~adjacent[w];
    }
    survey.is_clique &= !is_candidate || neighbours + 1 == survey.candidates;
    survey.lane_arcs += is_candidate ? neighbours : 0;
    return missed_members == 0 ? neighbours + 1 : 0;
  }

  // Narrows the rows that `node` has from its parent, and chooses its pivot. Returns the number of
  // its candidates, or zero if the goal has settled it.
  KSWEEP_HOST_DEVICE Vertex open(Node& node, unsigned level) {
    Survey survey{.candidates = count_candidates(level)};

    Vertex best_score = 0;
    Vertex best_row = 0;
    Vertex kept = 0;
    KSWEEP_NO_UNROLLING
    for (Vertex first = 0; first < node.row_count; first += team_.size()) {
      const Vertex i = first + team_.lane();
      const Vertex row = i < node.row_count ? node.row(i) : 0;
      const Vertex score = i < node.row_count ? score_row(row, level, survey) : 0;
      best_row = score > best_score ? row : best_row;
      best_score = score > best_score ? score : best_score;
      // A row with no neighbour among the candidates matters to no child.
      const unsigned keepers = team_.ballot(score > 1);
      const Vertex place = node.rows_in_use + kept + team_.rank(keepers);
      if ((score > 1 || team_.size() == 1) && place < Stack::row_capacity) stack_.rows[place] = row;
      kept += count_bits(keepers);
    }

    const Vertex top_score = team_.largest(best_score);
    survey.is_dominated = top_score > survey.candidates;
    survey.is_clique = !team_.any(!survey.is_clique);
    if (goal_.settle(team_, node, survey)) return 0;

    node.pivot = ~team_.largest(best_score == top_score ? ~best_row : 0);
    kept_ = kept;
    node.branches = survey.candidates - (top_score - 1);
    // The parent's rows serve if they are nearly as few. Long lists must leave room for short ones.
    if (kept <= node.row_count - node.row_count / 4 &&
        kept <= (Stack::row_capacity - node.rows_in_use) / 2) {
      node.rows = stack_.rows + node.rows_in_use;
      node.row_count = kept;
      node.rows_in_use += kept;
    }
    return survey.candidates;
  }

  KSWEEP_HOST_DEVICE bool finishes(const Node& node, unsigned level, Vertex candidate_count) {
    const OpenNode open{matrix_, node, candidates(level), members(level), candidate_count, kept_};
    if (!finisher_.finishes(goal_, open)) return false;
    steps_ += patience;
    return true;
  }

  KSWEEP_HOST_DEVICE bool hands_on_if_wanted(const Node& node, unsigned level,
                                             Vertex candidate_count) {
    if (reply_ == Reply::refused || ++steps_ < patience ||
        candidate_count < fewest_candidates_to_hand_on) {
      return false;
    }
    is_wanted_ = is_wanted_ || team_.any(team_.is_leader() && round_.has_idle_team());
    if (!is_wanted_) {
      steps_ = 0;
      return false;
    }
    return hand_on(node, level);
  }

  KSWEEP_HOST_DEVICE bool hand_on(const Node& node, unsigned level) {
    team_.sync();
    reply_ = round_.hand_on(team_, {node, root_, candidates(level)}, 2 * words());
    return reply_ != Reply::refused;
  }

  AnyTeam team_;
  Goal& goal_;
  const Neighbourhoods& neighbourhoods_;
  const Round& round_;
  Stack stack_;
  Finisher finisher_;
  Vertex root_ = 0;
  Vertex kept_ = 0;  // rows, by the latest node that this task has opened
  BitMatrix matrix_;
  unsigned steps_ = 0;
  bool is_wanted_ = false;      // some team is idle
  Reply reply_ = Reply::taken;  // the latest
};

}  // namespace ksweep::graph::pivot
