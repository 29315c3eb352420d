// Lines, words and numbers, and the refusal of a file.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "edges.hpp"
#include "readers/digits.hpp"

namespace ksweep::graph {

// Points into the file, so that lines are counted only when something is wrong.
struct Fault : std::runtime_error {
  Fault(std::string_view place, const std::string& cause)
      : std::runtime_error(cause), where(place.data()) {}
  const char* where;  // null if no line is to blame
};

template <class... Arguments>
[[noreturn]] void refuse(std::string_view where, fmt::format_string<Arguments...> cause,
                         Arguments&&... arguments) {
  throw Fault(where, fmt::format(cause, std::forward<Arguments>(arguments)...));
}

size_t line_number(std::string_view text, const char* where);

// For a message: in quotes, shortened, and with invisible and non-ASCII bytes spelt out.
std::string shown(std::string_view text);
std::string lower_case(std::string_view text);

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Lines end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

  bool next(std::string_view& line) {
    if (next_ == end_) return false;
    const char* stop = next_;
    while (stop != end_ && (static_cast<unsigned char>(*stop) > '\r' || !is_line_end(*stop)))
      ++stop;
    take_up_to(stop, line);
    return true;
  }

  // The next line that is not blank and starts with none of `comment_marks`, trimmed.
  bool next_content(std::string_view& line, std::string_view comment_marks) {
    while (next(line)) {
      line = trimmed(line);
      if (line.empty()) continue;
      if (is_digit(line[0]) || comment_marks.find(line[0]) == std::string_view::npos) return true;
    }
    return false;
  }

  // The short way through the commonest line: takes it only if it is just so many numbers with
  // one separator between them, for which ' ' may be a tab too.
  bool next_numbers(std::string_view& line, std::span<uint64_t> numbers, char separator) {
    const char other = separator == ' ' ? '\t' : separator;
    const char* stop = next_;
    for (size_t i = 0;; ++stop) {
      if (!scan_digits(stop, end_, numbers[i]) || stop == end_) return false;
      if (++i == numbers.size()) break;
      if (*stop != separator && *stop != other) return false;
    }
    if (!is_line_end(*stop)) return false;
    take_up_to(stop, line);
    return true;
  }

  std::string_view rest() const { return {next_, end_}; }

 private:
  void take_up_to(const char* stop, std::string_view& line) {
    line = {next_, stop};
    if (stop != end_ && *stop == '\r') ++stop;
    if (stop != end_ && *stop == '\n') ++stop;
    next_ = stop;
  }

  const char* next_;
  const char* end_;
};

// Runs of whole lines, for parsing in parallel.
std::vector<std::string_view> split_into_chunks(std::string_view text);

// Each of these takes the whole of `text`, or gives nothing.
std::optional<uint64_t> to_integer(std::string_view text);
std::optional<double> to_real(std::string_view text);

// As in 1,700 or 1.700, but not 0,700 or 1,7.
bool may_mark_thousands(std::string_view number, char mark);

// A finite number that is not negative, with a decimal point or comma.
Weight to_weight(std::string_view text, bool comma_is_decimal = false);

// The blank-separated words of a line.
class Words {
 public:
  explicit Words(std::string_view line)
      : line_(line), next_(line.data()), end_(line.data() + line.size()) {}

  bool at_end() {
    while (next_ != end_ && is_blank(*next_)) ++next_;
    return next_ == end_;
  }

  // Empty at the end of the line.
  std::string_view word() {
    at_end();
    const char* const start = next_;
    while (next_ != end_ && !is_blank(*next_)) ++next_;
    return {start, next_};
  }

  // `what` names the word in a refusal.
  std::string_view required(const char* what) {
    if (at_end()) refuse(line_, "{} is missing from {}; is the file cut off?", what, shown(line_));
    return word();
  }

  uint64_t integer(const char* what) {
    at_end();
    const char* stop = next_;
    uint64_t value = 0;
    if (!scan_digits(stop, end_, value) || (stop != end_ && !is_blank(*stop))) refuse_integer(what);
    next_ = stop;
    return value;
  }

  // An id from 1 to `count`, as a Vertex from 0.
  Vertex vertex(Vertex count) {
    const uint64_t id = integer("a vertex id");
    if (id - 1 >= count) refuse_vertex(id, count);
    return static_cast<Vertex>(id - 1);
  }

 private:
  [[noreturn]] void refuse_integer(const char* what);
  [[noreturn]] void refuse_vertex(uint64_t id, Vertex count) const;

  std::string_view line_;
  const char* next_;
  const char* end_;
};

// Calls parse(lines, sink) in parallel, for runs of lines that together make up `text`.
template <class Parse>
std::vector<EdgeBatch> parse_in_parallel(std::string_view text, bool weighted, const Parse& parse) {
  const std::vector<std::string_view> chunks = split_into_chunks(text);
  EdgeCollector collector(weighted);
  parallel_for(chunks.size(), [&](size_t i) { parse(Lines(chunks[i]), collector.sink()); });
  return collector.take();
}

// Refuses the sizes in a header if no file of this length could hold such a graph.
Vertex checked_vertex_count(std::string_view header, uint64_t vertices, uint64_t edges,
                            size_t bytes_left);

// Refuses a file that holds another number of `things` than its header says.
void check_declared(std::string_view header, uint64_t declared, uint64_t found, const char* things);

}  // namespace ksweep::graph
