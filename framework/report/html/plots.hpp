// The kinds of chart. They take numbers and labels, and know nothing of trials.
#pragma once

#include <string>
#include <vector>

#include "report/html/canvas.hpp"
#include "report/html/scale.hpp"

namespace ksweep::html {

// Reasons to trust a time less.
struct Doubts {
  bool unverified = false;
  bool pruned = false;
  bool throttled = false;
  bool disturbed = false;
  bool uncommitted = false;

  bool is_hollow() const { return unverified || pruned || disturbed; }
  Doubts& operator|=(Doubts other) {
    return *this = {unverified || other.unverified, pruned || other.pruned,
                    throttled || other.throttled, disturbed || other.disturbed,
                    uncommitted || other.uncommitted};
  }
  std::string words() const;    // "unverified, throttled"
  std::string signs() const;    // "?*"
  std::string meaning() const;  // what the signs stand for
};

// A value with its interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  Style style;
  Doubts doubts;
  std::string tip;
};

// The text on both sides of a row.
struct RowLabel {
  std::string name;
  std::string detail;
  std::string value;
  std::string remark;
  Doubts doubts;
};

struct EstimateRow {
  RowLabel label;
  std::vector<Estimate> estimates;
};

// Bars if each row has one estimate, and markers if there is a legend for several. Times too far
// apart for bars become markers on a logarithmic axis. Ratios grow from 1.
Chart plot_estimates(Caption caption, const std::vector<EstimateRow>& rows, Unit unit,
                     const std::string& axis_title, const std::vector<Key>& legend = {});

struct Share {
  std::size_t key;  // in the legend
  double amount;
  std::string text;
};

struct ShareRow {
  RowLabel label;
  std::vector<Share> shares;
};

// Stacked bars, each scaled to 100%.
Chart plot_shares(Caption caption, const std::vector<ShareRow>& rows, const std::string& axis_title,
                  const std::vector<Key>& legend);

struct Deviation {
  double percent;
  bool is_throttled;
};

struct SpreadRow {
  RowLabel label;
  Style style;
  std::vector<Deviation> samples;  // in the order taken
};

// Samples as dots over a box of their quartiles.
Chart plot_spreads(Caption caption, const std::vector<SpreadRow>& rows);

struct LinePoint {
  double x;
  Estimate y;
  std::string step;  // labels a step change at this point, if not empty
};

struct Line {
  Key key;
  std::vector<LinePoint> points;  // by x
};

struct LinePlot {
  std::vector<Line> lines;
  Scale x;
  std::string x_title;
  std::string y_title;
  Unit y_unit = Unit::milliseconds;
  bool zooms = false;        // y need not start at 0
  bool shows_ideal = false;  // y falling as 1/x from each line's first point
};

Chart plot_lines(Caption caption, const LinePlot& plot);

struct HeatCell {
  unsigned x = 0, y = 0, z = 1;
  double ms = 0;
  std::string sign;    // shown in place of a time, if not empty
  std::string detail;  // under the time, where there is room
  Doubts doubts;
  bool is_best = false;
  std::string tip;
};

struct HeatAxis {
  std::string title;
  TextList labels;  // by a cell's coordinate; if there are none, that is shown itself

  std::string label(unsigned at) const { return labels.empty() ? std::to_string(at) : labels[at]; }
};

struct HeatMap {
  std::vector<HeatCell> cells;
  HeatAxis x;
  HeatAxis y;
  std::string quantity;
  std::string detail;  // what the cells' details are
};

// A panel for each z, which is a block's. The meaning of any signs is added to the first note.
Chart plot_heat_map(Caption caption, const HeatMap& map);

}  // namespace ksweep::html
