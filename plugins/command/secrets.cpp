#include "secrets.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace ksweep::command {
namespace {

// Anything shorter occurs by chance.
constexpr std::size_t shortest_telling = 6;

bool is_in_word(unsigned char byte) { return std::isalnum(byte) != 0; }

}  // namespace

bool names_secret(std::string_view variable) {
  std::string name(variable);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name.ends_with("_KEY") || name.ends_with("_PASS") ||
         std::ranges::any_of(
             TextList{"TOKEN", "SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL", "APIKEY"},
             [&](const std::string& word) { return name.find(word) != std::string::npos; });
}

Secrets::Secrets() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string setting = *entry;
    const std::string variable = setting.substr(0, setting.find('='));
    if (names_secret(variable) && setting.size() > variable.size() + shortest_telling) {
      add(variable, setting.substr(variable.size() + 1));
    }
  }
}

void Secrets::add(const std::string& variable, const std::string& value) {
  if (value.empty()) return;
  values_.emplace(value, variable);
  pieces_.emplace(value, variable);
  // A program may quote or escape the rest, or print one part, as the password of a URL.
  for (auto word = value.begin(); word != value.end();) {
    const auto end = std::find_if_not(word, value.end(), is_in_word);
    if (static_cast<std::size_t>(end - word) >= shortest_telling)
      pieces_.emplace(std::string(word, end), variable);
    word = std::find_if(end, value.end(), is_in_word);
  }
}

std::string Secrets::hide(std::string_view text) const { return hide(text, pieces_); }

std::string Secrets::hide_in_answer(const std::string& answer, bool is_number) const {
  Variables hidden = values_;
  std::erase_if(hidden, [&](const auto& secret) {
    return !names_secret(secret.second) && (is_number || secret.first.size() < shortest_telling);
  });
  return hide(answer, hidden);
}

std::string Secrets::hide(std::string_view text, const Variables& hidden) {
  std::string shown;
  for (std::size_t i = 0; i < text.size();) {
    const auto found = std::ranges::find_if(hidden, [&](const auto& secret) {
      const std::size_t end = i + secret.first.size();
      if (!text.substr(i).starts_with(secret.first)) return false;
      return secret.first.size() >= shortest_telling || names_secret(secret.second) ||
             ((i == 0 || !is_in_word(text[i - 1])) &&
              (end == text.size() || !is_in_word(text[end])));
    });
    if (found == hidden.end()) {
      shown += text[i++];
    } else {
      shown += "{env." + found->second + "}";
      i += found->first.size();
    }
  }
  return shown;
}

}  // namespace ksweep::command
