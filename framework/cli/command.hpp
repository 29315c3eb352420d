// What a command declares, and what it is given.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/value.hpp"

namespace ksweep {

struct Option {
  const char* name;
  const char* value;  // its name in the help; null for a switch
  const char* help;
  bool repeats = false;
};

struct Arguments {
  TextList whole_line;
  TextList operands;
  std::map<std::string, TextList> options;

  bool has(const std::string& name) const { return options.contains(name); }
  TextList all(const std::string& name) const { return has(name) ? options.at(name) : TextList{}; }
  std::optional<std::string> one(const std::string& name) const {
    return has(name) ? std::optional(options.at(name).back()) : std::nullopt;
  }
};

struct Command {
  const char* name;
  const char* operands;  // as the help shows them
  const char* summary;
  const char* examples;
  std::vector<Option> options;  // besides --db, --plugin-dir and --help, which all commands take
  std::size_t least_operands = 0;
  std::size_t most_operands = 0;
  int (*run)(const Arguments&) = nullptr;  // returns the exit status
};

// Each is in the file of its name.
Command run_command();
Command list_command();
Command devices_command();
Command show_command();
Command best_command();
Command history_command();
Command compare_command();
Command export_command();
Command query_command();
Command rerun_command();
Command merge_command();
Command tag_command();
Command delete_command();
Command submit_command();
Command jobs_command();
Command report_command();
Command profile_command();
Command new_command();
Command doctor_command();

}  // namespace ksweep
