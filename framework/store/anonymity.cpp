#include "store/anonymity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "core/numbers.hpp"
#include "support/hash.hpp"
#include "support/replace.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view path_ends = " \t\r\n\"'`\\,;:()[]<>";
constexpr std::string_view host_member = R"("host":")";

bool is_in_word(unsigned char byte) { return std::isalnum(byte) != 0 || byte >= 0x80; }

// What follows each `mark` in `text`, up to any of `ends`.
TextList words_after(std::string_view text, std::string_view mark, std::string_view ends) {
  TextList words;
  for (std::size_t found = 0; (found = text.find(mark)) != npos;) {
    text.remove_prefix(found + mark.size());
    words.emplace_back(text.substr(0, text.find_first_of(ends)));
  }
  return words;
}

std::string_view file_name(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return path.substr(path.rfind('/') + 1);
}

// An apostrophe inside a word, as in O'Brien, ends nothing.
std::size_t find_end(std::string_view text, std::string_view ends) {
  std::size_t end = text.find_first_of(ends);
  while (end != npos && end + 1 < text.size() && text[end] == '\'' && is_in_word(text[end + 1])) {
    end = text.find_first_of(ends, end + 1);
  }
  return end;
}

// Where a path without quotes ends. It goes on past a blank if a slash follows within a few words,
// as in /data/My Graphs (old)/g.txt: to take too much is the safe mistake.
std::size_t end_of_bare_path(std::string_view text) {
  constexpr std::ptrdiff_t most_blanks = 5;
  for (std::size_t end = find_end(text, path_ends);;) {
    const std::size_t slash = text.find('/', end);
    if (slash == npos) return end;
    const std::string_view between = text.substr(end, slash - end);
    const bool is_one_name = between.find_first_of("\t\r\n\"`:;=<>#") == npos &&
                             between.find("\\n") == npos && between.find(" ~") == npos &&
                             std::string_view(" '([,").find(between.back()) == npos &&
                             !between.ends_with("-I") && !between.ends_with("-L") &&
                             std::ranges::count(between, ' ') <= most_blanks;
    if (!is_one_name) return end;
    const std::size_t further = find_end(text.substr(slash), path_ends);
    end = further == npos ? npos : slash + further;
  }
}

// The length of the absolute path that `rest` starts with, or 0.
std::size_t path_length(std::string_view before, std::string_view rest) {
  if (rest.size() < 2 || (rest[0] != '/' && rest[0] != '~') || rest[1] == ' ') return 0;
  const char previous = before.empty() ? ' ' : before.back();
  const bool starts_word = path_ends.find(previous) != npos || previous == '=' ||
                           before.ends_with("-I") || before.ends_with("-L") ||
                           before.ends_with("\\n");
  // As in "graph=/home/Jane Doe/g.txt".
  const std::size_t opening = before.find_last_of(path_ends);
  const bool is_quoted = opening != npos && (before[opening] == '"' || before[opening] == '\'');
  const bool is_comment_or_url = rest.starts_with("/*") || (rest.starts_with("//") && !is_quoted);
  if (!starts_word || is_comment_or_url) return 0;
  const std::size_t end = !is_quoted
                              ? end_of_bare_path(rest)
                              : find_end(rest, before[opening] == '"' ? "\"\\\n" : "\"'\\\n");
  // A blank after a backslash, as a shell has it, ends nothing.
  const bool is_escaped =
      end != npos && (rest.substr(end).starts_with("\\ ") || rest.substr(end).starts_with("\\\\ "));
  const std::string_view path = rest.substr(0, is_escaped ? end_of_bare_path(rest) : end);
  return path.find('/', 1) != npos ? path.size() : 0;
}

std::string without_folders(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t length = path_length(text.substr(0, i), text.substr(i));
    out += length > 0 ? file_name(text.substr(i, length)) : text.substr(i, 1);
    i += std::max<std::size_t>(length, 1);
  }
  return out;
}

// Whole words only, and never the name of a JSON member.
void replace_word(std::string& text, const std::string& word, const std::string& replacement) {
  for (std::size_t at = 0; (at = text.find(word, at)) != npos;) {
    const std::size_t end = at + word.size();
    const bool is_whole = (at == 0 || !is_in_word(text[at - 1])) && !is_in_word(text[end]);
    const bool goes = is_whole && text.compare(end, 2, "\":") != 0;
    if (goes) text.replace(at, word.size(), replacement);
    at += goes ? replacement.size() : 1;
  }
}

}  // namespace

