#include "ksweep/graph/answer_table.hpp"

#include <fmt/core.h>

#include <iterator>
#include <utility>

#include "support/formulas.hpp"

namespace ksweep::graph {

AnswerTable::AnswerTable(const Save& save, const std::vector<std::string>& columns,
                         std::string ending)
    : save_(save), ending_(std::move(ending)) {
  row(columns);
}

// With the fewest digits that read back as the same double.
void AnswerTable::add(double number) { fmt::format_to(std::back_inserter(line_), "{},", number); }

void AnswerTable::add(std::string_view text) {
  const bool is_quoted = text.find_first_of(",;\" \t\r\n#") != std::string_view::npos;
  if (is_quoted) line_ += '"';
  if (needs_formula_guard(text)) {
    line_ += '\'';
    if (!std::exchange(has_guarded_name_, true))
      save_.remark("names that a spreadsheet would run as formulas have a ' in front");
  }
  for (const char c : text) line_.append(c == '"' ? 2 : 1, c);
  line_ += is_quoted ? "\"," : ",";
}

void AnswerTable::add(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) add(text);
}

void AnswerTable::end_row() {
  if (!line_.empty()) line_.back() = '\n';
  save_.write(ending_, line_);
  line_.clear();
}

std::uint64_t count_to_list(const Save& save, std::uint64_t count, const char* things) {
  if (count <= save.limit()) return count;
  save.remark(ksweep::detail::concatenate("listed ", save.limit(), " of the ", count, ' ', things,
                                          "; --save-limit N lists more"));
  return save.limit();
}

}  // namespace ksweep::graph
