// Keeps values from the environment out of what is stored, should a program echo them.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ksweep::command {

// Whether a variable's name says that it holds a token, a password or the like.
bool names_secret(std::string_view variable);

// Each hidden value is written as {env.NAME}.
class Secrets {
 public:
  // Starts with the variables whose names say so, since a program inherits them all.
  Secrets();
  void add(const std::string& variable, const std::string& value);

  std::string hide(std::string_view text) const;
  // An answer is compared with `expect`, so a number or a short word stays unless it is a secret by
  // its variable's name.
  std::string hide_in_answer(const std::string& answer, bool is_number) const;

 private:
  using Variables =
      std::map<std::string, std::string, std::greater<>>;  // by value; "ab" before "a"
  static std::string hide(std::string_view text, const Variables& hidden);

  Variables values_;
  Variables pieces_;  // the values, and their longer words
};

}  // namespace ksweep::command
