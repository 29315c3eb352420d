// Tables as people's tools save them: each is read as the graph that it is, or the reader asks.
#include <algorithm>
#include <random>
#include <set>

#include "cases.hpp"

namespace ksweep::test {
namespace {

graph::LoadOptions columns(const std::string& text, bool is_weighted = false) {
  return {.weighted = is_weighted, .columns = text};
}

TEST_CASE("columns names a table's ends and weight") {
  const std::string roads = "id,a,b,km,min\n7,1,2,10,3\n8,2,3,20,4\n";
  check_accepted({
      {"a.csv", roads, "1-2:3 2-3:4", columns("a:b:min", true)},
      {"a.csv", roads, "1-2:10 2-3:20", columns("2: B :4", true)},
      {"a.csv", roads, "1-2:1 2-3:1", columns("2:3", true), "no column is taken"},
      {"a.csv", roads, "2>1 3>2", {.directed = true, .columns = "b:a"}},
      {"a.csv", "who,whom\nAnn,Bo\n", "Ann-Bo", columns("who:whom")},
      {"a.csv", "0,1\n5,6\n", "5-6", columns("0:1")},
      {"a.csv", "0,1\n5,6\n", "0-1 5-6", columns("1:2")},
      {"a.txt", "# t p q\n9 1 2\n", "1-2", columns("p:q")},
      {"a.txt", "#a #b\n#a c\nc d\n", "#a-#b #a-c c-d", columns("1:2")},
      {"a.txt", "1 2 {'km': 4}\n", "1-2:4", columns("1:2:km", true)},
      {"out.a", "% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", "1-2", columns("1:2")},
  });
  check_refused({
      {"a.csv", roads, ":1: there is no column 'c'", columns("a:c")},
      {"a.csv", roads, ":1: there is no column '6'", columns("1:6")},
      {"a.csv", roads, ":1: columns names one column twice", columns("a:2")},
      {"a.csv", roads, ": columns is SOURCE:TARGET", columns("2,3")},
      {"a.csv", roads, ":1: column 'km' may or may not hold the weights", weighted},
      {"a.gr", "p sp 2 1\na 1 2 3\n", ": this file's format has no columns", columns("1:2")},
  });
}

TEST_CASE("a doubt shows the first rows and the remedy") {
  check_refused({
      {"a.txt", "50 1 2\n50 2 3\n70 3 1\n",
       ":1: other columns look more like the ends than columns 1 and 2. The first rows are "
       "'50 1 2', '50 2 3', '70 3 1'. Name the columns of source, target and any weight, by number "
       "or name, as in columns = \"2:3\""},
      {"a.csv", "who,whom\nAnn,Bo\nBo,Cy\nCy,Ann\n", ":1: 'who,whom' may be a header or an edge"},
      {"a.csv", "0,1\n1,2\n2,3\n3,1\n", ":1: '0,1' may be a header or an edge"},
      {"a.csv", "Id,Label\n1,ash\n2,elm\n3,fir\n", ":1: columns 'Id' and 'Label' have few names"},
      {"a.el", "0.5 1 2\n0.7 2 3\n0.5 3 1\n", ":1: other columns look more like the ends"},
      {"a.txt", "0 1 1 2\n1 0 2 1\n", ":1: the edges may stand side by side"},
      {"a.txt", "#ash elm\nelm fir\n", ":1: '#ash elm' may be a comment or an edge"},
      {"out.a", "% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", ":3: this row removes an edge"},
      {"a.adjlist", "1 1\n2 {}\n2 0\n", ":2: '2 {}' is no list of vertices"},
      {"a.txt", "\"a\" \"b\"\n\"b\" NA\n", ":2: NA is how R writes a missing value"},
  });
}

TEST_CASE("row numbers are no ends, whatever the file's name or the graph's shape") {
  const std::string tree = "0 1 0\n1 2 0\n2 3 1\n3 4 1\n4 5 2\n";
  check_refused({
      {"a.txt", tree, ":1: column 1 may number the rows"},
      {"a.txt", " source target\n" + tree, ":2: column 1 may number the rows"},
      {"a.el", "0 5 6\n1 6 7\n2 7 5\n3 5 8\n", ":1: column 1 may number the rows"},
      {"a.wel", "1 5 6 2\n2 6 7 2\n3 7 5 2\n4 5 8 2\n5 6 8 1\n6 7 8 3\n",
       ":1: column 1 may number the rows"},
      {"a.csv", "id,parent_id,size\n1,0,2\n2,0,1\n3,1,2\n4,2,1\n", ":1: column 'id' may number"},
  });
  check_accepted({
      {"a.el", "1 0 5\n2 0 5\n3 1 2\n4 1 7\n", "0-1 0-2 1-3 1-4"},
      {"a.wel", tree, "0-1 1-2 2-3 3-4 4-5"},
      {"a.el", "1 2 1\n2 3 1\n3 4 1\n4 5 1\n5 6 1\n", "1-2 2-3 3-4 4-5 5-6"},
      {"a.csv", "id,ego_id,alter_id\n1,7,8\n2,8,9\n3,9,7\n", "7-8 7-9 8-9"},
  });
}

TEST_CASE("the names that pandas makes up are no edge") {
  std::string shuffled = "0\t1\n";
  std::string sorted = shuffled;
  for (int row = 1; row < 50; ++row) {
    shuffled += fmt::format("{}\t{}\n", row * 7 % 23, row * 11 % 19);
    sorted += fmt::format("{}\t{}\n", 3 + row / 2, row * 11 % 19);
  }
  check_refused({
      {"a.tsv", shuffled, ":1: '0\\t1' may be a header or an edge"},
      {"a.csv", "who,whom,0\nAnn,Bo,2\nBo,Cy,1\nCy,Ann,1\n", ":1: 'who,whom,0' may be a header"},
  });
  const Scratch scratch;
  CHECK_NOTHROW(graph::load_graph(scratch.write("a.tsv", sorted)));
  check_accepted({
      {"a.csv", "source,target,0\nAnn,Bo,2\nBo,Cy,1\n", "Ann-Bo:2 Bo-Cy:1", weighted},
      {"a.csv", "a,b,0\n1,2,5\n2,3,7\n", "1-2:5 2-3:7", weighted},
      {"a.csv", "Ann,Bo,0\nBo,Cy,1\n", "Ann-Bo:0 Bo-Cy:1", weighted},
  });
}

TEST_CASE("arcs point as their columns' names say") {
  for (const std::string header :
       {"to_station,from_station", "ip_dst,ip_src", "EndStop,StartStop"}) {
    check_accepted(
        {{"a.csv", header + "\n1,2\n2,3\n3,1\n", "1>3 2>1 3>2", directed, "columns 2 and 1"}});
  }
  check_accepted({{"a.csv", "from_station,to_station\n1,2\n2,3\n3,1\n", "1>2 2>3 3>1", directed}});
}

TEST_CASE("neither a multigraph's key nor an inner dict gives the weight") {
  check_accepted({
      {"a.wel", "1 2 0 {'weight': 4}\n1 2 1 {'weight': 3}\n", "1-2:3", weighted},
      {"a.txt", "1 2 {'old': {'weight': 9}, 'weight': 4}\n", "1-2:4", weighted},
      {"a.txt", "1 2 {'old': {'weight': 9}}\n", "1-2:1", weighted},
  });
  check_refused(
      {{"a.wel", "1 2 0 4.5\n2 3 0 1.5\n1 2 1 2.5\n", ":1: column 3 is mostly 0", weighted}});
}

TEST_CASE("a list of neighbours is not taken for one vertex") {
  check_refused({
      {"a.csv", "source,target\n0,\"[1, 2]\"\n1,[2]\n", ":1: '[1, 2]' looks like a list"},
      {"a.csv", "source,target\na,['b']\nb,[]\n", ":1: '['b']' looks like a list"},
      {"a.tsv", "0\t1,2\n1\t2\n2\t0\n", ":1: '1,2' looks like a list"},
      {"a.el", "0 1\n1 {}\n1 0\n2 0\n", ":1: '{}' looks like a list"},
  });
  check_accepted({
      {"a.csv", "from,to\nAnn,[deleted]\n", "Ann-[deleted]"},
      {"a.tsv", "from\tto\n[0, 0]\t[0, 1]\n", "[0, 0]-[0, 1]"},
      {"a.csv", "from,to\na,\"[1, 2]\"\n", "[1, 2]-a", columns("from:to")},
  });
}

TEST_CASE("the numbers of vertices and edges may come first") {
  check_accepted({
      {"a.txt",
       "4 6\n0 1\n0 2\n0 3\n1 0\n1 2\n1 3\n2 0\n2 1\n2 3\n3 0\n3 1\n3 2\n",
       "0-1 0-2 0-3 1-2 1-3 2-3",
       {},
       "took '4 6' as the numbers"},
      {"a.txt", "3 1\n1 2\n2 3\n", "1-2 1-3 2-3"},
      {"a.el", "3 5\n1 2\n2 1\n2 3\n3 2\n1 3\n", "1-2 1-3 2-3", {}, "took '3 5' as the numbers"},
      {"a.txt", "4 2\n0 1 2.5\n1 3 4.5\n", "0-1:2.5 1-3:4.5 2", weighted},
      {"a.txt", "3\n2\n1,2\n2,1\n", "1-2 3"},
      {"a.txt", "3 3 2\n1 2\n2 3\n", "1-2 2-3"},
      {"a.mtx", "%%MatrixMarket matrix coordinate pattern general\n%3 3 1\n2 1\n", "1-2 3"},
      {"a.clq", "p edge 3 4\ne 1 2\ne 2 3\n", "1-2 2-3", {}, "counts each edge twice"},
  });
  check_refused(
      {{"a.txt", "4 3\n0 1 2.5\n1 3 4.5\n", ":1: '4 3' has other columns than the 2 rows"}});
}

TEST_CASE("a file that declares one-way arcs is followed on request, and never bent in silence") {
  const graph::LoadOptions follows{.weighted = true, .follows_arcs = true};
  check_accepted({
      {"a.gr", "p sp 2 1\na 2 1 5\n", "2>1:5", follows, "followed one way"},
      {"a.gr", "p sp 2 1\na 2 1 5\n", "1-2", {}, "one-way arcs are read as undirected"},
      {"a.gr", "p sp 2 2\na 2 1 5\na 1 2 5\n", "1-2:5", follows, "dropped 1 repeated edge"},
      {"a.gr", "p sp 2 2\na 2 1 5\na 1 2 6\n", "1>2:6 2>1:5", follows},
      {"out.a", "% asym unweighted\n2 1\n", "2>1:1", follows},
      {"a.txt", "# Directed graph: a\n2 1\n", "2>1:1", follows},
      {"a.graph", "2 1\n\n1\n", "2>1:1", follows},
      {"a.el", "2 1\n", "1-2:1", follows},
  });
}

// A row's pattern has the places {0} row from 0, {1} row from 1, {2} source, {3} target, {4} whole
// weight, {5} time and {6} relation.
struct Style {
  std::string header, row;
  bool has_weights;
  std::string columns;  // empty if it must be read without
};

const std::vector<Style>& styles() {
  static const std::vector<Style> all{
      {"", "{2} {3}", false},
      {"source,target,weight\n", "{2},{3},{4}", true},
      {",source,target,weight\n", "{0},{2},{3},{4}", true},
      {",0,1\n", "{0},{2},{3}", false},
      {"\t0\t1\n", "{0}\t{2}\t{3}", false},
      {"    weight  source  target\n", "{0:<4}{4:>6}{2:>8}{3:>8}", true},
      {"\"from\" \"to\" \"weight\"\n", R"("{1}" "{2}" "{3}" {4})", true},
      {"\"V1\" \"V2\"\n", R"("{1}" {2} {3})", false},
      {"\"\";\"from\";\"to\";\"cost\"\n", R"("{1}";{2};{3};{4},0)", true},
      {"# id,weight,source,target\n", "{0},{4},{2},{3}", true},
      {"link_id,u,v,length\n", "{1},{2},{3},{4}", true},
      {"row,col,value\n", "{2},{3},{4}", true},
      {"when|Person1Id|Person2Id\n", "2024-01-0{6}T09:00|{2}|{3}", false},
      {"", "{2} {3} {{'weight': np.int64({4})}}", true},
      {"", "{2},{3},{{'kind': 'a', 'weight': {4}}}", true},
      {"", "({2}, {3})", false},
      {"#run.py\n# GMT Mon\n# \n", "{2} {3}", false},
      {"", "{2} {3} {4}", true, "1:2:3"},
      {"", "{2}\t{3}\t{4}\t{5}", true, "1:2:3"},
      {"", "{0},{2},{3}", false, "2:3"},
      {"", "{1} {2} {3} {4}", true, "2:3:4"},
      {"", "{5} {2} {3}", false, "2:3"},
      {"", "{2}\tr{6}\t{3}", false, "1:3"},
      {"", "{6} {2} {3} {4}", true, "2:3:4"},
      {"n,ego,alter,met\n", "{1},{2},{3},{4}", true, "ego:alter:met"},
      {"ego,alter\n", "{2},{3}", false, "ego:alter"},
      {"0,1,2\n", "{2},{3},{4}", true, "0:1:2"},
  };
  return all;
}

struct Written {
  std::string text;
  std::string plain;  // the same graph as a .wel file
};

// Trees, sparse and dense graphs; numbered from 0, 1 or 1000, or named; sorted or not.
Written write_random_graph(const Style& style, uint64_t seed) {
  std::mt19937_64 random(seed);
  const uint64_t vertices = seed % 16 == 15 ? 3000 : 12 + random() % 40;
  std::set<std::pair<uint64_t, uint64_t>> distinct;
  for (uint64_t v = 1; v < vertices; ++v) distinct.emplace(random() % v, v);
  for (uint64_t more = vertices * (seed % 3) * 2; more > 0; --more) {
    const uint64_t higher = 1 + random() % (vertices - 1);
    distinct.emplace(random() % higher, higher);
  }
  std::vector edges(distinct.begin(), distinct.end());
  if (seed % 2 == 1) std::ranges::shuffle(edges, random);
  const uint64_t naming = seed / 2 % 4;
  const auto name = [&](uint64_t v) {
    return naming == 3 ? fmt::format("n{}", v) : std::to_string(v + (naming == 2 ? 1000 : naming));
  };
  Written written{style.header};
  for (uint64_t row = 0; const auto& [from, to] : edges) {
    const uint64_t weight = 1 + random() % 60;
    written.text += fmt::format(fmt::runtime(style.row + "\n"), row, row + 1, name(from), name(to),
                                weight, 86400 + row / 3 * 20, 1 + random() % 3);
    written.plain += fmt::format("{} {} {}\n", name(from), name(to), weight);
    ++row;
  }
  return written;
}

TEST_CASE("a random graph in any layout is read as itself, or the reader asks") {
  const Scratch scratch;
  for (const Style& style : styles()) {
    for (uint64_t seed = 0; seed < 24; ++seed) {
      const Written written = write_random_graph(style, seed);
      CAPTURE(style.header, style.row, seed);
      graph::LoadOptions options{.directed = true, .weighted = style.has_weights};
      const std::string right =
          picture(graph::load_graph(scratch.write("plain.wel", written.plain), options));
      const std::string path = scratch.write("table.txt", written.text);
      try {
        const std::string read = picture(graph::load_graph(path, options));
        CHECK((read == right));
      } catch (const graph::InputError& refusal) {
        CAPTURE(refusal.what());
        CHECK_FALSE(style.columns.empty());
        CHECK_THAT(refusal.what(), contains("--columns"));
      }
      if (style.columns.empty()) continue;
      options.columns = style.columns;
      CHECK((picture(graph::load_graph(path, options)) == right));
    }
  }
}

}  // namespace
}  // namespace ksweep::test
