// The ksweep-graph program.
#include <cstdlib>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "helpers.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

using TableRow = std::map<std::string, std::string>;

std::vector<TableRow> read_table(const fs::path& path) {
  std::istringstream text(read_file(path));
  std::string header;
  std::getline(text, header);
  std::vector<TableRow> rows;
  for (std::string line; std::getline(text, line);) {
    std::istringstream names(header);
    std::istringstream cells(line);
    TableRow& row = rows.emplace_back();
    for (std::string name; std::getline(names, name, '\t');) std::getline(cells, row[name], '\t');
  }
  return rows;
}

// Each edge's common neighbours, found from its end of lower degree.
uint64_t count_triangles(const graph::Graph& graph) {
  uint64_t corners = 0;
  std::vector<graph::Vertex> marked_by(graph.vertex_count(), graph.vertex_count());
  for (graph::Vertex v = 0; v < graph.vertex_count(); ++v) {
    for (const graph::Vertex w : graph.neighbours(v)) marked_by[w] = v;
    for (const graph::Vertex w : graph.neighbours(v)) {
      if (std::pair(graph.degree(w), w) > std::pair(graph.degree(v), v)) continue;
      for (const graph::Vertex x : graph.neighbours(w)) corners += marked_by[x] == v ? 1 : 0;
    }
  }
  return corners / 3;
}

void check_against_row(const std::string& path, TableRow row, const std::string& columns = "") {
  const Finished info = ksweep_graph({"info", path, "--format", "json", "--columns", columns});
  CAPTURE(path, columns, info.err);
  if (columns.empty() && !row["columns"].empty()) check_against_row(path, row, row["columns"]);
  if (row["outcome"] == "read or ask" && columns.empty() && info.status == 2) {
    CHECK_THAT(info.err, contains(path + ":") && contains("columns"));
    return;
  }
  if (row["outcome"] == "refuse" && row["file"] != "title_row.csv") {
    CHECK(info.status == 2);
    CHECK(info.out.empty());
    CHECK_THAT(info.err, contains(path + ":"));
    return;
  }
  // Its row also allows skipping the title, with these figures.
  if (row["outcome"] == "refuse") row = {{"vertices", "4"}, {"edges", "4"}, {"triangles", "1"}};
  REQUIRE(info.status == 0);
  const auto facts = nlohmann::json::parse(info.out);
  for (const char* key : {"vertices", "edges", "max_degree"}) {
    if (row.contains(key)) CHECK(facts.at(key).dump() == row[key]);
  }
  const Scratch scratch;
  REQUIRE(ksweep_graph({"convert", path, scratch.path("a.sg"), "--columns", columns}).status == 0);
  CHECK(std::to_string(count_triangles(graph::load_graph(scratch.path("a.sg")).graph)) ==
        row["triangles"]);
}

TEST_CASE("the graph collection gives its expected figures") {
  const char* folder = std::getenv("KSWEEP_TEST_GRAPHS");
  const bool is_named = folder != nullptr && *folder != '\0';
  SKIP_UNLESS(is_named, "KSWEEP_TEST_GRAPHS names no folder of graphs");
  for (const char* name : {".", "quirks", "layouts"}) {
    const fs::path part = fs::path(folder) / name;
    const std::vector<TableRow> rows = read_table(part / "expected.tsv");
    REQUIRE_FALSE(rows.empty());
    for (const TableRow& row : rows) check_against_row(part / row.at("file"), row);
  }
}

TEST_CASE("info reports the graph and what was cleaned away") {
  const Scratch scratch;
  const std::string path = scratch.write("a.wel", "1 2 3\n2 1 7\n2 3 4\n9 9 1\n");
  const Finished info = ksweep_graph({"info", path, "--weighted", "--format", "json"});
  CHECK(nlohmann::json::parse(info.out) == nlohmann::json::parse(R"({
    "format": "edge list", "directed": false, "vertices": 4, "edges": 2, "max_degree": 2,
    "isolated_vertices": 1, "min_weight": 3, "max_weight": 4, "dropped_self_loops": 1,
    "dropped_repeats": 1, "from_cache": false, "notes": ["weights from column 3"]})"));
  CHECK_THAT(ksweep_graph({"info", path, "--directed"}).out, contains("edges               3\n"));
  const Finished piped =
      Process({"sh", "-c", R"(cat "$1" | "$0" info /dev/stdin)", program("ksweep-graph"), path})
          .wait();
  CHECK_THAT(piped.out, contains("edges               2\n"));
}

