// A campaign as one HTML page that needs no other file and runs no script.
#pragma once

#include <string>
#include <vector>

#include "store/lookup.hpp"

namespace ksweep::html {

struct ReportOptions {
  std::string baseline;     // as speedup_charts takes it
  std::size_t top = 10;     // the most rows or lines in a chart; at least 2
  std::size_t charts = 12;  // about the most charts in a section; at least 1
};

struct SvgFile {
  std::string name;  // unique in the report, and safe on any file system
  std::string text;
};

struct Report {
  std::string campaign_id;
  std::string page;
  std::vector<SvgFile> charts;
  std::size_t left_out = 0;  // charts for which there was no room
};

// Of the latest campaign in the selection. Throws UsageError.
Report make_report(const Connection& database, const Selection& selection,
                   const ReportOptions& options);

}  // namespace ksweep::html
