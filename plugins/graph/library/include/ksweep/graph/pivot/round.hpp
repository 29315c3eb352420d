// Load balancing for a search whose subtrees differ in size a millionfold. The first round's tasks
// are the roots. Once a team finds no task left, the others stop descending and hand their open
// subtrees on, as the next round's tasks. Busy teams feed idle ones as in Almasri and others
// (github.com/yen-hsiang-chang/mce-gpu), but no team ever waits for another.
#pragma once

#include <cstdint>

#include "ksweep/graph/pivot/node.hpp"
#include "ksweep/graph/solo.hpp"

namespace ksweep::graph::pivot {

struct Task {
  Node node;
  Vertex root;
  const Word* sets;
};

// What the next round's queue says to a subtree.
enum class Reply {
  taken,
  crowded,  // taken, but the queue is half full: hand on whole nodes now, not their children
  refused,  // it is full, and the team must search the subtree after all
};

struct Queue {
  static constexpr std::uint64_t words_per_task = 32;  // on average, for its sets and rows

  Task* tasks = nullptr;
  Word* words = nullptr;
  std::uint64_t capacity = 0;
};

// The memory of two queues: one is filled while the other is emptied.
struct Queues {
  Task* tasks = nullptr;
  Word* words = nullptr;
  std::uint64_t capacity = 0;  // of each

  std::uint64_t task_count() const { return 2 * capacity; }
  std::uint64_t word_count() const { return task_count() * Queue::words_per_task; }
  Queue operator[](int turn) const {
    return {tasks + turn * capacity, words + turn * capacity * Queue::words_per_task, capacity};
  }
};

// Zero when a round starts. Each has a cache line, since every team hammers it.
struct Counters {
  alignas(128) std::uint64_t claimed = 0;
  alignas(128) std::uint64_t tasks = 0;
  alignas(128) std::uint64_t words = 0;
};

struct Round {
  const Task* tasks = nullptr;  // null in the first round
  std::uint64_t task_count = 0;
  std::uint64_t team_count = 0;  // each starts with the task of its own number, then claims more
  Counters* counters = nullptr;
  Queue next;

  KSWEEP_HOST_DEVICE bool has_idle_team() const {
    return team_count + atomic_read(&counters->claimed) > task_count;
  }

  // Copies a node, with its `set_words` words of sets and its rows, to the next round.
  template <class AnyTeam>
  KSWEEP_HOST_DEVICE Reply hand_on(const AnyTeam& team, Task task, unsigned set_words) const {
    const Vertex row_count = task.node.rows != nullptr ? task.node.row_count : 0;
    const std::uint64_t size = set_words + (row_count + 1) / 2;
    const std::uint64_t start = reserve(team, &counters->words, size);
    const std::uint64_t word_capacity = next.capacity * Queue::words_per_task;
    if (start + size > word_capacity) return Reply::refused;
    const std::uint64_t slot = reserve(team, &counters->tasks, 1);
    if (slot >= next.capacity) return Reply::refused;

    Word* sets = next.words + start;
    auto* rows = reinterpret_cast<Vertex*>(sets + set_words);
    for (unsigned i = team.lane(); i < set_words; i += team.size()) sets[i] = task.sets[i];
    for (Vertex i = team.lane(); i < row_count; i += team.size()) rows[i] = task.node.rows[i];
    task.sets = sets;
    if (task.node.rows != nullptr) task.node.rows = rows;
    task.node.rows_in_use = 0;
    if (team.is_leader()) next.tasks[slot] = task;
    return slot > next.capacity / 2 || start > word_capacity / 2 ? Reply::crowded : Reply::taken;
  }

 private:
  template <class AnyTeam>
  KSWEEP_HOST_DEVICE static std::uint64_t reserve(const AnyTeam& team, std::uint64_t* counter,
                                                  std::uint64_t amount) {
    return team.broadcast(team.is_leader() ? atomic_add(counter, amount) : 0);
  }
};

// Calls play(round), which returns the round's `counters->tasks`, until no task is left.
template <class Play>
void play_rounds(Round round, const Queues& queues, Play play) {
  for (int turn = 0; round.task_count > 0; turn ^= 1) {
    round.next = queues[turn];
    const std::uint64_t offered = play(round);
    round.tasks = round.next.tasks;
    round.task_count = offered < round.next.capacity ? offered : round.next.capacity;
  }
}

}  // namespace ksweep::graph::pivot
