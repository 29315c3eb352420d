// Graphs as they are downloaded.
#include <archive.h>
#include <archive_entry.h>

#include "cases.hpp"

namespace ksweep::test {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

// `format` and `filter` are libarchive's names; the format "raw" only compresses.
std::string packed(const char* format, const std::string& filter, const Files& files) {
  const Scratch scratch;
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  if (!filter.empty()) archive_write_add_filter_by_name(writer, filter.c_str());
  archive_write_open_filename(writer, scratch.path("packed").c_str());
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  REQUIRE(archive_write_free(writer) == ARCHIVE_OK);
  return read_file(scratch.path("packed"));
}

constexpr const char* path_edges = "1 2\n2 3\n";
constexpr const char* path_matrix =
    "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n";

TEST_CASE("a packed graph is read, and one that is cut off or damaged is refused") {
  std::string edges;
  for (int v = 0; v < 3000; ++v) edges += fmt::format("{} {}\n", v, v * v % 2999);
  const Scratch scratch;
  const graph::Graph plain = graph::load_graph(scratch.write("a.el", edges)).graph;
  std::vector<std::string> forms{packed("zip", "", {{"a.el", edges}})};
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd"}) {
    for (const char* format : {"raw", "pax"})
      forms.push_back(packed(format, filter, {{"a.el", edges}}));
  }
  for (const std::string& form : forms) {
    CAPTURE(&form - forms.data());
    CHECK(graph::load_graph(scratch.write("download", form)).graph == plain);
    CHECK_THROWS_WITH(graph::load_graph(scratch.write("download", form.substr(0, form.size() / 2))),
                      contains("cut off"));
    if (form.starts_with("\x28\xb5")) continue;  // zstd's checksum is optional
    std::string damaged = form;
    damaged[form.size() / 2] ^= 1;
    CHECK_THROWS_WITH(graph::load_graph(scratch.write("download", damaged)), contains("damaged"));
  }
}

TEST_CASE("the graph is chosen among an archive's files") {
  const auto tar = [](const Files& files) { return packed("pax", "", files); };
  const auto zip = [](const Files& files) { return packed("zip", "", files); };
  check_accepted({
      {"a.tar",
       tar({{"p/p_b.mtx", "x"}, {"p/p.mtx", path_matrix}, {"p/p_nodename.txt", "x"}}),
       "1-2 2-3",
       {},
       "read the archive's 'p/p.mtx'"},
      {"a.tar", tar({{"p/README.p", "x"}, {"p/out.p", path_edges}, {"p/ent.p.name", "x"}}),
       "1-2 2-3"},
      {"a.zip", zip({{"nodes.csv", "x"}, {"edges.csv", path_edges}, {"__MACOSX/._edges.csv", "x"}}),
       "1-2 2-3"},
      {"a.zip", zip({{"readme.txt", "x"}, {"roads.txt.gz", gzipped(path_edges)}}), "1-2 2-3"},
      {"a.graph.xz", packed("raw", "xz", {{"", "3 1\n2\n1\n\n"}}), "1-2 3"},
  });
  check_refused({
      {"a.zip", zip({{"a.el", path_edges}, {"b.mtx", path_matrix}}),
       ": the archive may hold several graphs ('a.el', 'b.mtx')"},
      {"a.npz", zip({{"indices.npy", "x"}}), ": no file in the archive ('indices.npy') is a graph"},
      {"a.xlsx", zip({{"[Content_Types].xml", "x"}}), ": this is a spreadsheet"},
      {"a.zip", zip({{"b.el", "1 2\n3\n"}}), ": b.el:2: an edge needs two vertices"},
      {"a.gz", gzipped(gzipped(gzipped(gzipped(path_edges)))), ": it is packed more than 3 times"},
  });
}

TEST_CASE("what unpacks like a bomb is refused, wherever it lies") {
  const std::string megabyte = gzipped(std::string(1 << 20, '\n'));
  std::string bomb;
  for (int i = 0; i < 4096; ++i) bomb += megabyte;
  const Scratch scratch;
  for (const std::string& stored : {bomb, packed("zip", "", {{"a.el.gz", bomb}})}) {
    CHECK_THROWS_WITH(graph::load_graph(scratch.write("download", stored)),
                      contains("over 64 MiB plus 250 times its size"));
  }
}

}  // namespace
}  // namespace ksweep::test
