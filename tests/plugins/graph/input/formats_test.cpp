// What each kind of file means, and what each kind of fault is told as.
#include <filesystem>

#include "cases.hpp"

namespace ksweep::test {
namespace {

using namespace std::string_literals;
using graph::load_graph;

std::string matrix(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix coordinate " + kind + "\n" + body;
}

template <class Number>
std::string binary(std::initializer_list<Number> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(Number)};
}

std::string serialized(std::initializer_list<int64_t> sizes_and_offsets,
                       std::initializer_list<int32_t> neighbours) {
  return '\0' + binary(sizes_and_offsets) + binary(neighbours);
}

std::string with_line_ends(const std::string& text, const std::string& end) {
  std::string result;
  for (const char c : text) result += c == '\n' ? end : std::string(1, c);
  return result;
}

TEST_CASE("every format gives the same weighted graph, however it is stored") {
  const Scratch scratch;
  const graph::Graph house = load_graph(KSWEEP_GRAPH_FIXTURES "/house.wel", weighted).graph;
  REQUIRE(picture({house, {.count = 6}}) == "0-1:4 0-3:3 1-2:3 2-3:4 2-4:2 3-4:2 4-5:9");
  for (const auto& fixture : std::filesystem::directory_iterator(KSWEEP_GRAPH_FIXTURES)) {
    const std::string name = fixture.path().filename();
    const std::string text = read_file(fixture);
    for (const std::string& stored :
         {text, with_line_ends(text, "\r\n"), with_line_ends(text, "\r"), "\xef\xbb\xbf" + text,
          text.substr(0, text.size() - 1), text + "\n \n", gzipped(text),
          gzipped(text.substr(0, 30)) + gzipped(text.substr(30))}) {
      CAPTURE(name, stored);
      CHECK(load_graph(scratch.write(name, stored), weighted).graph == house);
      CHECK(load_graph(scratch.write("no-hint", stored), weighted).graph == house);
    }
  }
}

TEST_CASE("edge lists keep their ids") {
  check_accepted({
      {"a.el", "5 9\n9 5\n9 9\n7 7\n", "5-9 7", {}, "dropped 2 self loops and 1 repeated edge"},
      {"a.el", "1 4000000000\n1 2\n", "1-2 1-4000000000"},
      {"a.el", "18446744073709551615 1\n4294967297 1\n", "1-4294967297 1-18446744073709551615"},
      {"a.el", "100000000000000000001 100000000000000000002\n",
       "100000000000000000001-100000000000000000002"},
      {"a.el", "1.0 2\n02 3e+00\n+3 1\n", "1-2 1-3 2-3"},
      {"a.el", "1\t2\n  2   3 # why\n// more\n3 1\t\n", "1-2 1-3 2-3"},
      {"a.el", "2 1\n1 2\n3 1\n", "1>2 2>1 3>1", directed},
      {"a.txt", "# Undirected graph: a\n2 1\n", "1-2", directed, "the input is undirected"},
      {"a.txt", "a b\nb 1\nc a\n", "1-b a-b a-c"},
      {"a.txt", "v1 v2\nv3 v4\n", "v1-v2 v3-v4"},
      {"a.txt", "ash elm\nfir oak\n", "ash-elm fir-oak", {}, "read 'ash elm' as an edge"},
      {"a.txt", "source target\nsource a\nsource target\n", "a-source source-target"},
      {"a.txt", "From node   To node\n1 2\n", "1-2", {}, "skipped 1 title"},
      {"out.a", "% bip unweighted\n1 1\n2 1\n", "left:1-right:1 right:1-left:2"},
      {"out.a", "% bip unweighted\n1 1\n1 9999999999\n", "left:1-right:1 left:1-right:9999999999"},
      {"a.el", "1 2\n2 3", "1-2 2-3", {}, "no line end"},
  });
}

TEST_CASE("a METIS file whose header counts one-way arcs is a directed graph") {
  check_accepted({{"a.graph", "3 3\n2 3\n1\n\n", "1>2 1>3 2>1", directed}});
}

TEST_CASE("tables are read by their headers") {
  check_accepted({
      {"a.csv", ",target,source\n0,1,2\n1,2,3\n", "2>1 3>2", directed},
      {"a.csv", "Survey 2020,,\n,,\nfrom,to,km\n1,2,3\n,,\n", "1-2:3", weighted, "skipped 1 title"},
      {"a.csv", "Ends,,,Values\nid,from,to,cost\n1,a,b,2\n2,b,c,3\n3,c,a,4\n", "a-b:2 a-c:4 b-c:3",
       weighted},
      {"a.csv", "tail,head\n1,2\n", "1>2", directed},
      {"a.csv", "Head,Tail\n1,2\n", "2>1", directed},
      {"a.csv", "head,relation,tail\nAnn,knows,Bo\n", "Ann>Bo", directed},
      {"a.csv", "sep=;\nu;v\n1;2\n", "1-2"},
      {"a.csv", "gene1,gene2\nabc,def\n", "abc-def"},
      {"a.csv", "who,whom,times\nAnn,Bo,2\n", "Ann-Bo", {}, "took columns 1 and 2"},
      {"a.csv", "source,target\na,b\nsource,target\nb,c\n", "a-b b-c"},
      {"a.csv", "source,target\n#a,#b\n# remark\n", "#a-#b"},
      {"a.csv", "\"a,\"\"1\"\"\" , b c\n", "a,\"1\"-b c"},
      {"a.csv", "1,2\n2,3\n3,\"x\"\n", "1-2 2-3 3-x"},
      {"a.csv", "1|2\n", "1-2"},
      {"a.tsv", "New York\tSan Jose, CA\n", "New York-San Jose, CA"},
      {"a.csv", "\xff\xfe\xe9\0\t\0b\0\n\0"s, "b-\xc3\xa9"},
      {"a.csv", "\xfe\xff\0\xe9\0\t\0b\0\n"s, "b-\xc3\xa9"},
  });
}

TEST_CASE("a numbered vertex is found under each spelling of its id") {
  const Scratch scratch;
  const graph::LoadedGraph loaded = load_graph(scratch.write("a.txt", "1.0 7.0\n"), {});
  for (const char* id : {"7", "007", "7.0"}) CHECK(loaded.names.find(id) == 1U);
  CHECK_FALSE(loaded.names.find("7.5"));
}

TEST_CASE("weights are the file's, and the least of repeated edges") {
  check_accepted({
      {"a.wel", "1 2 5\n2 1 3\n1 2 4\n", "1-2:3", weighted},
      {"a.wel", "1 2 5\n2 1 3\n1 2 4\n", "1>2:4 2>1:3", {.directed = true, .weighted = true}},
      {"a.wel", "1 2 -1\n", "1-2"},
      {"a.el", "1 2\n", "1-2:1", weighted, "no weights"},
      {"a.txt", "1 2 0,5\n2 3 1e2\n", "1-2:0.5 2-3:100", weighted},
      {"a.csv", "1;2;1,250\n", "1-2:1.25", weighted},
      {"a.csv", "from,to,time\n1,2,1999\n", "1-2:1", weighted, "no column is taken"},
      {"a.csv", "id,from,to,km\n7,1,2,10\n", "1-2:10", weighted},
      {"a.csv", "from,to,km,\n1,2,10,\n", "1-2:10", weighted},
      {"a.csv", "1;2;0,5\n2;3;1.5\n", "1-2:0.5 2-3:1.5", weighted},
      {"a.txt", "1 2 {'length': 10}\n2 3 {}\n", "1-2:10 2-3:1", weighted, "attribute 'length'"},
      {"a.txt", "1 2 {'cost': 9}\n2 3 {\"weight\": 4}\n", "1-2:1 2-3:4", weighted},
      {"a.txt", "1 2 {'km': 10}\n", "1-2:1", weighted, "'weight', and 1 without it"},
      {"a.txt", "a b {'x': 1, 'weight': 2.5}\nb c {}\n", "a-b:2.5 b-c:1", weighted},
      {"out.a", "% sym positive\n1 2\n2 3 4 1700000000\n", "1-2:1 2-3:4", weighted},
  });
  check_refused({
      {"a.wel", "1 2 1\n2 3 -1\n", ":2: the weight '-1' is negative", weighted},
      {"a.csv", "km,to,from\n10,2,1\n", ":1: column 'km' may or may not hold", weighted},
      {"a.txt", "1 2 10km\n", ":1: the weight '10km' is not", weighted},
      {"a.wel", "1 2 1\n2 3 nan\n", ":2: the weight 'nan' is not a finite", weighted},
      {"a.wel", "1 2 1\n2 3 1e-400\n",
       ":2: the weight '1e-400' is not a finite number that a double", weighted},
      {"a.tsv", "1\t2\t1,250\n", ":1: the comma", weighted},
      {"a.csv", "1;2;570,5\n2;3;1.700\n", ":2: the point", weighted},
      {"a.csv", "1;2;570.5\n2;3;1,700\n", ":2: the comma", weighted},
      {"a.csv", "from,to,weight\n1,2\n", ":2: the weight is missing", weighted},
      {"a.mtx", matrix("complex general", "2 2 1\n1 2 1 1\n"), ":1: the values", weighted},
      {"a.wsg", serialized({2, 2, 0, 1, 2}, {1, -4, 0, -4}), ": the weight -4", weighted},
  });
}

TEST_CASE("formats with a header keep their declared vertices") {
  check_accepted({
      {"a.mtx", matrix("real general", "3 3 1\n2 1 0\n"), "2>1 3", directed},
      {"a.mtx", matrix("pattern symmetric", "3 3 1\n2 1\n"), "1-2 3", directed},
      {"a.mtx", matrix("pattern general", "2 2 0\n"), "1 2"},
      {"a.mtx", "2 2 1\n1 2\n", "1-2", {}, "no Matrix Market banner"},
      {"a.graph", "4 1\n\n3\n% no vertex\n2\n\n", "1 2-3 4"},
      {"a.graph", "3 1\n2\n1\n", "1-2 3", {}, "the last 1 vertices have no lines"},
      {"a.graph", "2 1 111 2\n9 8 7 2 5\n9 8 7 1 5\n", "1-2:5", weighted},
      {"a.col", "p col 3 1\ne 1 2\ne 2 1\n", "1-2 3", {}, "twice as many"},
      {"a.gr", "p tw 3 1\n3 1\n", "1-3 2"},
      {"a.sg", serialized({3, 3, 0, 3, 3, 3}, {2, 0, 1}), "0-1 0-2", {}, "unsorted"},
  });
}

TEST_CASE("a faulty edge list is refused at its line") {
  check_refused({
      {"a.el", "1 2\r\n2 3\r\n3\r\n", ":3: an edge needs two vertices"},
      {"a.tsv", "from\tto\tcost\n\t2\t4\n2\t3\t3\n", ":2: an edge needs two vertices"},
      {"a.tsv", "from\tto\tcost\n1\t2\t\n2\t\t3\n", ":3: an edge needs two vertices"},
      {"a.el", "1 2\r2 3\rthe end\r3 4\r", ":3: 'the' is no whole number"},
      {"a.el", "1 2\n2 3\n3 -1\n", ":3: '-1' is no whole number"},
      {"a.el", "1 2\n2 3\n3 1.5\n", ":3: '1.5' is no whole number"},
      {"a.el", "1 2\n2 3 4 5\n", ":2: '2 3 4 5' has 4 fields"},
      {"a.el", "1 -> 2\n1 -> 3\n3 -> 1\n2 -> 3\n", ":1: other columns look more like the ends"},
      {"a.el", "0 1 1\n1 0 1\n1 1 0\n", ":1: this looks like an adjacency matrix"},
      {"a.el", "3 3\n1 2\n2 3\n1 3\n", ":1: '3 3' may be an edge, or the numbers"},
      {"a.el", "# only this\n", ":1: no edges"},
      {"a.txt", "# Nodes: 3 Edges: 3\n1 2\n2 3\n", ":1: the header declares 3 edges"},
      {"out.a", "% sym unweighted\n% 3 3 3\n1 2\n", ":2: the header declares 3 edges"},
      {"a.csv", "a,b\n\"c,d\n", ":2: a quote"},
      {"a.csv", "a,b\n#c,d\n", ":2: '#c,d' may be a comment or an edge"},
      {"a.csv", "1,2\n#N/A,3\n", ":2: '#N/A' is a spreadsheet's error"},
      {"a.csv", "1.23457E+12,3\n", ":1: the id '1.23457E+12' was rounded"},
      {"a.csv", "id,left,right\n0,1,2\n", ":1: columns 'left' and 'right' have few names"},
      {"a.csv", "from,to\nLee, Jr.,Ann\n", ":2: 'Lee, Jr.,Ann' has 3 fields"},
  });
}

TEST_CASE("a file that disagrees with its header is refused") {
  check_refused({
      {"a.mtx", matrix("pattern general", "3 3 2\n1 2\n"), ":2: the header declares 2 entries"},
      {"a.mtx", matrix("pattern general", "3 3 1\n1 2\n2 3\n"), ":2: the header declares 1"},
      {"a.mtx", matrix("pattern general", "3 3 1\n0 2\n"), ":3: vertex 0"},
      {"a.mtx", matrix("pattern general", "3 3 1\n1 4\n"), ":3: vertex 4 is past"},
      {"a.mtx", matrix("real general", "3 3 1\n1 2"), ":3: the value is missing"},
      {"a.mtx", matrix("pattern general", "3 4 1\n1 2\n"), ":2: the matrix is 3 by 4"},
      {"a.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n", ":1: only a 'matrix coord"},
      {"a.graph", "3 1\n3\n1\n\n", ":2: vertex 1 lists 3, but"},
      {"a.graph", "3 1\n3\n1\n\n", ":2: vertex 1 lists 3, but", directed},
      {"a.graph", "3 2\n3\n1\n\n", ":1: the header counts one-way arcs"},
      {"a.graph", "3 2\n2\n1 3\n", ":1: the header declares 3 vertices"},
      {"a.graph", "2 1\n2\n1\n1\n", ":4: more lines"},
      {"a.graph", "2 5\n2\n1\n", ":1: the header declares 5 edges"},
      {"a.gr", "p sp 3 2\na 1 2 1\n", ":1: the header declares 2 edges"},
      {"a.col", "e 1 2\n", ":1: expected a DIMACS line"},
      {"a.sg", serialized({2, 2, 0, 1, 2}, {1}), ": the header declares 2 vertices and 2 arcs"},
      {"a.sg", serialized({2, 2, 0, 1, 2}, {1, 7}), ": vertex 1 lists 7"},
      {"a.sg", serialized({2, 2, 0, 3, 2}, {1, 0}), ": the offset of vertex 2"},
  });
}

TEST_CASE("an absurd size is refused, not allocated") {
  check_refused({
      {"a.mtx", matrix("pattern general", "9999999999 9999999999 1\n1 2\n"), ":2: the header"},
      {"a.mtx", matrix("pattern general", "2000000000 2000000000 1\n1 2\n"), ":2: the header"},
      {"a.mtx", matrix("pattern general", "2 2 999999999999999\n1 2\n"), ":2: the header"},
      {"a.graph", "2000000000 2000000000\n2\n1\n", ":1: the header"},
      {"a.clq", "p edge 99999999999999999999999 1\ne 1 2\n",
       ":1: '99999999999999999999999' is too"},
      {"a.sg", serialized({1L << 40, 1 << 30}, {}), ": the header"},
      {"a.sg", serialized({-1, -1}, {}), ": no .sg header"},
  });
}

TEST_CASE("what is no graph is named for what it is") {
  const std::string packed = gzipped("1 2\n2 3\n3 4\n");
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  check_refused({
      {"a.el", "", ": the file is empty"},
      {"a.sg", "", ": the file is empty"},
      {"a.el.gz", packed.substr(0, packed.size() - 5), ": the gzip data is cut off"},
      {"a.el.gz", damaged, ": the gzip data is damaged"},
      {"a.el.gz", "\n<!DOCTYPE html>\n", ":2: this is a web page"},
      {"a.txt", "404: Not Found", ":1: this is a web page"},
      {"a.sg", "version https://git-lfs.github.com/spec/v1\nsize 1\n", ":1: this is a Git LFS"},
      {"a.net", "*Vertices 2\n1 a\n2 b\n", ":1: this is XML, JSON, GML, DOT or Pajek"},
      {"a.zip", "PK\x03\x04", ": the zip data is cut off"},
      {"a.el", "1\0 \0002\0"s, ": this is binary data, or UTF-16"},
      {"a.el", "\xff\xfe\x31\0 "s, ": the UTF-16 text is cut off"},
  });
}

TEST_CASE("the first fault of a long file is the one reported") {
  std::string text;
  for (int line = 1; line <= 50000; ++line) {
    text += line >= 31007 && line % 7 == 31007 % 7 ? "8\r\n" : fmt::format("{} 1\r\n", line);
  }
  check_refused({{"a.el", text, ":31007: an edge needs two vertices"}});
}

}  // namespace
}  // namespace ksweep::test
