#include "support/expression_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/expression_tokens.hpp"

namespace ksweep {
namespace {

using Kind = Term::Kind;
using Tree = std::shared_ptr<const Term>;
using Trees = std::vector<Tree>;

// These bound the stack, and the time of one evaluation.
constexpr int most_brackets = 200;
constexpr std::size_t most_levels = 1000;
constexpr std::size_t most_terms = 100'000;

[[noreturn]] void refuse_depth() {
  throw ExpressionError(fmt::format(
      "it nests too deeply or is too long: at most {} levels, {} of them brackets, and {} terms",
      most_levels, most_brackets, most_terms));
}

Tree make(Term term) {
  for (const Tree& part : term.parts) {
    term.height = std::max(term.height, part->height + 1);
    term.size += part->size;
  }
  if (term.height > most_levels || term.size > most_terms) refuse_depth();
  return std::make_shared<const Term>(std::move(term));
}

Tree constant(Operand number) { return make({.number = number}); }
Tree constant(std::int64_t number) { return constant(Operand(number)); }

Tree operation(std::string_view function, Trees parts) {
  const Function* found = find_function(function, parts.size());
  return make({Kind::call, std::move(parts), found});
}

Tree connect(Kind kind, Trees parts) {
  return parts.size() == 1 ? parts[0] : make({kind, std::move(parts)});
}

Tree choice(const Tree& condition, const Tree& then, const Tree& otherwise) {
  return make({Kind::choice, {condition, then, otherwise}});
}

Tree whether_unknown(const Tree& tree) { return make({Kind::is_unknown, {tree}}); }

// Like ==, but never unknown.
Tree whether_same(const Tree& left, const Tree& right) {
  return choice(operation("==", {left, right}), constant(1),
                connect(Kind::all, {whether_unknown(left), whether_unknown(right)}));
}

Tree function_of(const std::string& name, Trees parts) {
  if (name == "iif" && parts.size() == 3) return choice(parts[0], parts[1], parts[2]);
  const bool is_fallback = name == "coalesce" || name == "ifnull";
  if ((is_fallback || name == "min" || name == "max") && parts.size() >= 2) {
    Tree tree = parts.back();
    for (auto part = parts.rbegin() + 1; part != parts.rend(); ++part) {
      tree = is_fallback ? choice(whether_unknown(*part), tree, *part)
                         : operation(name, {*part, tree});
    }
    return tree;
  }
  if (find_function(name, parts.size()) != nullptr) return operation(name, std::move(parts));
  TextList known = function_names();
  known.insert(known.end(), {"coalesce", "ifnull", "iif", "len"});
  throw ExpressionError(
      std::ranges::count(known, name) != 0
          ? fmt::format("{} cannot take {}", name, plural(parts.size(), "argument"))
          : fmt::format("there is no function {}; {}", name, suggest(name, known)));
}

// Of the operators that bind more tightly than comparisons; 0 for any other key.
int precedence_of(std::string_view key) {
  constexpr std::pair<std::string_view, int> levels[] = {{"|", 1},  {"&", 2}, {"<<", 3}, {">>", 3},
                                                         {"+", 4},  {"-", 4}, {"*", 5},  {"/", 5},
                                                         {"//", 5}, {"%", 5}};
  for (const auto& [sign, level] : levels) {
    if (sign == key) return level;
  }
  return 0;
}

class Parser {
 public:
  Parser(std::string_view text, TextList& names, TextList& double_quoted)
      : tokens_(tokens_of(text)), names_(names), double_quoted_(double_quoted) {}

  Tree whole() {
    Tree tree = expression();
    if (next().kind != Token::Kind::end) refuse("it must be one expression");
    return tree;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw ExpressionError(next().kind == Token::Kind::end
                              ? "near the end: " + reason
                              : fmt::format("{}; see '{}'", reason, next().rest.substr(0, 40)));
  }

  const Token& next(std::size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }

  bool take(std::string_view key) {
    if (next().key != key) return false;
    ++at_;
    return true;
  }

  void require(std::string_view key) {
    if (!take(key)) refuse(fmt::format("'{}' is missing", key));
  }

  Tree nested(Tree (Parser::*rule)()) {
    if (++depth_ > most_brackets) refuse_depth();
    Tree tree = (this->*rule)();
    --depth_;
    return tree;
  }

  Tree expression() { return nested(&Parser::conditional); }

  Tree conditional() {
    Tree first = alternatives();
    if (take("?")) {
      const Tree then = expression();
      require(":");
      return choice(first, then, expression());
    }
    if (!take("if")) return first;
    const Tree condition = alternatives();
    require("else");
    return choice(condition, first, expression());
  }

  Tree alternatives() {
    Trees parts{conjunction()};
    while (take("or")) parts.push_back(conjunction());
    return connect(Kind::any, std::move(parts));
  }

  Tree conjunction() {
    Trees parts{negation()};
    while (take("and")) parts.push_back(negation());
    return connect(Kind::all, std::move(parts));
  }

  Tree negation() {
    return take("not") ? operation("!", {nested(&Parser::negation)}) : comparison();
  }

