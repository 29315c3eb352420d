// The files of one answer. None of them appears before all are written.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/atomic_file.hpp"
#include "support/text.hpp"

namespace ksweep {

// Its calls throw StepFailed.
class AnswerFiles {
 public:
  explicit AnswerFiles(std::string stem) : stem_(std::move(stem)) {}

  bool has(const std::string& ending) const { return drafts_.contains(ending); }
  void append(const std::string& ending, std::string_view bytes);
  // Returns their names.
  TextList commit();

 private:
  struct Draft {
    explicit Draft(const std::filesystem::path& path) : name(path.filename()), file(path) {}

    std::string name;
    AtomicFile file;
    std::string buffer;
  };

  std::string stem_;
  std::map<std::string, Draft> drafts_;
};

}  // namespace ksweep
