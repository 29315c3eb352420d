#include "plan/chains.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>
#include <vector>

namespace ksweep {
namespace {

constexpr std::size_t most_bytes = 2 << 20;
constexpr std::size_t most_levels = 1000;  // as in SQLite

constexpr std::array comparisons{"<", "<=", ">", ">=", "=", "==", "!=", "<>"};
// What an operand of a comparison cannot contain.
constexpr std::array separators{",",    "and",    "or",   "not",    "is",   "in",      "like",
                                "glob", "escape", "when", "then",   "else", "between", "select",
                                "from", "where",  "on",   "having", "as",   "by"};

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

std::size_t token_length(std::string_view sql) {
  using Ends = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] : {Ends{"'", "'"}, Ends{"\"", "\""}, Ends{"`", "`"},
                                    Ends{"[", "]"}, Ends{"--", "\n"}, Ends{"/*", "*/"}}) {
    if (!sql.starts_with(open)) continue;
    const std::size_t end = sql.find(close, open.size());
    return end == std::string_view::npos ? sql.size() : end + close.size();
  }
  for (const std::string_view sign : {"->>", "->", "<<", ">>", "<=", ">=", "==", "!=", "<>"}) {
    if (sql.starts_with(sign)) return sign.size();
  }
  return std::max<std::size_t>(std::ranges::find_if_not(sql, is_in_word) - sql.begin(), 1);
}

// The comparisons since the last separator at one depth of nesting, as places in the output.
struct Chain {
  std::size_t begin = 0;
  std::size_t last_operand = 0;
  int links = 0;
  bool is_case = false;  // elsewhere "end" may be a parameter
};

// In brackets, so that a NOT before it denies all of it. A line end closes any comment.
void close(const Chain& chain, std::string& out) {
  if (chain.links < 2) return;
  out.insert(chain.begin, " (");
  out += "\n) ";
}

}  // namespace

std::optional<std::string> expand_chains(std::string_view sql) {
  std::string out;
  std::vector<Chain> nested(1);
  while (!sql.empty()) {
    const std::string_view token = sql.substr(0, token_length(sql));
    sql.remove_prefix(token.size());
    std::string word(token);
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });

    Chain& chain = nested.back();
    if (std::ranges::count(comparisons, word) != 0) {
      if (++chain.links > 1) out += " AND " + out.substr(chain.last_operand);
      out += token;
      chain.last_operand = out.size();
    } else if (std::ranges::count(separators, word) != 0) {
      close(chain, out);
      out += token;
      chain = {.begin = out.size(), .is_case = chain.is_case};
    } else if (nested.size() > 1 && word == (chain.is_case ? "end" : ")")) {
      close(chain, out);
      out += token;
      nested.pop_back();
    } else {
      out += token;
      if (word == "(" || word == "case") {
        nested.push_back({.begin = out.size(), .is_case = word == "case"});
      }
    }
    if (out.size() > most_bytes || nested.size() > most_levels) return std::nullopt;
  }
  close(nested.back(), out);
  return out;
}

}  // namespace ksweep
