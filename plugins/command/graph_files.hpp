// The problem's graph, written in the formats that a program asks for.
#pragma once

#include <filesystem>
#include <ksweep/sdk/setup.hpp>
#include <string>

namespace ksweep::command {

inline constexpr const char* no_graph = "none:";

// The files are in a temporary folder that goes when this does.
class GraphFiles {
 public:
  GraphFiles() = default;
  ~GraphFiles();
  GraphFiles(const GraphFiles&) = delete;
  GraphFiles& operator=(const GraphFiles&) = delete;

  // Fails where convert() would, as far as a quick look can tell. Returns a stand-in name.
  static std::string check(const Context& context, const std::string& extension);

  // Writes the file unless it is there, and returns its path.
  std::string convert(Setup& setup, const std::string& extension);
  std::string path(const std::string& extension) const { return folder_ / ("graph" + extension); }

 private:
  void make_folder();

  std::filesystem::path folder_;
  int lock_ = -1;
};

}  // namespace ksweep::command
