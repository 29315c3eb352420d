#include "report/markup_text.hpp"

#include <cctype>
#include <map>

#include "support/text.hpp"

namespace ksweep {

std::string markdown_text(std::string_view text) {
  const std::string safe = printable(text);
  const auto is_word = [&](std::size_t i) {
    return i < safe.size() && std::isalnum(static_cast<unsigned char>(safe[i])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < safe.size(); ++i) {
    const bool is_markup =
        safe[i] == '_' ? !is_word(i - 1) || !is_word(i + 1)
                       : std::string_view("\\|`*[]<>&~$").find(safe[i]) != std::string::npos;
    if (is_markup) escaped += '\\';
    escaped += safe[i];
  }
  return escaped;
}

std::string latex_text(std::string_view text) {
  // At the start of a row, [ and * would be read as arguments of the \\ before them.
  static const std::map<char, std::string_view> spellings{{'\\', R"(\textbackslash{})"},
                                                          {'^', R"(\textasciicircum{})"},
                                                          {'~', R"(\textasciitilde{})"},
                                                          {'<', R"(\textless{})"},
                                                          {'>', R"(\textgreater{})"},
                                                          {'|', R"(\textbar{})"},
                                                          {'"', R"(\texttt{"})"},
                                                          {'`', R"(\textasciigrave{})"},
                                                          {'[', "{[}"},
                                                          {']', "{]}"},
                                                          {'*', "{*}"}};
  std::string escaped;
  for (const char byte : printable(text)) {
    if (const auto spelling = spellings.find(byte); spelling != spellings.end()) {
      escaped += spelling->second;
      continue;
    }
    if (std::string_view("#$%&_{}").find(byte) != std::string::npos) escaped += '\\';
    // A pair of these would be set as one dash or quotation mark.
    if ((byte == '-' || byte == '\'' || byte == ',') && escaped.ends_with(byte)) escaped += "{}";
    escaped += byte;
  }
  return escaped;
}

}  // namespace ksweep
