#include "ksweep/graph/reference.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <future>
#include <iostream>
#include <numeric>
#include <utility>
#include "support/disk_cache.hpp"

namespace ksweep::graph {
namespace {

namespace fs = std::filesystem;
using Counts = std::vector<std::uint64_t>;

struct Reference {
  Counts counts;
  fs::path read_from;  // empty if it was computed now
};

// A reference can take far longer than its trial, so the user is told what the wait is for.
Counts compute_with_notice(const std::string& question, const std::function<Counts()>& compute) {
  std::future<void> notice;  // first, so that it waits only once `finished` has let it go
  std::promise<void> finished;
  notice = std::async(std::launch::async, [&question, finish = finished.get_future()] {
    if (finish.wait_for(std::chrono::seconds(20)) != std::future_status::timeout) return;
    std::cerr << "still counting " + question + " on the CPU to check the answer; if you know " +
                     "the count, `expect = { count = N }` in the sweep skips this\n";
  });
  return compute();
}

Reference find_reference(const Graph& graph, const std::string& question, size_t size,
                         const std::function<Counts()>& compute) {
  const DiskCache cache("references", "KSWEEP_REFERENCE_CACHE");
  if (!cache.is_on()) return {compute_with_notice(question, compute), {}};
  const std::string key =
      cache.key_of("", {bytes_of(graph.offset_array()), bytes_of(graph.neighbour_array())}) + "." +
      question;
  Counts counts(size);
  const size_t length = size * sizeof(std::uint64_t);
  if (const auto entry = cache.load(key, 1); entry && entry->parts[0].size() == length) {
    std::memcpy(counts.data(), entry->parts[0].data(), length);
    return {std::move(counts), cache.path_of(key)};
  }
  counts = compute_with_notice(question, compute);
  // A cache that cannot be written costs only time, so a failure passes in silence.
  cache.store(key, {bytes_of<std::uint64_t>(counts)});
  return {std::move(counts), {}};
}

}  // namespace

void check_counts(Check& check, const Graph& graph, const std::string& question,
                  const std::vector<NamedCount>& answers, const std::function<Counts()>& compute) {
  for (const auto& [name, value] : answers) check.output(name, value);
  if (check.is_expected(answers.front().name)) return;

  const Reference& reference = check.reference([&] {
    // Fresh input is small, and would only fill the cache.
    return check.is_fresh() ? Reference{compute(), {}}
                            : find_reference(graph, question, answers.size(), compute);
  });
  const bool is_cached = !reference.read_from.empty();
  for (size_t i = 0; i < answers.size(); ++i) {
    if (answers[i].value == reference.counts[i]) continue;
    wrong(answers[i].name, " is ", answers[i].value, " instead of ", reference.counts[i],
          is_cached ? ", which was read from " + reference.read_from.string() : "");
  }
  check.passed(is_cached ? "cached reference" : "reference");
}

Graph heavier_neighbours(const Graph& graph) {
  const Vertex count = graph.vertex_count();
  Array<Vertex> degrees(count);  // half the size of the offsets, for the cache's sake
  for (Vertex v = 0; v < count; ++v) degrees[v] = graph.degree(v);
  const auto heavier_than = [&](Vertex v) {
    return [&, own = EdgeIndex{degrees[v]} << 32 | v](Vertex other) {
      return (EdgeIndex{degrees[other]} << 32 | other) > own;
    };
  };
  Array<EdgeIndex> offsets(count + size_t{1}, 0);
#pragma omp parallel for schedule(dynamic, 1024)
  for (Vertex v = 0; v < count; ++v)
    offsets[v + 1] = std::ranges::count_if(graph.neighbours(v), heavier_than(v));
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  Array<Vertex> kept(offsets.back());
#pragma omp parallel for schedule(dynamic, 1024)
  for (Vertex v = 0; v < count; ++v)
    std::ranges::copy_if(graph.neighbours(v), kept.data() + offsets[v], heavier_than(v));
  return {std::move(offsets), std::move(kept), {}, true};
}

}  // namespace ksweep::graph
