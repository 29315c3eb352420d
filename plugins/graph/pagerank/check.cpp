// The check does not iterate. It puts the ranks into the equations that define them, in double
// precision with compensated sums, and requires a residual within the tolerance. That sum would
// hide one wrong vertex among millions, so each rank must also follow from the previous ones.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <vector>

#include "pagerank.hpp"

namespace ksweep::graph::pagerank {
namespace {

using Ranks = std::span<const double>;

// Kahan's.
class Sum {
 public:
  void add(double term) {
    const double corrected = term - excess_;
    const double total = total_ + corrected;
    excess_ = (total - total_) - corrected;
    total_ = total;
  }
  double value() const { return total_; }

 private:
  double total_ = 0, excess_ = 0;
};

std::string brief(double value, int digits = 3) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::general, digits).ptr};
}

// One equation for each vertex: its rank is what it receives.
class Equations {
 public:
  Equations(const Graph& outgoing, const Graph& incoming, const Rule& rule)
      : outgoing_(outgoing), incoming_(incoming), damping_(rule.damping) {
    for (Vertex v = 0; v < outgoing.vertex_count(); ++v) {
      if (outgoing.degree(v) == 0) sinks_.push_back(v);
    }
  }

  Array<double> received(Ranks ranks) const {
    const Vertex count = outgoing_.vertex_count();
    Sum stranded;
    for (const Vertex sink : sinks_) stranded.add(ranks[sink]);
    Array<double> shares(count), totals(count);
#pragma omp parallel if (count > 4096)
    {
#pragma omp for
      for (Vertex v = 0; v < count; ++v) shares[v] = ranks[v] / std::max(outgoing_.degree(v), 1U);
#pragma omp for schedule(dynamic, 256)
      for (Vertex v = 0; v < count; ++v) {
        Sum sum;
        for (const Vertex from : incoming_.neighbours(v)) sum.add(shares[from]);
        totals[v] = (1 - damping_) / count + damping_ * (sum.value() + stranded.value() / count);
      }
    }
    return totals;
  }

  // The relative error of adding up what `v` receives in doubles, in the worst order.
  double rounding(Vertex v) const {
    return (16.0 + incoming_.degree(v) + sinks_.size()) * std::numeric_limits<double>::epsilon();
  }

 private:
  const Graph& outgoing_;
  const Graph& incoming_;
  double damping_;
  std::vector<Vertex> sinks_;
};

void require_written(const Problem& problem, Ranks ranks, const char* what) {
  const auto bad = std::ranges::find_if_not(ranks, [](double r) { return r > 0 && r <= 1.001; });
  if (bad == ranks.end()) return;
  wrong("vertex ", problem.names.name(bad - ranks.begin()), " has the ", what, ' ', brief(*bad),
        ", which is not above 0 and up to 1");
}

double allowed_step_error(const Rule& rule) { return std::min(rule.step_error(), 1e-5); }

void require_last_step(const Problem& problem, const Equations& equations, const Rule& rule) {
  const Array<double> expected = equations.received(problem.previous.host);
  const double allowed = allowed_step_error(rule);
  for (Vertex v = 0; v < rule.vertex_count; ++v) {
    const double rank = problem.ranks.host[v];
    if (matches(rank, expected[v], {.relative = allowed + equations.rounding(v)})) continue;
    wrong("vertex ", problem.names.name(v), " has the rank ", brief(rank, 15),
          ", but the last step gives it ", brief(expected[v], 15));
  }
}

double distance(Ranks a, Ranks b) {
  Sum sum;
  for (std::size_t v = 0; v < a.size(); ++v) sum.add(std::abs(a[v] - b[v]));
  return sum.value();
}

void require_converged(const Problem& problem, const Equations& equations, const Rule& rule) {
  const Ranks ranks = problem.ranks.host;
  const std::uint32_t iterations = problem.iterations.host[0];
  const double change = distance(ranks, problem.previous.host);
  const bool still_moves = change > rule.tolerance * (1 + 1e-6);  // a variant's own sum is rounded
  double rounding = 0;
  for (Vertex v = 0; v < rule.vertex_count; ++v) rounding += equations.rounding(v) * ranks[v];

  // Each step's rounding fades only as fast as any other error.
  if (still_moves && iterations == rule.most_iterations &&
      change * (1 - rule.damping) <= 2 * rounding) {
    fail("after ", iterations, " iterations, rounding still changes the ranks by ", brief(change),
         " a step, so the tolerance ", brief(rule.tolerance), " is out of reach; raise it");
  }
  if (const double residual = distance(ranks, equations.received(ranks));
      residual > rule.tolerance + rounding) {
    wrong("the residual is ", brief(residual), ", over the tolerance ", brief(rule.tolerance));
  }
  if (still_moves) {
    wrong("the last step changed the ranks by ", brief(change), ", over the tolerance ",
          brief(rule.tolerance));
  }
}

// With damping near 1, ranks of almost any total leave a small residual.
void require_unit_sum(Ranks ranks, const Equations& equations, const Rule& rule) {
  Sum sum;
  double rounding = 0;
  for (Vertex v = 0; v < rule.vertex_count; ++v) {
    sum.add(ranks[v]);
    rounding = std::max(rounding, equations.rounding(v));
  }
  // Each step may add its error to the total, and damps the errors before it.
  const double drift = (allowed_step_error(rule) + rounding) / (1 - rule.damping);
  if (std::abs(sum.value() - 1) <= drift) return;
  wrong("the ranks add up to ", brief(sum.value(), 15), ", not to 1");
}

// Ranks that differ only as rounding does are tied, so that all variants name the same vertex.
Vertex top_vertex(Ranks ranks, const Rule& rule) {
  const double tied = std::ranges::max(ranks) * (1 - (rule.allows_floats() ? 1e-6 : 1e-10));
  return std::ranges::find_if(ranks, [&](double rank) { return rank >= tied; }) - ranks.begin();
}

// A name that is a number is stored as one, so that SQL and `expect` can compare it with one.
void output_name(Check& check, const char* output, const std::string& name) {
  std::int64_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  if (std::to_string(number) == name) {
    check.output(output, number);
  } else {
    check.output(output, name);
  }
}

}  // namespace

void Problem::check(Check& check) const {
  const Rule rule(check, graph);
  const std::uint32_t steps = iterations.host[0];
  if (steps == 0 || steps > rule.most_iterations) {
    wrong("the run counted ", steps, " iterations; it takes from 1 to ", rule.most_iterations);
  }
  check.output("iterations", steps);
  require_written(*this, ranks.host, "rank");
  require_written(*this, previous.host, "previous rank");

  const Graph turned = graph.is_directed() ? graph.transposed() : Graph();
  const Equations equations(graph, graph.is_directed() ? turned : graph, rule);
  require_last_step(*this, equations, rule);
  require_converged(*this, equations, rule);
  require_unit_sum(ranks.host, equations, rule);
  output_name(check, "top_vertex", names.name(top_vertex(ranks.host, rule)));
  check.passed("residual");
}

}  // namespace ksweep::graph::pagerank
