#include "cluster/shell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace ksweep {
namespace {

bool is_control(unsigned char byte) { return byte < 0x20 || byte == 0x7F; }

}  // namespace

bool has_control_character(std::string_view text) { return std::ranges::any_of(text, is_control); }

bool is_variable_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

// $'...' keeps a word on its line, and tells shellcheck that nothing in it is meant to expand.
std::string bash_word(const std::string& text) {
  if (!has_control_character(text) && text.find_first_of("$`\\'\"") == std::string::npos) {
    // In an array, a bare comma looks like a slip.
    const std::string word = shell_word(text);
    return word == text && text.find(',') != std::string::npos ? "'" + text + "'" : word;
  }
  std::string word = "$'";
  for (const unsigned char byte : text) {
    if (byte == '\n') {
      word += "\\n";
    } else if (is_control(byte)) {
      word += fmt::format("\\{:03o}", byte);
    } else {
      if (byte == '\\' || byte == '\'') word += '\\';
      word += static_cast<char>(byte);
    }
  }
  return word + "'";
}

std::string bash_words(const TextList& words) {
  TextList quoted(words.size());
  std::ranges::transform(words, quoted.begin(), bash_word);
  return join(quoted, " ");
}

std::string bash_rows(const std::vector<TextList>& rows) {
  std::string text;
  for (const TextList& row : rows) text += "  " + bash_words(row) + "\n";
  return text;
}

std::string bash_file(const std::string& path, const std::string& text) {
  std::string mark = "END_OF_FILE";
  while (text.find(mark) != std::string::npos) mark += '_';
  return fmt::format("cat >{0} <<'{1}'\n{2}{1}\n", bash_word(path), mark, text);
}

std::string fill_in(std::string_view form, const std::map<std::string, std::string>& parts) {
  std::string text;
  for (std::size_t at = form.find('@'); at != std::string_view::npos; at = form.find('@')) {
    const std::size_t end = form.find('@', at + 1);
    const auto part = parts.find(std::string(form.substr(at + 1, end - at - 1)));
    text += form.substr(0, at);
    text += part != parts.end() ? part->second : "@";
    form.remove_prefix((part != parts.end() ? end : at) + 1);
  }
  return text.append(form);
}

}  // namespace ksweep
