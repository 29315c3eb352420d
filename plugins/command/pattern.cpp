#include "pattern.hpp"

#include <pthread.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <future>
#include <ksweep/sdk/context.hpp>
#include <regex>

namespace ksweep::command {
namespace {

// std::regex recurses for each character, so a long line needs a stack of its own.
constexpr size_t longest_on_usual_stack = 1000;
constexpr size_t longest_line = 100'000;
constexpr size_t stack_bytes_per_character = 8192;

void call_with_stack(size_t bytes, std::packaged_task<void()> task) {
  const auto call = [](void* pointer) -> void* {
    (*static_cast<std::packaged_task<void()>*>(pointer))();
    return nullptr;
  };
  std::future<void> outcome = task.get_future();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, call, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) fail("cannot search a long line of the output: ", std::strerror(error));
  pthread_join(thread, nullptr);
  outcome.get();
}

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// For each alternative of a valid pattern, the longest plain text outside its groups. Empty text,
// which every line holds, stands for what is not understood.
std::vector<std::string> required_literals(const std::string& pattern) {
  std::vector<std::string> literals{""};
  std::string run;
  const auto end_run = [&] {
    if (run.size() > literals.back().size()) literals.back() = run;
    run.clear();
  };
  int depth = 0;
  char closing = 0;  // of the [class] or {count} that is being passed over
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool is_escaped = pattern[i] == '\\';
    const char c = pattern[is_escaped ? ++i : i];
    if (is_escaped ? is_among(c, "cux0123456789") : closing != 0 && c == '[') return {""};
    if (closing != 0) {
      if (!is_escaped && c == closing) closing = 0;
    } else if (is_escaped ? std::ispunct(static_cast<unsigned char>(c)) != 0
                          : !is_among(c, "^$.*+?()[]{}|")) {
      if (depth == 0) run += c;
    } else {
      if (is_among(c, "*+?{") && !run.empty()) run.pop_back();
      end_run();
      if (c == '(') ++depth;
      if (c == ')') --depth;
      if (c == '[') closing = ']';
      if (c == '{') closing = '}';
      if (c == '|' && depth == 0) literals.emplace_back();
    }
  }
  end_run();
  return literals;
}

}  // namespace

struct Pattern::Regex : std::regex {};

Pattern::Pattern(const std::string& text, const std::string& role, bool needs_group)
    : text_(text), regex_(std::make_unique<Regex>()) {
  try {
    regex_->assign(text);
  } catch (const std::regex_error& error) {
    fail("the pattern '", text, "' for ", role, " is no regular expression: ", error.what());
  }
  if (needs_group && regex_->mark_count() != 1) {
    fail("the pattern '", text, "' for ", role,
         " needs exactly one (group), around the value; write others as (?:...)");
  }
  literals_ = required_literals(text);
}

Pattern::~Pattern() = default;

bool Pattern::may_match(std::string_view text) const {
  return std::ranges::any_of(literals_, [&](const std::string& literal) {
    return text.find(literal) != std::string_view::npos;
  });
}

void Pattern::search(std::string_view line, std::vector<std::string>& found) const {
  for (std::cregex_iterator match(line.begin(), line.end(), *regex_), none; match != none;
       ++match) {
    found.push_back(match->str(regex_->mark_count() == 1 ? 1 : 0));
    // A search that fails may take the square of the length.
    if (!may_match({(*match)[0].second, line.end()})) return;
  }
}

std::vector<std::string> Pattern::find_all(std::string_view output) const {
  std::vector<std::string> found;
  while (!output.empty()) {
    const std::string_view line(output.begin(), std::ranges::find_if(output, [](char c) {
                                  return c == '\n' || c == '\r';
                                }));
    output.remove_prefix(std::min(line.size() + 1, output.size()));
    if (!may_match(line)) continue;
    if (line.size() > longest_line) {
      fail("the pattern '", text_, "' may match in a line of ", line.size(),
           " characters, but the limit is ", longest_line,
           "; have the program, or a script around it, print shorter lines");
    }
    if (line.size() <= longest_on_usual_stack) {
      search(line, found);
    } else {
      call_with_stack(line.size() * stack_bytes_per_character,
                      std::packaged_task<void()>([&] { search(line, found); }));
    }
  }
  return found;
}

}  // namespace ksweep::command
