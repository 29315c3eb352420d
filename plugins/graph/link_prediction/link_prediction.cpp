// The kernel and its check.
#include "link_prediction.hpp"

#include <algorithm>
#include <cmath>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <string>

namespace ksweep::graph::link_prediction {
namespace {

constexpr std::size_t default_top = 1000;
constexpr std::size_t links_scored_plainly = 1000;

// In the order of Measure.
std::vector<std::string> measure_names() {
  return {"jaccard",
          "overlap",
          "adamic_adar",
          "resource_allocation",
          "common_neighbors",
          "total_neighbors",
          "preferential_attachment"};
}

bool has_edge(const Graph& graph, const Link& link) {
  return std::ranges::binary_search(graph.neighbours(link.a), link.b);
}

std::string describe_link(const Problem& problem, const Link& link) {
  if (std::max(link.a, link.b) >= problem.graph.vertex_count()) return "no pair of vertices";
  return ksweep::detail::concatenate(problem.names.name(link.a), " and ",
                                     problem.names.name(link.b), " with the score ", link.score);
}

// The reference shares the table of weights with the variants. This does not.
void check_plainly(const Problem& problem, const Scorer& scorer, std::span<const Link> links) {
  for (std::size_t i = 0; i < links.size(); i += links.size() / links_scored_plainly + 1) {
    const Link& link = links[i];
    const double plain = plain_score(problem.known, scorer.measure, link.a, link.b);
    const double rounding = scorer.weight.by_degree == nullptr
                                ? 0
                                : 6.0 * problem.known.degree(link.a) / scorer.weight.units;
    if (!matches(link.score, plain, {.relative = 1e-10, .absolute = rounding})) {
      wrong("link ", i + 1, " is ", describe_link(problem, link), " instead of ", plain);
    }
  }
}

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("link_prediction", "the most alike pairs that have no edge");
  kernel.param("measure", "jaccard",
               {.help = "the score of a pair", .scope = Scope::answer, .choices = measure_names()});
  kernel.param("top", 0,
               {.help = "how many pairs; if left out, as many as are held out, or else 1000",
                .min = 1,
                .optional = true});
  kernel.param("hold_out", 0.0,
               {.help = "the fraction of the edges to remove first, and to try to predict",
                .min = 0,
                .max = 1});
  kernel.outputs({"score_sum", "precision", "recall"});
#ifdef KSWEEP_CUDA
  add_rounds(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

Problem::Problem(Setup& setup) : GraphProblem(setup), known(graph) {
  const double share = setup.real("hold_out");
  auto held = static_cast<EdgeIndex>(std::llround(share * static_cast<double>(graph.edge_count())));
  if (share > 0 && graph.edge_count() > 0) {
    held = std::max<EdgeIndex>(held, 1);
    const Graph rest = hold_out(graph, held, setup.seed());
    const auto offsets = setup.structure("known offsets", rest.offset_array()).host;
    const auto neighbours = setup.structure("known neighbours", rest.neighbour_array()).host;
    known = Graph::view_of(offsets, neighbours, {}, false);
  }
  adamic_adar = adamic_adar_weights(setup, known.max_degree());
  resource = resource_weights(setup, known.max_degree());

  const std::uint64_t vertices = graph.vertex_count();
  const std::uint64_t non_edges = vertices * (vertices - 1) / 2 - known.edge_count();
  const std::uint64_t top = setup.has("top") ? setup.size("top") : held != 0 ? held : default_top;
  // The output, the reference's copy, and a variant's candidates.
  require_host_memory(4.0 * sizeof(Link) * static_cast<double>(std::min(top, non_edges)));
  links = setup.output<Link>(std::min(top, non_edges));
}

void Problem::check_params(const Context& context) {
  if (context.real("hold_out") == 1) {
    fail("hold_out = 1 leaves no edge to predict from; give a smaller fraction, such as 0.25");
  }
  GraphProblem::check_params(context);
}

Scorer Problem::scorer(const Context& trial) const {
  const std::vector<std::string> names = measure_names();
  const auto measure =
      static_cast<Measure>(std::ranges::find(names, trial.text("measure")) - names.begin());
  if (measure != Measure::adamic_adar && measure != Measure::resource_allocation)
    return {measure, {}};
  const Weights& weights = measure == Measure::adamic_adar ? adamic_adar : resource;
  return {measure, {weights.by_degree.host.data(), weights.units}};
}

void Problem::check(Check& check) const {
  const Scorer chosen = scorer(check);
  const std::vector<Link>& expected = check.reference([&] {
    std::vector<Link> best = reference_links(known, chosen.measure, chosen.weight, links.size());
    check_plainly(*this, chosen, best);
    return best;
  });
  long double sum = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (links.host[i] != expected[i]) {
      wrong("link ", i + 1, " is ", describe_link(*this, links.host[i]), " instead of ",
            describe_link(*this, expected[i]));
    }
    sum += links.host[i].score;
  }
  check.output("score_sum", sum);
  if (const EdgeIndex held = graph.edge_count() - known.edge_count(); held != 0) {
    const auto hits = static_cast<double>(
        std::ranges::count_if(links.host, [&](const Link& link) { return has_edge(graph, link); }));
    check.output("precision", hits / static_cast<double>(links.size()));
    check.output("recall", hits / static_cast<double>(held));
  }
  check.passed("reference");
}

void Problem::save(const Save& save) const {
  const bool holds_out = save.real("hold_out") > 0;
  std::vector<std::string> columns = {"source", "target", save.text("measure")};
  if (holds_out) columns.insert(columns.begin() + 2, "held_out");
  AnswerTable table(save, columns);
  for (const Link& link : links.host) {
    std::vector<std::string> cells = {names.name(link.a), names.name(link.b)};
    if (holds_out) cells.emplace_back(has_edge(graph, link) ? "1" : "0");
    table.row(cells, link.score);
  }
}

}  // namespace ksweep::graph::link_prediction

KSWEEP_PLUGIN(ksweep::graph::link_prediction::describe());