Anonymizer::Anonymizer(const Connection& database)
    : kept_words_{"run", "load", "upload", "prepare", "download", "gpu", "host", "user", "root"} {
  for (const std::string& id : database.texts("SELECT id FROM campaign ORDER BY key LIMIT 1")) {
    salt_ = id;
  }
  for (const char* column : {"kernel", "variant", "device", "status", "timer", "cache"}) {
    for (std::string& word : database.texts(fmt::format("SELECT DISTINCT {} FROM trial", column))) {
      kept_words_.insert(std::move(word));
    }
  }
  if (const char* user = std::getenv("USER")) learn_name("user", user);
}

// An alias owes nothing to the name, and differs between databases, whose hosts must stay apart.
void Anonymizer::learn_name(std::string_view kind, const std::string& name) {
  if (name.empty()) return;
  std::string& alias = aliases_.try_emplace(name, "user").first->second;
  if (kind == "user" || alias != "user") return;
  alias = fmt::format("{}-{}", kind,
                      hash_of({salt_, kind, std::to_string(numbered_[kind]++)}).substr(0, 6));
  if (kind == "host" && name[0] != '.') aliases_.emplace(name.substr(0, name.find('.')), alias);
}

// Nothing in a message shows where such a folder's name ends.
void Anonymizer::learn_folders(std::string folder) {
  for (; folder.starts_with('/') && folder.find_first_of(path_ends) != npos;
       folder.resize(folder.rfind('/'))) {
    phrases_.emplace(folder, "/-/folder");
  }
}

void Anonymizer::learn(const TextList& columns, const Row& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto* text = std::get_if<std::string>(&row[i]);
    if (text == nullptr) continue;
    if (columns[i] == "host") learn_name("host", *text);
    if (columns[i] == "device_uuid") learn_name("GPU", *text);
    for (const std::string& host : words_after(*text, host_member, "\"")) learn_name("host", host);
    for (const std::string& uuid : words_after(*text, R"("uuid":")", "\"")) learn_name("GPU", uuid);
    for (const char* homes : {"/home/", "/Users/", "/users/"}) {
      for (const std::string& rest : words_after(*text, homes, "\"\n")) {
        const std::string path = rest.substr(0, end_of_bare_path(rest));
        learn_name("user", path.substr(0, path.find('/')));
      }
    }
    if (columns[i] == "directory") learn_folders(*text);
    if (columns[i].ends_with("_path")) learn_folders(text->substr(0, text->rfind('/')));
    for (const std::string& rest : words_after(*text, "\"/", "\"")) {
      if (columns[i] == "recipe") learn_folders("/" + rest.substr(0, rest.rfind('/')));
    }
    // Earlier versions stored the launcher's arguments, in messages too.
    for (const std::string& launcher : words_after(*text, R"("KSWEEP_LAUNCHER":")", "\"")) {
      const TextList words = split_words(launcher);
      if (words.size() > 1) phrases_.emplace(join(words, " "), words[0]);
    }
  }
}

std::string Anonymizer::without_names(std::string text) const {
  for (const auto& [name, alias] : aliases_) {
    if (text.find(name) == npos) continue;
    if (!kept_words_.contains(name) && !to_real(name)) {
      replace_word(text, name, alias);
    } else {
      replace_word(text, std::string(host_member) + name, std::string(host_member) + alias);
    }
  }
  return text;
}

void Anonymizer::apply(const TextList& columns, Row& row) const {
  for (std::size_t i = 0; i < row.size(); ++i) {
    auto* text = std::get_if<std::string>(&row[i]);
    if (text == nullptr || text->empty()) continue;
    if (columns[i] == "host") {
      *text = aliases_.at(*text);
    } else if (columns[i] == "environment") {
      *text = "{}";
    } else if (columns[i] == "directory") {
      *text = ".";
    } else {
      for (const auto& [phrase, replacement] : phrases_) {
        *text = replace_all(*text, phrase, replacement);
      }
      *text = without_names(columns[i].ends_with("_path") ? std::string(file_name(*text))
                                                          : without_folders(*text));
    }
  }
}

}  // namespace ksweep
