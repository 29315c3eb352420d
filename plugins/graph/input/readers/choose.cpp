// Tells a file's format: by its content where that is unmistakable, and otherwise by its name.
#include <algorithm>

#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

struct Signature {
  std::string_view start;
  const char* cause;
};

constexpr const char* web_page =
    "this is a web page or a server's error message, not a graph; download the raw file again";
constexpr const char* other_format =
    "this is XML, JSON, GML, DOT or Pajek, which cannot be read; export an edge list or a CSV file";

constexpr Signature archives[] = {
    {"PK\x03\x04", "this is a zip archive or a spreadsheet; unpack it, or save it as CSV"},
    {"BZh91AY", "this is compressed with bzip2; unpack it with bunzip2"},
    {"\xfd\x37zXZ", "this is compressed with xz; unpack it with unxz"},
    {"\x28\xb5\x2f\xfd", "this is compressed with zstd; unpack it with unzstd"},
    {"\x1f\x8b", "this is gzipped twice; unpack it once with gunzip"},
};

// In lower case. Most of these could pass for edges between named vertices.
constexpr Signature impostors[] = {
    {"version https://git-lfs", "this is a Git LFS pointer, not the graph; run git lfs pull"},
    {"<!doctype", web_page},
    {"<html", web_page},
    {"<head>", web_page},
    {"404: ", web_page},
    {"404 not found", web_page},
    {"404 page not found", web_page},
    {"403 forbidden", web_page},
    {"not found", web_page},
    {"access denied", web_page},
    {"<?xml", other_format},
    {"<graphml", other_format},
    {"<gexf", other_format},
    {"{", other_format},
    {"[", other_format},
    {"graph [", other_format},
    {"graph {", other_format},
    {"digraph ", other_format},
    {"creator \"", other_format},
    {"*vertices", other_format},
    {"*network", other_format},
};

void refuse_archives(std::string_view bytes) {
  for (const auto& [start, cause] : archives) {
    if (bytes.starts_with(start)) refuse({}, "{}", cause);
  }
  if (bytes.size() >= 512 && bytes.substr(257, 5) == "ustar" && bytes[99] == '\0') {
    refuse({}, "this is a tar archive; unpack it with tar xf, and name the graph inside");
  }
}

void refuse_other_content(std::string_view text) {
  if (text.substr(0, 4096).find('\0') != std::string_view::npos) {
    refuse({}, "this is binary data, or UTF-16 text with no byte order mark; save it as UTF-8");
  }
  std::string_view first_line;
  if (!Lines(text).next_content(first_line, "")) {
    refuse({}, "the file is empty; if it is a download, fetch it again");
  }
  const std::string line = lower_case(first_line.substr(0, 64));
  for (const auto& [start, cause] : impostors) {
    if (line.starts_with(start)) refuse(first_line, "{}", cause);
  }
}

// METIS has no mark of its own, but its reader checks so much that nothing else gets through.
RawGraph read_edge_list_or_metis(std::string_view text, const LoadOptions& options) {
  try {
    return read_edge_list(text, options);
  } catch (const Fault& as_edge_list) {
    try {
      RawGraph raw = read_metis(text, options);
      if (raw.report.notes.empty()) return raw;
    } catch (const Fault&) {
      throw as_edge_list;
    }
    throw;
  }
}

}  // namespace

std::string format_extension(const std::string& path) {
  std::string name = lower_case(path.substr(path.rfind('/') + 1));
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

Reader choose_reader(std::string_view content, std::string_view extension) {
  const auto named = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::find(extensions, extension) != extensions.end();
  };
  refuse_archives(content);
  if (starts_as_serialized(content)) return read_serialized;
  if (!named({".sg", ".wsg"}) || content.empty() || content[0] > 1) refuse_other_content(content);
  if (starts_as_matrix_market(content)) return read_matrix_market;
  if (starts_as_dimacs(content)) return read_dimacs;
  if (named({".sg", ".wsg"})) return read_serialized;
  if (named({".mtx", ".mm"})) return read_matrix_market;
  if (named({".gr", ".col", ".clq", ".dimacs"})) return read_dimacs;
  if (named({".graph", ".metis"})) return read_metis;
  if (named({".el", ".wel", ".csv", ".tsv", ".edges"})) return read_edge_list;
  return read_edge_list_or_metis;
}

}  // namespace ksweep::graph
