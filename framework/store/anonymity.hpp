// Takes out of stored rows what tells of a person or a site, so that they can be published: host
// and user names, cards' UUIDs, the environment and the folders in paths.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "core/value.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

class Anonymizer {
 public:
  explicit Anonymizer(const Connection& database);

  // Show it every row first, since a message may name a host before any column does.
  void learn(const TextList& columns, const Row& row);
  void apply(const TextList& columns, Row& row) const;

 private:
  void learn_name(std::string_view kind, const std::string& name);
  void learn_folders(std::string folder);
  std::string without_names(std::string text) const;

  std::string salt_;
  std::map<std::string_view, int> numbered_;  // of each kind
  std::set<std::string> kept_words_;          // a user named pi must not rename the kernel
  std::map<std::string, std::string, std::greater<>> aliases_;  // "a.b" comes before "a"
  std::map<std::string, std::string, std::greater<>> phrases_;  // replaced wherever they occur
};

}  // namespace ksweep
