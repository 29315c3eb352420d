// How the counting kernels' answers are verified, and what they refuse.
#include <filesystem>
#include <fstream>
#include <ksweep/graph/degree_order.hpp>
#include <numeric>
#include <random>

#include <cstdlib>
#include "plugins/graph/support/campaigns.hpp"
#include "support/disk_cache.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

std::string method_for(const Session& session, const GraphSweep& sweep) {
  return run_verified(session, {sweep}).front().at("verified_by");
}

fs::path cached(const Session& session, const std::string& extension) {
  for (const auto& entry : fs::directory_iterator(session.path("cache/ksweep/references"))) {
    if (entry.path().extension() == extension) return entry.path();
  }
  FAIL("no reference ends in " << extension);
  return {};
}

TEST_CASE("a reference is cached for its graph and question") {
  Session session;
  const GraphSweep sweep{"cliques", "cpu", {"kron:6"}, "k = 4"};
  CHECK(method_for(session, sweep) == "reference");
  CHECK(method_for(session, sweep) == "cached reference");

  SECTION("and no other") {
    CHECK(method_for(session, {"cliques", "cpu", {"kron:6"}, "k = 5"}) == "reference");
    CHECK(method_for(session, {"cliques", "cpu", {"kron:7"}, "k = 4"}) == "reference");
  }
  SECTION("unless the file is damaged") {
    const fs::path file = cached(session, ".4-cliques");
    const std::string text = read_file(file);
    std::ofstream(file) << '1' << text;
    CHECK(method_for(session, sweep) == "reference");
  }
  SECTION("unless the cache is off") {
    session.environment = {"KSWEEP_REFERENCE_CACHE=off"};
    CHECK(method_for(session, sweep) == "reference");
  }
}

TEST_CASE("a count that differs from its reference is wrong") {
  const Session session;
  const GraphSweep sweep{"cliques", "cpu", {"kron:6"}, "k = [4, 5]"};
  run_verified(session, {sweep});
  const fs::path file = cached(session, ".4-cliques");
  setenv("TEST_REFERENCES", file.parent_path().c_str(), 1);
  const DiskCache cache("references", "TEST_REFERENCES");
  const auto of_five = cache.load(cached(session, ".5-cliques").filename(), 1);
  REQUIRE(of_five);
  cache.store(file.filename(), of_five.value_or(DiskCache::Entry{}).parts);
  CHECK(session.run(experiment_of({sweep})).status == 1);
  CHECK_THAT(session.value("SELECT message FROM results WHERE status = 'wrong'"),
             contains(file.string()));
}

TEST_CASE("an expected count replaces the reference") {
  const Session session;
  GraphSweep sweep{"maximal_cliques", "cpu", {"grid:3x3"}, "", "expect = { count = 12 }"};
  CHECK(method_for(session, sweep) == "expect");
  CHECK(!fs::exists(session.path("cache/ksweep/references")));

  sweep.settings = "expect = { count = 13 }";
  CHECK(session.run(experiment_of({sweep})).status == 1);
  CHECK(session.value("SELECT count(*) FROM results WHERE status = 'wrong'") == "1");
}

TEST_CASE("graph kernels refuse bad parameters before anything runs") {
  const Session session;
  session.write("page.mtx", "<!DOCTYPE html>\n<html></html>\n");
  const auto refusal = [&](const GraphSweep& sweep) {
    const Finished finished = session.run(experiment_of({sweep}));
    CHECK(finished.status == 2);
    return finished.err;
  };
  CHECK_THAT(refusal({"triangles", "cpu", {"page.mtx"}}), contains("page.mtx"));
  CHECK_THAT(refusal({"triangles", "cpu", {"kron:99"}}), contains("kron:99"));
  CHECK_THAT(refusal({"cliques", "cpu", {"kron:4"}, "k = 65"}), contains("64"));
}

TEST_CASE("a graph kernel reports what was cleaned away, and counts edges") {
  const Session session;
  session.write("loop.el", "1 2\n2 3\n3 1\n2 1\n3 3\n");
  const Finished finished = session.run(experiment_of({{"triangles", "cpu", {"loop.el"}}}));
  CHECK_THAT(finished.err, contains("1 self loop"));
  CHECK(session.value("SELECT throughput_unit FROM results") == "edges/s");
  CHECK(session.value("SELECT round(throughput * median_ms / 1000) FROM results") == "3.0");
}

TEST_CASE("vertices are placed by falling degree and then by number, also by several threads") {
  constexpr graph::Vertex count = 200003;
  std::mt19937 random(1);
  std::vector<graph::Edge> edges(count);
  for (graph::Edge& edge : edges) {
    edge = {static_cast<graph::Vertex>(random() % count),
            static_cast<graph::Vertex>(random() % count)};
  }
  const auto made = graph::Graph::from_edges(count, edges);
  std::vector<graph::Vertex> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](graph::Vertex v) { return made.degree(v); });
  const auto places = graph::places_by_degree(made);
  graph::Vertex next = 0;
  CHECK(std::ranges::all_of(order, [&](graph::Vertex v) { return places[v] == next++; }));
}

}  // namespace
}  // namespace ksweep::test
