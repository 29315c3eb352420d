// The problem's graph, written in the formats that a program asks for.
#pragma once

#include <ksweep/sdk/setup.hpp>
#include <optional>
#include <string>

#include "support/temporary_folder.hpp"

namespace ksweep::command {

inline constexpr const char* no_graph = "none:";

// The files are in a temporary folder that goes when this does.
class GraphFiles {
 public:
  // Fails where convert() would, as far as a quick look can tell. Returns a stand-in name.
  static std::string check(const Context& context, const std::string& extension);

  // Writes the file unless it is there, and returns its path.
  std::string convert(Setup& setup, const std::string& extension);
  std::string path(const std::string& extension) const {
    return folder_->path() / ("graph" + extension);
  }

 private:
  std::optional<TemporaryFolder> folder_;
};

}  // namespace ksweep::command
