// The tables that `ksweep run --save` writes for graph kernels.
#include <bit>
#include <set>

#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

struct Saving : Session {
  Finished save(const std::vector<GraphSweep>& sweeps, Arguments options = {}) const {
    options.insert(options.end(), {"--save", "out"});
    Finished finished = run(experiment_of(sweeps), options);
    INFO(finished.err);
    REQUIRE(finished.status == 0);
    return finished;
  }

  // The one file whose name has this start and, after its id, this ending.
  std::string saved(const std::string& start, const std::string& ending = ".csv") const {
    TextList found;
    for (const fs::directory_entry& entry : fs::directory_iterator(path("out"))) {
      const std::string name = entry.path().filename();
      if (name.starts_with(start) && name.substr(name.rfind('-') + 13) == ending) {
        found.push_back(read_file(entry));
      }
    }
    INFO(start << ending);
    REQUIRE(found.size() == 1);
    return found.front();
  }

  // Without the header.
  TextList rows(const std::string& start, const std::string& ending = ".csv") const {
    const TextList lines = split_words(saved(start, ending), "\n");
    return {lines.begin() + 1, lines.end()};
  }
};

void save_named_vertices(const std::string& device) {
  const Saving session;
  const std::string graph = session.write("g.csv", R"(source,target,weight
ann,bob,1.5
bob,"c, ""d""",2
ann,"c, ""d""",100000
ann,@eve,4
x,y,1
)");
  std::vector<GraphSweep> sweeps;
  for (const char* kernel : {"bfs", "sssp", "kcore", "triangles", "maximal_cliques", "coloring",
                             "similarity", "components", "pagerank"}) {
    sweeps.push_back({kernel, device, {graph}});
  }
  sweeps.push_back({"cliques", device, {graph}, "k = 3"});
  CHECK_THAT(session.save(sweeps).err, contains("saved 10 answers in out"));

  const std::string c = R"("c, ""d""")";
  CHECK(session.saved("triangles-") == "count\n1\n");
  CHECK(session.saved("cliques-") == "count\n1\n");
  CHECK(session.saved("cliques-", ".cliques.csv") ==
        "vertex1,vertex2,vertex3\nann,bob," + c + "\n");
  CHECK(session.saved("maximal_cliques-") == "largest,count\n3,3\n");
  CHECK(session.saved("kcore-") == "vertex,core\n@eve,1\nann,2\nbob,2\n" + c + ",2\nx,1\ny,1\n");
  CHECK(session.saved("components-") ==
        "vertex,component\n@eve,0\nann,0\nbob,0\n" + c + ",0\nx,1\ny,1\n");
  CHECK(session.saved("bfs-") ==
        "vertex,source,parent,depth\n@eve,ann,ann,1\nann,ann,ann,0\nbob,ann,ann,1\n" + c +
            ",ann,ann,1\nx,ann,,inf\ny,ann,,inf\n");
  CHECK(session.saved("sssp-") == "vertex,source,distance\n@eve,ann,4\nann,ann,0\nbob,ann,1.5\n" +
                                      c + ",ann,3.5\nx,ann,inf\ny,ann,inf\n");
  CHECK(session.saved("similarity-") == "source,target,jaccard\n@eve,ann,0\nann,bob,0.25\nann," +
                                            c + ",0.25\nbob," + c + ",0.3333333333333333\nx,y,0\n");

  const auto values = [&](const char* start) {
    std::vector<double> last;
    for (const std::string& row : session.rows(start))
      last.push_back(std::stod(split(row, ',').back()));
    return last;
  };
  const std::vector<double> ranks = values("pagerank-");
  REQUIRE(ranks.size() == 6);
  CHECK(std::ranges::max(ranks) == ranks[1]);
  CHECK(std::abs(ranks[4] - 1.0 / 6) < 1e-3);
  const std::vector<double> colors = values("coloring-");
  CHECK(std::set{colors.at(1), colors.at(2), colors.at(3)}.size() == 3);
}
TEST_ON_CPU_AND_GPU("saved tables use the input's own names", save_named_vertices);

using Sets = std::multiset<std::uint32_t>;

// The files number their vertices from 1.
std::uint32_t bit_of(const std::string& name) { return 1U << (std::stoi(name) - 1); }

TEST_CASE_METHOD(Saving, "listed cliques are those that brute force finds") {
  const std::map<std::string, SmallGraph> graphs = write_random_graphs(*this, 10, 7);
  save({{"cliques", "cpu", paths_of(graphs), "k = [3, 5]"},
        {"maximal_cliques", "cpu", paths_of(graphs)}});
  for (const auto& [file, graph] : graphs) {
    std::map<int, Sets> of_size;
    Sets maximal;
    for (std::uint32_t set = 1; set < 1U << graph.size(); ++set) {
      std::uint32_t common = ~0U;
      for (unsigned v = 0; v < graph.size(); ++v) {
        if ((set >> v & 1) != 0) common &= graph[v] | 1U << v;
      }
      if ((common & set) == set) of_size[std::popcount(set)].insert(set);
      if (common == set) maximal.insert(set);
    }
    const std::string name = "cliques-graph=" + fs::path(file).filename().string() + "-";
    for (const int k : {3, 5}) {
      Sets listed;
      for (const std::string& row : rows(name + "k=" + std::to_string(k), ".cliques.csv")) {
        std::uint32_t set = 0;
        for (const std::string& vertex : split(row, ',')) set |= bit_of(vertex);
        listed.insert(set);
      }
      CHECK(listed == of_size[k]);
    }
    std::map<std::string, std::uint32_t> by_number;
    for (const std::string& row : rows("maximal_" + name, ".cliques.csv")) {
      by_number[split(row, ',')[1]] |= bit_of(row);
    }
    Sets listed;
    for (const auto& [number, set] : by_number) listed.insert(set);
    CHECK(listed == maximal);
  }
}

TEST_CASE_METHOD(Saving, "a list stops at its limit, and says so") {
  Edges edges;
  for (unsigned a = 0; a < 60; ++a) {
    for (unsigned b = 0; b < a; ++b) edges.emplace_back(a, b);
  }
  const Finished finished =
      save({{"cliques", "cpu", {write_graph(*this, "full", 60, edges)}, "k = 30"}},
           {"--save-limit", "7"});
  CHECK_THAT(finished.err, contains("listed 7 of the 118264581564861424 cliques"));
  CHECK_THAT(saved("cliques-", ".json"), contains("listed 7 of"));
  CHECK(rows("cliques-", ".cliques.csv").size() == 7);
}

TEST_CASE_METHOD(Saving, "a name that is a formula is guarded, and each remark is made") {
  const std::string graph =
      write("g.csv", "source,target\n-5,=1+1\n-5,@u\n=1+1,@u\n\"=a,b\",=1+1\n\"=a,b\",@u\n");
  for (const Arguments& options :
       {Arguments{"--save-limit", "1"}, Arguments{"--save-limit", "1", "--resume"}}) {
    CHECK_THAT(save({{"kcore", "cpu", {graph}}, {"cliques", "cpu", {graph}, "k = 3"}}, options).err,
               contains("listed 1 of the 2") && contains("have a ' in front"));
  }
  CHECK(saved("kcore-") == "vertex,core\n-5,2\n'=1+1,2\n\"'=a,b\",2\n@u,2\n");
  CHECK_THAT(saved("cliques-", ".json"), contains("listed 1 of") && contains("in front"));
}

TEST_CASE_METHOD(Saving, "a table is saved although another program has won") {
  const std::string graph = write("g.el", "1 2\n");
  save({{"kcore", "cpu", {graph}},
        {"command",
         "cpu",
         {graph},
         R"(command = ['echo', '1e-12 1'], time = '^(\S+)', answers = ['degeneracy= (1)'])",
         "as = { kernel = 'kcore', variant = 'other' }\nexpect = { degeneracy = 1 }"}});
  REQUIRE(column("SELECT count(DISTINCT question_id) || min(status) || max(status) FROM results") ==
          TextList{"1okok"});
  CHECK(saved("kcore-") == "vertex,core\n1,1\n2,1\n");
}

TEST_CASE_METHOD(Saving, "graphs of one name, and sources of one graph, get files of their own") {
  save({{"bfs",
         "cpu",
         {write("a/g.el", "1 2\n"), write("b/g.el", "1 2\n2 3\n")},
         "source = ['1', '2']"}});
  std::set<std::string> tables;
  for (const fs::directory_entry& entry : fs::directory_iterator(path("out"))) {
    if (entry.path().extension() == ".csv") tables.insert(read_file(entry));
  }
  CHECK(tables.size() == 4);
}

}  // namespace
}  // namespace ksweep::test
