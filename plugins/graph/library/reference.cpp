#include "ksweep/graph/reference.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <ksweep/sdk/environment.hpp>
#include <utility>

namespace ksweep::graph {
namespace {

namespace fs = std::filesystem;
using Counts = std::vector<std::uint64_t>;

struct Reference {
  Counts counts;
  fs::path read_from;  // empty if it was computed now
};

fs::path cache_file(const Graph& graph, const std::string& question) {
  const fs::path folder = cache_folder("references", "KSWEEP_REFERENCE_CACHE");
  if (folder.empty()) return {};
  const auto hash = [](auto array) { return XXH3_64bits(array.data(), array.size_bytes()); };
  return folder / fmt::format("{:016x}{:016x}.{}", hash(graph.offset_array()),
                              hash(graph.neighbour_array()), question);
}

std::uint64_t checksum(const Counts& counts) {
  return XXH3_64bits(counts.data(), counts.size() * sizeof(std::uint64_t));
}

// Empty if the file is missing or damaged.
Counts read_counts(const fs::path& path, size_t size) {
  std::ifstream file(path);
  Counts counts(size);
  for (std::uint64_t& count : counts) file >> count;
  std::uint64_t stored_checksum = 0;
  return file >> stored_checksum && stored_checksum == checksum(counts) ? counts : Counts{};
}

// A cache that cannot be written costs only time, so failures pass in silence.
void write_counts(const fs::path& path, const Counts& counts) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream file(path);
  for (const std::uint64_t count : counts) file << count << '\n';
  file << checksum(counts) << '\n';
}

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
  const fs::path path = cache_file(graph, question);
  if (Counts cached = read_counts(path, size); !cached.empty()) return {std::move(cached), path};
  Counts counts = compute_with_notice(question, compute);
  if (!path.empty()) write_counts(path, counts);
  return {std::move(counts), {}};
}

}  // namespace

void check_counts(Check& check, const Graph& graph, const std::string& question,
                  const std::vector<NamedCount>& answers, const std::function<Counts()>& compute) {
  for (const auto& [name, value] : answers) check.output(name, value);
  if (check.is_expected(answers.front().name)) return;

  const Reference& reference =
      check.reference([&] { return find_reference(graph, question, answers.size(), compute); });
  const bool is_cached = !reference.read_from.empty();
  for (size_t i = 0; i < answers.size(); ++i) {
    if (answers[i].value == reference.counts[i]) continue;
    wrong(answers[i].name, " is ", answers[i].value, " instead of ", reference.counts[i],
          is_cached ? ", which was read from " + reference.read_from.string() : "");
  }
  check.passed(is_cached ? "cached reference" : "reference");
}

Graph heavier_neighbours(const Graph& graph) {
  Array<EdgeIndex> offsets = {0};
  Array<Vertex> kept;
  offsets.reserve(graph.vertex_count() + size_t{1});
  kept.reserve(graph.edge_count());
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    for (const Vertex other : graph.neighbours(v)) {
      if (std::pair(graph.degree(other), other) > std::pair(graph.degree(v), v)) {
        kept.push_back(other);
      }
    }
    offsets.push_back(kept.size());
  }
  return {std::move(offsets), std::move(kept), {}, true};
}

}  // namespace ksweep::graph
