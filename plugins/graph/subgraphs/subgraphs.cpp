// The kernel and its check.
#include "subgraphs.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/graph/reference.hpp>
#include <ksweep/plugin.hpp>

#include "reference.hpp"
#include "threads.hpp"

namespace ksweep::graph::subgraphs {
namespace {

constexpr double most_matches = 1e7;

// For the cache of references.
std::string question_of(const Pattern& pattern, bool is_induced) {
  std::string name = is_induced ? "induced-subgraphs" : "subgraphs";
  const Pattern canonical = pattern.canonical();
  for (unsigned v = 0; v < pattern.size; ++v) {
    name.append("-").append(std::to_string(canonical.neighbours[v]));
  }
  return name;
}

// What tells one subgraph from another: its vertices in rising order, and the edges among them.
using Subgraph = std::pair<std::array<Vertex, most_vertices>, std::uint64_t>;

Subgraph subgraph_of(const Pattern& pattern, std::span<const Vertex> match) {
  Subgraph subgraph{};
  Order places{};
  for (unsigned v = 0; v < pattern.size; ++v) {
    places[v] = std::ranges::count_if(match, [&](Vertex other) { return other < match[v]; });
    subgraph.first[places[v]] = match[v];
  }
  for (unsigned a = 0; a < pattern.size; ++a) {
    for (unsigned b = 0; b < pattern.size; ++b) {
      subgraph.second |= std::uint64_t{pattern.has_edge(a, b)} << (8 * places[a] + places[b]);
    }
  }
  return subgraph;
}

void check_match(const Problem& problem, std::span<const Vertex> match, bool is_induced) {
  for (unsigned a = 0; a < match.size(); ++a) {
    if (match[a] >= problem.graph.vertex_count()) wrong("a match holds no vertex but ", match[a]);
    for (unsigned b = 0; b < a; ++b) {
      if (match[a] == match[b]) wrong("a match holds ", problem.names.name(match[a]), " twice");
      const bool is_edge = std::ranges::binary_search(problem.graph.neighbours(match[a]), match[b]);
      if (problem.sought.pattern.has_edge(a, b) == is_edge || (is_edge && !is_induced)) continue;
      wrong(is_edge ? "an induced match has the extra edge between "
                    : "a match lacks the edge between ",
            problem.names.name(match[b]), " and ", problem.names.name(match[a]));
    }
  }
}

void check_each(const Problem& problem, std::span<const Vertex> matches, bool is_induced) {
  const Pattern& pattern = problem.sought.pattern;
  std::vector<Subgraph> subgraphs;
  for (std::size_t first = 0; first < matches.size(); first += pattern.size) {
    check_match(problem, matches.subspan(first, pattern.size), is_induced);
    subgraphs.push_back(subgraph_of(pattern, matches.subspan(first, pattern.size)));
  }
  std::ranges::sort(subgraphs);
  if (std::ranges::adjacent_find(subgraphs) != subgraphs.end()) {
    wrong("two matches are the same subgraph");
  }
}

// Up to `most` matches, each of them checked.
Array<Vertex> find_matches(const Problem& problem, std::uint64_t most, bool is_induced) {
  const Pattern& pattern = problem.sought.pattern;
  require_host_memory(static_cast<double>(most) *
                      (3 * sizeof(Vertex) * pattern.size + sizeof(Subgraph)));
  const RankedGraph ranked(problem.graph);
  const Hubs hubs(ranked.lists());
  Array<Vertex> matches(most * pattern.size);
  ThreadedSearch search(likely_plans(pattern, is_induced, Goal::list).front(), ranked.lists(),
                        hubs);
  matches.resize(search.find(matches) * pattern.size);
  check_each(problem, matches, is_induced);
  return matches;
}

// For saving: a run that counts lists nothing.
Array<Vertex> list_matches(const Problem& problem, std::uint64_t count, bool is_induced) {
  if (count == 0) return {};
  Array<Vertex> matches = find_matches(problem, count, is_induced);
  const std::size_t found = matches.size() / problem.sought.pattern.size;
  if (found != count) fail("the graph has ", count - found, " matches fewer than were counted");
  return matches;
}

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("subgraphs", "the copies of a small pattern in a graph");
  kernel.path("pattern",
              {.help = "a name such as cycle4, diamond or house, edges as \"0-1 1-2 2-0 2-3\", or "
                       "a graph file; connected, with up to 7 vertices",
               .choices = {"*"}},
              "cycle4");
  kernel.param(
      "induced", false,
      {.help = "a copy's vertices have no edges but the pattern's", .scope = Scope::answer});
  kernel.param("find", 0,
               {.help = "find up to this many matches, instead of counting them all",
                .min = 1,
                .max = most_matches,
                .optional = true});
  kernel.outputs({"count", "found", "match"});
#ifdef KSWEEP_CUDA
  add_planned(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

Problem::Problem(Setup& setup)
    : GraphProblem(setup),
      sought(read_pattern(setup.text("pattern"))),
      wanted(setup.has("find") ? setup.size("find") : 0),
      count(setup.output<std::uint64_t>(1)),
      matches(setup.output<Vertex>(wanted * sought.pattern.size)) {}

void Problem::check_params(const Context& context) {
  read_pattern(context.text("pattern"));
  GraphProblem::check_params(context);
}

void Problem::check(Check& check) const {
  if (wanted != 0) return check_matches(check);
  if (count.host[0] == too_many) {
    fail("the graph has more than ", too_many - 1, " copies of the pattern, the largest count ",
         "that can be stored; choose another pattern, or set find = N for some of them");
  }
  const bool is_induced = check.flag("induced");
  check_counts(check, graph, question_of(sought.pattern, is_induced), {{"count", count.host[0]}},
               [&] { return std::vector{reference_count(graph, sought.pattern, is_induced)}; });
}

void Problem::check_matches(Check& check) const {
  const Pattern& pattern = sought.pattern;
  const bool is_induced = check.flag("induced");
  const std::uint64_t found = count.host[0];
  if (found > wanted) wrong(found, " matches were found, but only ", wanted, " were asked for");
  check_each(*this, matches.host.first(found * pattern.size), is_induced);

  std::string first;
  for (unsigned v = 0; v < pattern.size && found != 0; ++v) {
    first.append(v == 0 ? "" : " ").append(names.name(matches.host[v]));
  }
  check.output("match", first);
  if (found < wanted) {
    // Then these must be all that there are. One more disproves that, even where counting them all
    // is out of reach.
    if (!check.is_expected("found") &&
        find_matches(*this, found + 1, is_induced).size() > found * pattern.size) {
      wrong("found is ", found, " instead of ", found + 1, " or more");
    }
    check_counts(check, graph, question_of(pattern, is_induced), {{"found", found}},
                 [&] { return std::vector{reference_count(graph, pattern, is_induced)}; });
  } else {
    check.output("found", found);
    check.passed("each match");
  }
}

void Problem::save(const Save& save) const {
  const unsigned size = sought.pattern.size;
  AnswerTable(save, {wanted == 0 ? "count" : "found"}).row(count.host[0]);
  const Array<Vertex> listed =
      wanted == 0
          ? list_matches(*this, count_to_list(save, count.host[0], "matches"), save.flag("induced"))
          : Array<Vertex>(matches.host.begin(), matches.host.begin() + count.host[0] * size);
  AnswerTable table(save, sought.labels, "matches.csv");
  std::vector<std::string> row(size);
  for (std::size_t first = 0; first < listed.size(); first += size) {
    for (unsigned v = 0; v < size; ++v) row[v] = names.name(listed[first + v]);
    table.row(row);
  }
}

}  // namespace ksweep::graph::subgraphs

KSWEEP_PLUGIN(ksweep::graph::subgraphs::describe());
