// Checks a parameter's values against its declaration.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/catalog.hpp"
#include "plan/experiment.hpp"

namespace ksweep {

struct ParamValue {
  ParamValue(const std::string& name, Value value, int line = on_command_line);

  Value written;  // in the declared type; this is what is stored
  int line;
  std::string file;             // the absolute path, if the value names a file
  std::string content;          // that file's hash
  std::string json_member;      // as "n":5
  std::uint64_t hash;           // of the name and the written value
  std::uint64_t identity_hash;  // of the name and the identity

  // What the plugin gets.
  Value resolved() const { return file.empty() ? written : Value(file); }
  // What makes two values the same input, wherever the file lies.
  Value identity() const { return file.empty() ? written : Value("file:" + content); }
};

class ParamChecker {
 public:
  explicit ParamChecker(const Experiment& experiment, bool hashes_files = true)
      : directory_(experiment.directory), frozen_(experiment.frozen), hashes_files_(hashes_files) {}

  // `param` is null for an undeclared parameter, which keeps its own type. Throws InputError.
  std::vector<ParamValue> check(const Axis& axis, const ParamInfo* param);

 private:
  ParamValue check(const Written& given, const ParamInfo& param);
  void find_file(ParamValue& value, const ParamInfo& param);

  std::string directory_;
  std::string frozen_;
  bool hashes_files_;
  std::map<std::string, std::string> file_hashes_;
};

}  // namespace ksweep
