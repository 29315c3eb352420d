#include "declaration.hpp"

#include <ksweep/sdk/failure.hpp>

#include "expression.hpp"
#include "text.hpp"

namespace ksweep::source {
namespace {

// Removes `mark` and all after it from `text`, and returns what came after it.
std::optional<std::string> cut_from(std::string& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) return std::nullopt;
  std::string after(trim(text.substr(at + mark.size())));
  if (after.empty()) fail("nothing follows '", trim(mark), "'");
  text.resize(at);
  return after;
}

// How an output is compared.
struct Rule {
  std::optional<double> relative;
  std::optional<double> absolute;
  bool is_in_any_order = false;
};

Rule cut_rule(std::string& text) {
  Rule given;
  for (Texts words = split_words(text); words.size() > 2; words = split_words(text)) {
    const std::string& key = words.back() == "any_order" ? words.back() : words[words.size() - 2];
    if (key == "any_order") {
      given.is_in_any_order = true;
    } else if (key == "rtol" || key == "atol") {
      const auto value = static_cast<double>(evaluate(words.back(), {}));
      if (value < 0) fail(key, " cannot be negative");
      (key == "rtol" ? given.relative : given.absolute) = value;
    } else {
      break;
    }
    text.resize(text.rfind(key));
  }
  return given;
}

void read_role_type_and_name(const std::string& text, bool is_array, Declaration& declared) {
  if (contains(text, "*")) fail("give a pointer as an array with a length, as in float x[n]");
  Texts words = split_words(text);
  std::erase(words, "const");
  declared.is_symbol = std::erase(words, "__constant__") + std::erase(words, "__device__") > 0;
  declared.role = is_array ? Role::input : Role::scalar;
  if (!words.empty() && (words[0] == "out" || words[0] == "scratch")) {
    if (!is_array) fail("only an array can be ", words[0], "; give it a length, as in sum[1]");
    if (declared.is_symbol) fail("a symbol can only be an input; pass an output as an argument");
    declared.role = words[0] == "out" ? Role::output : Role::scratch;
    words.erase(words.begin());
  }
  if (words.size() < 2 || !is_name(words.back())) {
    fail("it needs a type and a name, as in 'int n' or 'out float y[n]'");
  }
  declared.name = words.back();
  words.pop_back();
  declared.type = element_named(join(words, " "));
  declared.spelling = spelling_of(join(words, " "));
}

}  // namespace

Declaration parse_declaration(const std::string& text) {
  Declaration declared;
  std::string rest = text;
  const Rule rule = cut_rule(rest);
  declared.expected = cut_from(rest, "==").value_or("");
  declared.value = cut_from(rest, "=").value_or("");
  const std::optional<std::string> count = cut_from(rest, "[");
  if (count && count->find(']') != count->size() - 1) {
    fail("write an array as NAME[COUNT], with one length, and a tolerance as 'rtol 1e-4'");
  }
  if (count) declared.count = trim(count->substr(0, count->size() - 1));
  read_role_type_and_name(rest, count.has_value(), declared);

  const bool has_tolerance = rule.relative || rule.absolute;
  if (declared.role != Role::output &&
      (has_tolerance || rule.is_in_any_order || !declared.expected.empty())) {
    fail("only an output is compared; begin it with 'out'");
  }
  if (has_tolerance && !declared.type.is_real()) fail("integers must be equal; drop the tolerance");
  if (declared.role == Role::input && declared.value.empty()) {
    fail("an input needs '= random', '= NUMBER' or '= FILE.npy', and an output begins with 'out'");
  }
  if (declared.role == Role::scalar && declared.value.empty()) declared.value = declared.name;
  declared.tolerance = {rule.relative.value_or(detail::usual_tolerance(declared.type)),
                        rule.absolute.value_or(0), !has_tolerance};
  declared.is_in_any_order = rule.is_in_any_order;
  return declared;
}

std::optional<StructDeclaration> parse_struct(const std::string& text) {
  const std::size_t opening = text.find('{');
  if (opening == std::string::npos || contains(text.substr(0, opening), "=")) return std::nullopt;
  Texts head = split_words(text.substr(0, opening));
  std::erase(head, "struct");
  std::erase(head, "const");
  const std::string_view body = trim(std::string_view(text).substr(opening + 1));
  if (head.size() < 2 || !is_name(head.back()) || !body.ends_with('}') || contains(body, "{")) {
    fail("write a struct as 'Grid g { int n; float x[n] = random }', with no struct inside");
  }
  StructDeclaration declared{.name = head.back(),
                             .members = split_outer(body.substr(0, body.size() - 1), ';')};
  if (declared.members.empty()) fail("a struct needs members");
  head.pop_back();
  declared.type = join(head, " ");
  return declared;
}

}  // namespace ksweep::source
