// A graph kernel's answer as CSV, for a problem's save(): vertices by name first, the value last.
#pragma once

#include <concepts>
#include <ksweep/sdk/save.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ksweep/graph/names.hpp"

namespace ksweep::graph {

class AnswerTable {
 public:
  // Writes the header. A further table of one answer needs an ending of its own, as "cliques.csv".
  AnswerTable(const Save& save, const std::vector<std::string>& columns,
              std::string ending = "csv");

  // A cell is a number, a text such as names.name(v), or a vector of texts for several cells.
  template <class... Cells>
  void row(const Cells&... cells) {
    (add(cells), ...);
    end_row();
  }

 private:
  void add(std::integral auto number) { (line_ += std::to_string(number)) += ','; }
  void add(double number);
  void add(std::string_view text);
  void add(const std::vector<std::string>& texts);
  void end_row();

  const Save& save_;
  std::string ending_;
  std::string line_;
  bool has_guarded_name_ = false;
};

// The table `vertex,COLUMN`.
template <class Value>
void save_vertex_values(const Save& save, const VertexNames& names, const std::string& column,
                        std::span<Value> values) {
  AnswerTable table(save, {"vertex", column});
  for (Vertex v = 0; v < values.size(); ++v) table.row(names.name(v), values[v]);
}

// How many of `count` things, such as "cliques", to list. Tells the user if that is not all.
std::uint64_t count_to_list(const Save& save, std::uint64_t count, const char* things);

}  // namespace ksweep::graph