  Tree comparison() {
    constexpr std::string_view signs[] = {"<", "<=", ">", ">=", "==", "!="};
    Tree left = arithmetic();
    Trees links;
    while (std::ranges::count(signs, next().key) != 0) {
      const std::string& sign = tokens_[at_++].key;
      const Tree right = arithmetic();
      links.push_back(operation(sign, {left, right}));
      left = right;
    }
    if (!links.empty()) left = connect(Kind::all, std::move(links));
    const bool asks_identity = take("is");
    const bool is_denied = take("not");
    const Tree test = asks_identity ? whether_same(left, arithmetic()) : membership(left);
    if (test) return is_denied ? operation("!", {test}) : test;
    if (is_denied) refuse("'in', 'between', 'like' or 'glob' is missing");
    return left;
  }

  // Null if none follows.
  Tree membership(const Tree& item) {
    if (take("like")) return operation(" like", {item, arithmetic()});
    if (take("glob")) return operation(" glob", {item, arithmetic()});
    if (take("between")) {
      const Tree above = operation(">=", {item, arithmetic()});
      require("and");
      return connect(Kind::all, {above, operation("<=", {item, arithmetic()})});
    }
    if (!take("in")) return nullptr;
    if (next(1).key == "(" && take("range")) {
      Trees bounds = list();
      if (bounds.empty() || bounds.size() > 3) refuse("range takes 1 to 3 arguments");
      if (bounds.size() == 1) bounds.insert(bounds.begin(), constant(0));
      bounds.resize(3, constant(1));
      return operation(" in range", {item, bounds[0], bounds[1], bounds[2]});
    }
    if (next().key != "(" && next().key != "[" && next().key != "{") {
      return operation(" in", {item, arithmetic()});
    }
    Trees matches = list();
    for (Tree& match : matches) match = operation("==", {item, match});
    return connect(Kind::any, std::move(matches));
  }

  // From its opening bracket.
  Trees list() {
    const std::string& opening = tokens_[at_++].key;
    const char* closing = opening == "(" ? ")" : opening == "[" ? "]" : "}";
    Trees items;
    while (next().key != closing) {
      items.push_back(expression());
      if (!take(",")) break;
    }
    require(closing);
    return items;
  }

  Tree arithmetic(int above = 0) {
    Tree left = signed_power();
    for (int level = 0; (level = precedence_of(next().key)) > above;) {
      const std::string& sign = tokens_[at_++].key;
      left = operation(sign, {left, arithmetic(level)});
    }
    return left;
  }

  Tree signed_power() {
    for (const char* sign : {"-", "+", "~", "!"}) {
      if (take(sign)) return operation(sign, {nested(&Parser::signed_power)});
    }
    const Tree base = atom();
    return take("^") ? operation("^", {base, nested(&Parser::signed_power)}) : base;
  }

  Tree atom() {
    if (take("(")) {
      Tree inner = expression();
      require(")");
      return inner;
    }
    if (take("true")) return constant(1);
    if (take("false")) return constant(0);
    if (take("null") || take("none")) return constant(Operand());
    if (take("case")) return cases();
    const Token& token = next();
    if (token.kind == Token::Kind::end || token.kind == Token::Kind::sign) {
      refuse("a number or a name is missing");
    }
    ++at_;
    if (token.kind == Token::Kind::number) {
      if (const auto number = read_number(token.text)) return constant(*number);
      throw ExpressionError(token.text + " is not a number");
    }
    if (token.kind == Token::Kind::word && next().key == "(") return call(token.key);
    if (token.kind == Token::Kind::word || token.kind == Token::Kind::quoted_name) {
      return name(token.text);
    }
    if (token.kind == Token::Kind::double_quoted) double_quoted_.push_back(token.text);
    return make({.kind = Kind::text, .text = token.text});
  }

  Tree call(const std::string& function) {
    if (function != "len") return function_of(function, list());
    require("(");
    if (next().kind != Token::Kind::word) refuse("len takes the name of an array");
    const std::string& array = tokens_[at_++].text;
    require(")");
    return name("len(" + array + ")");
  }

  Tree name(const std::string& text) {
    const auto [known, is_new] = place_of_name_.try_emplace(text, names_.size());
    if (is_new) names_.push_back(text);
    return make({.kind = Kind::name, .name = known->second});
  }

  // SQL's CASE, after that word.
  Tree cases() {
    const Tree subject = next().key == "when" ? nullptr : expression();
    std::vector<std::pair<Tree, Tree>> branches;
    while (take("when")) {
      const Tree condition = subject ? operation("==", {subject, expression()}) : expression();
      require("then");
      branches.emplace_back(condition, expression());
    }
    Tree tree = take("else") ? expression() : constant(Operand());
    require("end");
    for (; !branches.empty(); branches.pop_back()) {
      tree = choice(branches.back().first, branches.back().second, tree);
    }
    return tree;
  }

  const std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  TextList& names_;
  TextList& double_quoted_;
  std::map<std::string, std::size_t> place_of_name_;
};

}  // namespace

std::shared_ptr<const Term> parse_expression(std::string_view text, TextList& names,
                                             TextList& double_quoted) {
  return Parser(text, names, double_quoted).whole();
}

}  // namespace ksweep
