// Runs `ksweep report`, and reads what it wrote.
#pragma once

#include <set>

#include "support/catch.hpp"
#include "support/session.hpp"
#include "support/text.hpp"

namespace ksweep::test {

namespace fs = std::filesystem;

inline std::string page_of(const Session& session, Arguments options = {}) {
  options.insert(options.begin(), {"report", "--output", "page.html", "--svg", "charts"});
  fs::remove_all(session.path("charts"));
  const Finished report = session.ksweep(options);
  INFO(report.err);
  REQUIRE(report.status == 0);
  return read_file(session.path("page.html"));
}

inline std::set<std::string> files_in(const std::string& folder) {
  std::set<std::string> names;
  for (const auto& file : fs::directory_iterator(folder)) names.insert(file.path().filename());
  return names;
}

// What one of the latest report's charts shows, as "|first label|second label|".
inline std::string labels_of(const Session& session, const std::string& name) {
  const std::string svg = read_file(session.path("charts/" + name + ".svg"));
  INFO(name);
  REQUIRE(!svg.empty());
  std::string labels = "|";
  for (std::size_t at = svg.find("<text"); at != std::string::npos; at = svg.find("<text", at)) {
    at = svg.find('>', at) + 1;
    labels += svg.substr(at, svg.find('<', at) - at) + "|";
  }
  return labels;
}

inline void check_shows(const std::string& text, const TextList& parts) {
  for (const std::string& part : parts) CHECK_THAT(text, contains(part));
}

inline bool has_program(const std::string& name) {
  return Process({"sh", "-c", "command -v " + name}).wait().status == 0;
}

}  // namespace ksweep::test
