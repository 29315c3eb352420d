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

struct Named {
  std::string_view extension;
  Reader read;
};

constexpr Named named_formats[] = {
    {".sg", read_serialized},    {".wsg", read_serialized}, {".mtx", read_matrix_market},
    {".mm", read_matrix_market}, {".gr", read_dimacs},      {".col", read_dimacs},
    {".clq", read_dimacs},       {".dimacs", read_dimacs},  {".graph", read_metis},
    {".metis", read_metis},      {".el", read_edge_list},   {".wel", read_weighted_edge_list},
    {".edges", read_table},      {".edgelist", read_table}, {".adjlist", read_adjacency_list},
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
    {"strict graph ", other_format},
    {"strict digraph ", other_format},
    {"creator \"", other_format},
    {"*vertices", other_format},
    {"*network", other_format},
};

void refuse_other_content(std::string_view text) {
  if (text.starts_with("\x93NUMPY")) refuse({}, "this is a .npy array; save it with savetxt");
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
RawGraph read_table_or_metis(std::string_view text, const LoadOptions& options) {
  try {
    return read_table(text, options);
  } catch (const Fault& as_table) {
    try {
      RawGraph raw = read_metis(text, options);
      if (raw.report.notes.empty()) return raw;
    } catch (const Fault&) {
      throw as_table;
    }
    throw;
  }
}

Reader reader_by_content(std::string_view content, std::string_view extension) {
  if (starts_as_serialized(content)) return read_serialized;
  const bool may_be_serialized =
      (extension == ".sg" || extension == ".wsg") && !content.empty() && content[0] <= 1;
  if (!may_be_serialized) refuse_other_content(content);
  if (starts_as_matrix_market(content)) return read_matrix_market;
  if (starts_as_dimacs(content)) return read_dimacs;
  return starts_as_adjacency_list(content) ? read_adjacency_list : nullptr;
}

}  // namespace

std::string format_extension(const std::string& path) {
  std::string name = lower_case(path.substr(path.rfind('/') + 1));
  for (const std::string_view packing : {".gz", ".bz2", ".xz", ".zst"}) {
    if (name.ends_with(packing)) name.resize(name.size() - packing.size());
  }
  return name.substr(std::min(name.rfind('.'), name.size()));
}

bool names_graph_format(std::string_view extension) {
  return std::ranges::count(named_formats, extension, &Named::extension) != 0;
}

Reader choose_reader(std::string_view content, std::string_view extension, bool has_columns) {
  const Reader sure = reader_by_content(content, extension);
  if (sure != nullptr && has_columns)
    refuse({}, "this file's format has no columns to choose; leave columns out, or empty");
  if (sure != nullptr) return sure;
  if (has_columns || extension == ".csv" || extension == ".tsv") return read_table;
  const auto* named = std::ranges::find(named_formats, extension, &Named::extension);
  return named != std::end(named_formats) ? named->read : read_table_or_metis;
}

}  // namespace ksweep::graph