TEST_CASE("convert writes what other programs expect") {
  const Scratch scratch;
  const std::string input = scratch.write("a.csv", "from,to,weight\nb,a,2\nc,b,5\nd,d,1\n");
  const auto converted = [&](const std::string& name) {
    REQUIRE(ksweep_graph({"convert", input, scratch.path(name)}).status == 0);
    return read_file(scratch.path(name));
  };
  CHECK(converted("b.el") == "0 1\n1 2\n");
  CHECK(converted("b.wel") == "0 1 2\n1 2 5\n");
  CHECK(converted("b.graph") == "4 2\n2 \n1 3 \n2 \n\n");
  CHECK(converted("b.gr") == "p sp 4 4\na 1 2 2\na 2 1 2\na 2 3 5\na 3 2 5\n");
  CHECK(converted("b.mtx") ==
        "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2\n");
  const int64_t head[] = {4, 4, 0, 1, 3, 4, 4};
  const int32_t arcs[] = {1, 2, 0, 2, 2, 5, 1, 5};
  CHECK(converted("b.wsg") == '\0' + std::string(reinterpret_cast<const char*>(head), sizeof head) +
                                  std::string(reinterpret_cast<const char*>(arcs), sizeof arcs));
  CHECK_THAT(ksweep_graph({"convert", input, scratch.path("b.el")}).err,
             contains("isolated vertices (1) are left out") && contains("renumbered"));
}

TEST_CASE("a generator gives the library's graph, with the same default seed") {
  const Scratch scratch;
  const std::string path = scratch.path("a.sg");
  ksweep_graph({"convert", "kron:8", path});
  CHECK(graph::load_graph(path).graph == graph::load_graph("kron:8", {.seed = 1}).graph);
  ksweep_graph({"convert", "kron:8", path, "--seed", "7"});
  CHECK(graph::load_graph(path).graph == graph::load_graph("kron:8", {.seed = 7}).graph);
}

TEST_CASE("a failed convert leaves every file as it was") {
  const Scratch scratch;
  const std::string input = scratch.write("a.wel", "1 2 0.5\n");
  const std::string output = scratch.write("b.wsg", "precious");
  fs::create_symlink(input, scratch.path("link.wel"));
  CHECK(ksweep_graph({"convert", input, input}).status == 2);
  CHECK(ksweep_graph({"convert", input, scratch.path("link.wel")}).status == 2);
  CHECK_THAT(ksweep_graph({"convert", input, output}).err, contains("only 32-bit whole weights"));
  CHECK(ksweep_graph({"convert", input, scratch.path("missing/b.sg")}).status == 3);
  const Finished full = Process({"sh", "-c", R"(ulimit -f 8; exec "$0" convert kron:10 "$1")",
                                 program("ksweep-graph"), output})
                            .wait();
  CHECK(full.status == 3);
  CHECK(read_file(input) == "1 2 0.5\n");
  CHECK(read_file(output) == "precious");
  CHECK(std::distance(fs::directory_iterator(scratch.root()), {}) == 3);
}

TEST_CASE("bad usage of ksweep-graph exits with 2 and says why") {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{}, "name a command"},
      {{"inf", "kron:4"}, "unknown command 'inf'"},
      {{"info"}, "info takes one graph"},
      {{"info", "kron:4", "--format", "xml"}, "table or json"},
      {{"info", "kron:4", "--seed", "-1"}, "--seed"},
      {{"info", "kron:99"}, "N from 1 to 30"},
      {{"info", "uniform:x"}, "N from 1 to 30"},
      {{"info", "grid:100000x100000"}, "grid:ROWSxCOLUMNS"},
      {{"info", "kronn:4"}, "no such file; a graph is a file, or kron:N"},
      {{"info", "kron:4", "--columns", "1:2"}, "a generator has no columns"},
      {{"info", "."}, "folder"},
      {{"convert", "kron:4", "a.xyz"}, "one of .sg, .wsg"},
      {{"convert", "kron:4", "a.sg", "--weighted"}, "holds no weights"},
  };
  for (const auto& [arguments, message] : cases) {
    const Finished finished = ksweep_graph(arguments);
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains(message));
  }
  CHECK_THAT(ksweep_graph({"--help"}).out, contains("Examples:"));
}

}  // namespace
}  // namespace ksweep::test
