// The problem's graph, written in the formats that a program asks for.
#pragma once

#include <ksweep/graph/names.hpp>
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

  // Writes the file unless it is there, and returns its path. Fails if the program would misread
  // it.
  std::string convert(Setup& setup, const std::string& extension, bool is_for_gap);
  std::string path(const std::string& extension) const {
    return folder_->path() / ("graph" + extension);
  }
  // The files number the vertices anew. This one counts from 0.
  std::string number_of(const std::string& vertex) const;

 private:
  std::optional<graph::VertexNames> names_;
  std::optional<TemporaryFolder> folder_;
};

}  // namespace ksweep::command
