#include "outline.hpp"

#include <algorithm>
#include <span>

#include "support/replace.hpp"

namespace ksweep::source {
namespace {

using Tokens = std::span<const std::string>;

bool is_type_word(const std::string& word) {
  constexpr std::string_view types[] = {"int",  "uint",  "unsigned", "bool", "long",  "short",
                                        "char", "float", "double",   "auto", "class", "typename"};
  return std::ranges::count(types, word) > 0 || word.ends_with("_t");
}

// The place of the bracket that closes the one at `opening`, or else the end.
std::size_t closing(Tokens tokens, std::size_t opening, std::string_view closer) {
  int depth = 0;
  for (std::size_t i = opening; i < tokens.size(); ++i) {
    depth += (tokens[i] == tokens[opening] ? 1 : 0) - (tokens[i] == closer ? 1 : 0);
    if (depth == 0) return i;
    if (tokens[i] == ";") break;
  }
  return tokens.size();
}

// The entries of the list between the brackets at `opening` and `end`.
Texts entries(Tokens tokens, std::size_t opening, std::size_t end) {
  const Tokens inside = tokens.subspan(opening + 1, end - opening - 1);
  Texts found = split_outer(join({inside.begin(), inside.end()}, " "), ',', "([{<", ")]}>");
  std::erase(found, "void");
  return found;
}

// `head` is what stands before a function's name.
Texts template_params(Tokens head) {
  const std::size_t opening = std::ranges::find(head, "template") - head.begin() + 1;
  if (opening >= head.size() || head[opening] != "<") return {};
  Texts names;
  for (const std::string& param : entries(head, opening, closing(head, opening, ">"))) {
    const Texts words = split_words(param.substr(0, param.find('=')));
    if (!words.empty()) names.push_back(words.back());
  }
  return names;
}

// Those before an = in the declaration that `tokens` begin with, unless it is a function's.
std::set<std::string> initialised_names(Tokens tokens) {
  std::set<std::string> names;
  std::string latest;
  for (std::size_t i = 0; i < tokens.size() && tokens[i] != ";"; ++i) {
    if (tokens[i] == "(" && names.empty() && !latest.starts_with("__")) break;
    if (tokens[i] == "=" || tokens[i] == "{") names.insert(latest);
    if (is_name(tokens[i])) latest = tokens[i];
    if (tokens[i] == "[") i = closing(tokens, i, "]");
  }
  return names;
}

// __global__, and the macros that stand for it.
std::set<std::string> kernel_marks(const std::map<std::string, Texts>& macros) {
  std::set<std::string> marks{"__global__"};
  const auto is_mark = [&](const std::string& word) { return marks.contains(word); };
  for (std::size_t known = 0; known != marks.size();) {
    known = marks.size();
    for (const auto& [name, words] : macros) {
      if (std::ranges::any_of(words, is_mark)) marks.insert(name);
    }
  }
  return marks;
}

}  // namespace

Outline::Outline(const std::string& code) {
  const Texts tokens = read_directives(code);
  words_.insert(tokens.begin(), tokens.end());
  read_declarations(tokens);
  read_functions(tokens);
}

// Returns the tokens of all other lines.
Texts Outline::read_directives(const std::string& code) {
  Texts others;
  const std::string spliced = replace_all(replace_all(code, "\r", ""), "\\\n", " ");
  for (const std::string& line : split_words(spliced, "\n")) {
    const Texts tokens = tokens_of(line);
    if (tokens.empty() || tokens[0] != "#") {
      others.insert(others.end(), tokens.begin(), tokens.end());
    } else if (tokens.size() > 2 && tokens[1] != "include") {
      const auto operands = tokens.begin() + 2;
      words_.insert(operands, tokens.end());
      if (tokens[1].starts_with("if") || tokens[1].starts_with("elif"))
        tested_.insert(operands, tokens.end());
      if (tokens[1] != "define") continue;
      Texts& meaning = macros_[*operands];
      meaning.insert(meaning.end(), operands + 1, tokens.end());
    }
  }
  return others;
}

void Outline::read_declarations(const Texts& tokens) {
  std::size_t list_end = 0;  // of the latest parameter list
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const std::string& token = tokens[i];
    const std::string& before = tokens[i - 1];
    if (i >= list_end && (token == "(" || (token == "<" && before == "template"))) {
      const std::size_t end = closing(tokens, i, token == "(" ? ")" : ">");
      list_end = end < tokens.size() ? end : 0;
    }
    if (before == "__constant__" || before == "__device__")
      initialised_.merge(initialised_names(Tokens(tokens).subspan(i)));
    if (is_type_word(before) && is_name(token) && contains(",>)=;[", tokens[i + 1]))
      (i < list_end ? parameters_ : variables_).insert(token);
  }
}

void Outline::read_functions(const Texts& tokens) {
  const std::set<std::string> marks = kernel_marks(macros_);
  const auto is_mark = [&](const std::string& word) { return marks.contains(word); };
  std::set<std::string> awaiting_constructor;
  std::size_t start = 0;  // of the declaration
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const std::string& name = tokens[i];
    if (contains(";{}", tokens[i - 1])) start = i;
    if (!is_name(name) || name.starts_with("__") || macros_.contains(name)) continue;
    const Tokens head = Tokens(tokens).subspan(start, i - start);
    if ((tokens[i - 1] == "struct" || tokens[i - 1] == "class") && contains("{:", tokens[i + 1]) &&
        functions_.emplace(name, Function{false, template_params(head)}).second) {
      awaiting_constructor.insert(name);
    }
    if (tokens[i + 1] != "(" || tokens[i - 1] == "~") continue;
    const std::size_t end = closing(tokens, i + 1, ")");
    if (end + 1 >= tokens.size()) continue;
    if (awaiting_constructor.erase(name) > 0) functions_[name].params = entries(tokens, i + 1, end);
    if (tokens[end + 1] != "{" && tokens[end + 1] != "noexcept") continue;
    const Function found{std::ranges::any_of(head, is_mark), template_params(head),
                         entries(tokens, i + 1, end)};
    Function& known = functions_.emplace(name, found).first->second;
    if (found.is_kernel && !known.is_kernel) known = found;
  }
}

const Function* Outline::function(const std::string& name) const {
  const auto found = functions_.find(name);
  return found != functions_.end() ? &found->second : nullptr;
}

bool Outline::has_template_parameter(const std::string& name) const {
  return std::ranges::any_of(functions_, [&](const auto& entry) {
    return std::ranges::count(entry.second.template_params, name) > 0;
  });
}

Texts Outline::kernels() const {
  Texts names;
  for (const auto& [name, function] : functions_) {
    if (function.is_kernel) names.push_back(name);
  }
  return names;
}

}  // namespace ksweep::source
