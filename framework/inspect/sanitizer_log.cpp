#include "inspect/sanitizer_log.hpp"

#include <algorithm>
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::string_view prefix = "========= ";

// A line at the margin, and the indented lines under it.
struct Report {
  std::string heading;
  TextList details;

  bool mentions(std::string_view words) const { return heading.find(words) != std::string::npos; }
  bool continues_with(std::string_view word) const {
    return !details.empty() && details.front().starts_with(word);
  }
};

std::vector<Report> reports_in(std::string_view text) {
  std::vector<Report> reports;
  for (const std::string& line : split(text, '\n')) {
    if (!line.starts_with(prefix)) continue;
    const std::string words(trim(std::string_view(line).substr(prefix.size())));
    if (words.empty()) continue;
    if (line[prefix.size()] != ' ') {
      reports.push_back({words});
    } else if (!reports.empty()) {
      reports.back().details.push_back(words);
    }
  }
  return reports;
}

// A fault in a kernel has a place in it: a race names two, and any other fault has one beneath it.
bool is_fault(const Report& report) {
  return report.mentions("Race reported between") || report.continues_with("at ");
}

std::string one_line(const Report& report) {
  const bool has_place = report.continues_with("at ") || report.continues_with("and ");
  return has_place ? report.heading + " " + report.details.front() : report.heading;
}

bool is_obstacle(const Report& report) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"Error", "not supported by the selected tool",
                                              "might go undetected"},
      [&](std::string_view words) { return report.mentions(words); });
}

}  // namespace

SanitizerLog read_sanitizer_log(std::string_view text) {
  SanitizerLog log;
  for (const Report& report : reports_in(text)) {
    if (report.mentions(" SUMMARY: ")) {
      log.is_clean = report.mentions(" SUMMARY: 0 ");
    } else if (is_fault(report)) {
      if (log.fault.empty()) log.fault = one_line(report);
    } else if (is_obstacle(report) && log.obstacle.empty()) {
      log.obstacle = report.heading;
    }
  }
  return log;
}

}  // namespace ksweep
