// A regular expression, searched for in each line of a program's output.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ksweep::command {

class Pattern {
 public:
  // Fails on a bad pattern. `role` is for messages.
  Pattern(const std::string& text, const std::string& role, bool needs_group);
  ~Pattern();

  const std::string& text() const { return text_; }

  // The group of each match, or the match itself if there is no group. No match spans lines. Fails
  // on a line that might match but is too long to be searched.
  std::vector<std::string> find_all(std::string_view output) const;

 private:
  bool may_match(std::string_view text) const;
  void search(std::string_view line, std::vector<std::string>& found) const;

  struct Regex;  // keeps <regex>, which is slow to compile, in one file
  std::string text_;
  std::unique_ptr<Regex> regex_;
  std::vector<std::string> literals_;  // every match holds one of these
};

}  // namespace ksweep::command
