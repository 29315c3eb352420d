// Charts with a labelled row for each thing, over one horizontal axis.
#include <algorithm>
#include <array>

#include "core/statistics.hpp"
#include "report/html/markup.hpp"
#include "report/html/plots.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

constexpr double bar_share = 0.6;  // of its row
constexpr double name_size = 15;
constexpr double detail_size = 12;
constexpr double small_line_height = 15;
constexpr std::size_t most_dots = 120;

// Draws the axis and the labels, and says where things go between them. On a narrow canvas the
// labels stand above their rows.
class Frame {
 public:
  template <class Row>
  Frame(Canvas& canvas, const std::vector<Row>& rows, Scale scale, const std::string& axis_title,
        bool is_banded = false)
      : canvas_(canvas), scale_(std::move(scale)), rows_(rows.size()), is_banded_(is_banded) {
    for (const Row& row : rows) make_room_for(row.label);
    for (std::size_t i = 0; is_banded && i < rows.size(); i += is_stacked() ? 1 : 2) {
      const double overhang = is_stacked() ? 0 : 8;
      canvas.rect({canvas.margin() - overhang, y(i) - row_height() / 2,
                   canvas.inner_width() + 2 * overhang, row_height()},
                  pale);
    }
    draw_axis(axis_title);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      is_stacked() ? draw_label_above(rows[i].label, y(i) - row_height() / 2)
                   : draw_label_beside(rows[i].label, y(i));
    }
  }

  const Scale& scale() const { return scale_; }
  double x(double value) const { return std::lerp(left(), right(), scale_.fraction(value)); }
  // Without any labels above it. A few rows get more room, to fill a slide.
  double row_height() const {
    if (is_stacked()) return is_banded_ ? 36 : 26;
    return std::clamp(340.0 / rows_, 40.0, 60.0);
  }
  double y(std::size_t row) const { return canvas_.top() + (row + 1) * pitch() - row_height() / 2; }
  double left() const { return canvas_.margin() + (is_stacked() ? 12 : names_ + 18); }
  double right() const {
    return canvas_.width() - canvas_.margin() - (is_stacked() ? 18 : values_ + 22);
  }
  double bottom() const { return canvas_.top() + rows_ * pitch(); }
  Chart finish() { return canvas_.finish(bottom() + 48); }

  // A line down through all rows, but not through their labels.
  void rule(double value, Color color, bool dashed = false) {
    if (!is_stacked())
      return canvas_.line({{x(value), canvas_.top()}, {x(value), bottom()}}, color, 1, dashed);
    for (std::size_t i = 0; i < rows_; ++i) {
      canvas_.line({{x(value), y(i) - row_height() / 2}, {x(value), y(i) + row_height() / 2}},
                   color, 1, dashed);
    }
  }

 private:
  static std::string remark_of(const RowLabel& label) {
    return dotted({label.remark, label.doubts.words()});
  }
  static Color remark_color(const RowLabel& label) {
    return label.doubts.words().empty() ? muted : warning;
  }

  bool is_stacked() const { return canvas_.is_narrow(); }
  double pitch() const {
    return row_height() + (is_stacked() ? 26 + small_lines_ * small_line_height : 0);
  }

  void make_room_for(const RowLabel& label) {
    const double detail = text_width(label.detail, detail_size);
    const double remark = text_width(remark_of(label), detail_size);
    const double most = 0.31 * canvas_.width();
    names_ = std::min(std::max({names_, text_width(label.name, name_size), detail}), most);
    values_ = std::min(std::max({values_, text_width(label.value, name_size), remark}), most);
    const bool share_line =
        detail == 0 || remark == 0 || detail + remark + 12 <= canvas_.inner_width();
    if (detail + remark > 0) small_lines_ = std::max(small_lines_, share_line ? 1 : 2);
  }

  void draw_axis(const std::string& title) {
    double widest = 0;
    for (const Tick& tick : scale_.ticks) widest = std::max(widest, text_width(tick.label, 13));
    const double spacing = (right() - left()) / (scale_.ticks.size() - 1);
    const auto stride = static_cast<std::size_t>(std::ceil((widest + 8) / spacing));
    for (std::size_t i = 0; i < scale_.ticks.size(); ++i) {
      const Tick& tick = scale_.ticks[i];
      rule(tick.value, faint);
      if (i % stride != 0) continue;
      canvas_.text({canvas_.kept_inside(x(tick.value), text_width(tick.label, 13)), bottom() + 15},
                   tick.label, {.size = 13, .color = muted, .anchor = Anchor::middle});
    }
    canvas_.text({is_stacked() ? canvas_.width() / 2 : (left() + right()) / 2, bottom() + 37},
                 scale_.titled(title),
                 {.size = is_stacked() ? 13. : 14., .anchor = Anchor::middle});
  }

  void draw_label_beside(const RowLabel& label, double y) {
    const auto pair = [&](double x, const std::string& large, const std::string& small, Font font) {
      canvas_.text({x, small.empty() ? y : y - 8}, large, {name_size, ink, font.anchor, font.room});
      canvas_.text({x, y + 9}, small, font);
    };
    pair(canvas_.margin() + names_, label.name, label.detail,
         {detail_size, muted, Anchor::end, names_});
    pair(canvas_.width() - canvas_.margin() - values_, label.value, remark_of(label),
         {detail_size, remark_color(label), Anchor::start, values_});
  }

  void draw_label_above(const RowLabel& label, double row_top) {
    const double start = canvas_.margin();
    const double end = canvas_.width() - start;
    const double y = row_top - small_lines_ * small_line_height - 10;
    const double value = std::min(text_width(label.value, name_size), (end - start) / 2);
    canvas_.text({start, y}, label.name, {name_size, ink, Anchor::start, end - start - value - 12});
    canvas_.text({end, y}, label.value, {name_size, ink, Anchor::end, value});
    canvas_.text({start, y + small_line_height + 1}, label.detail, {detail_size, muted});
    canvas_.text({end, y + small_lines_ * small_line_height + 1}, remark_of(label),
                 {detail_size, remark_color(label), Anchor::end});
  }

  Canvas& canvas_;
  Scale scale_;
  std::size_t rows_;
  bool is_banded_;
  double names_ = 0;
  double values_ = 0;
  int small_lines_ = 0;  // under the name, above a row
};

void draw_interval(Canvas& canvas, const Frame& frame, const Estimate& estimate, double y) {
  const double low = frame.x(estimate.low);
  const double high = frame.x(estimate.high);
  if (high <= low) return;
  canvas.line({{low, y - 5}, {low, y + 5}, {low, y}, {high, y}, {high, y - 5}, {high, y + 5}}, ink,
              1.2);
}

void draw_bar(Canvas& canvas, const Frame& frame, double from, Point to, const Estimate& estimate) {
  const double height = bar_share * frame.row_height();
  const Box box{std::min(from, to.x), to.y - height / 2, std::max(std::abs(to.x - from), 1.5),
                height};
  const Color color = estimate.style.color;
  const bool is_hollow = estimate.doubts.is_hollow();
  canvas.rect(box, is_hollow ? white : color, is_hollow ? color : Color());
}

Scale scale_for(const std::vector<EstimateRow>& rows, Unit unit) {
  if (unit == Unit::percent) return linear_scale({0, 100}, unit);
  Range values;
  Range whole;
  if (unit == Unit::ratio) values.include(1);
  for (const EstimateRow& row : rows) {
    for (const Estimate& estimate : row.estimates) {
      values.include_if_positive(estimate.value);
      whole.include_if_positive(std::max(estimate.low, estimate.value / 2));
      whole.include(std::min(estimate.high, estimate.value * 2));
    }
  }
  if (unit == Unit::ratio) whole = {values.low, std::max(whole.high, 1.0)};
  return values.is_wide() ? log_scale(whole, unit) : linear_scale({0, whole.high}, unit);
}

std::vector<double> percents_of(const SpreadRow& row) {
  std::vector<double> percents;
  percents.reserve(row.samples.size());
  for (const Deviation& sample : row.samples) percents.push_back(sample.percent);
  return percents;
}

// Wide enough for the bulk of every row; a lone outlier would flatten the rest.
Scale scale_for(const std::vector<SpreadRow>& rows) {
  Range range{-0.5, 0.5};
  for (const SpreadRow& row : rows) {
    range.include(percentile(percents_of(row), 0));
    range.include(std::min(
        {percentile(percents_of(row), 1), 3 * percentile(percents_of(row), 0.9) + 2, 400.0}));
  }
  return linear_scale(range, Unit::percent);
}

// Evenly spaced ranks, which keep the distribution's shape and both of its ends.
std::vector<std::size_t> samples_to_draw(const std::vector<Deviation>& samples) {
  std::vector<std::pair<double, std::size_t>> ranked;
  ranked.reserve(samples.size());
  for (const Deviation& sample : samples) ranked.emplace_back(sample.percent, ranked.size());
  std::ranges::sort(ranked);
  std::vector<std::size_t> chosen(std::min(samples.size(), most_dots));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] =
        ranked[i * (ranked.size() - 1) / std::max<std::size_t>(chosen.size() - 1, 1)].second;
  }
  return chosen;
}

void draw_spread(Canvas& canvas, const Frame& frame, const SpreadRow& row, double y) {
  const double first_quartile = frame.x(percentile(percents_of(row), 0.25));
  const double third_quartile = frame.x(percentile(percents_of(row), 0.75));
  const double height = frame.row_height() - 12;
  canvas.rect({first_quartile, y - height / 2, third_quartile - first_quartile, height}, faint);
  std::vector<Point> plain;
  std::vector<Point> throttled;
  for (const std::size_t index : samples_to_draw(row.samples)) {
    const Deviation& sample = row.samples[index];
    const Point at{frame.x(sample.percent),
                   y + height * ((index + 0.5) / row.samples.size() - 0.5)};
    if (sample.percent > frame.scale().high) {
      canvas.line({{at.x, at.y - 4}, {at.x + 6, at.y}, {at.x, at.y + 4}}, row.style.color, 1.5);
    } else {
      (sample.is_throttled ? throttled : plain).push_back(at);
    }
  }
  canvas.dots(plain, row.style.color);
  for (const auto [x, level] : throttled) {
    canvas.line({{x - 3, level - 3},
                 {x + 3, level + 3},
                 {x, level},
                 {x + 3, level - 3},
                 {x - 3, level + 3}},
                warning, 1.3);
  }
}

std::string key_to(const std::vector<SpreadRow>& rows, const Scale& scale) {
  bool is_thinned = false;
  bool is_throttled = false;
  bool is_cut = false;
  for (const SpreadRow& row : rows) {
    is_thinned = is_thinned || row.samples.size() > most_dots;
    is_throttled = is_throttled || row.label.doubts.throttled;
    is_cut = is_cut || percentile(percents_of(row), 1) > scale.high;
  }
  return dotted({"Boxes span the quartiles", "Later samples lie lower in their row",
                 is_thinned ? "At most " + std::to_string(most_dots) + " of each are drawn" : "",
                 is_throttled ? "× throttled" : "", is_cut ? "> off the scale" : ""});
}

struct DoubtName {
  bool Doubts::* doubt;
  const char* word;
  const char* sign;
  const char* meaning;
};

constexpr std::array<DoubtName, 5> doubt_names{{
    {&Doubts::unverified, "unverified", "?", "? unverified"},
    {&Doubts::pruned, "pruned", "†", "† pruned: stopped early as far too slow"},
    {&Doubts::throttled, "throttled", "*", "* throttled"},
    {&Doubts::disturbed, "disturbed", "!", "! disturbed by other work"},
    {&Doubts::uncommitted, "uncommitted", "~", "~ with uncommitted edits"},
}};

TextList those_that_hold(Doubts doubts, const char* DoubtName::* text) {
  TextList texts;
  for (const DoubtName& name : doubt_names) {
    if (doubts.*name.doubt) texts.emplace_back(name.*text);
  }
  return texts;
}

}  // namespace

std::string Doubts::words() const { return join(those_that_hold(*this, &DoubtName::word), ", "); }

std::string Doubts::signs() const { return join(those_that_hold(*this, &DoubtName::sign), ""); }

std::string Doubts::meaning() const { return dotted(those_that_hold(*this, &DoubtName::meaning)); }

Chart plot_estimates(Caption caption, const std::vector<EstimateRow>& rows, Unit unit,
                     const std::string& axis_title, const std::vector<Key>& legend) {
  Doubts signed_doubts;
  for (const EstimateRow& row : rows) {
    for (const Estimate& estimate : row.estimates) signed_doubts |= estimate.doubts;
  }
  if (!legend.empty()) caption.notes.insert(caption.notes.begin(), signed_doubts.meaning());
  Canvas canvas(std::move(caption), legend);
  const Scale scale = scale_for(rows, unit);
  const bool has_bars = legend.empty() && (unit == Unit::ratio || !scale.is_log);
  Frame frame(canvas, rows, scale, axis_title, !has_bars);
  const double origin = frame.x(unit == Unit::ratio && scale.is_log ? 1 : 0);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::vector<Estimate>& estimates = rows[i].estimates;

    for (std::size_t k = 0; k < estimates.size(); ++k) {
      const Estimate& estimate = estimates[k];
      // Staggered, so that equal values do not hide each other.
      const Point at{frame.x(estimate.value),
                     frame.y(i) + frame.row_height() / 2 * ((k + 0.5) / estimates.size() - 0.5)};
      canvas.begin_tip(estimate.tip);
      if (has_bars) draw_bar(canvas, frame, origin, at, estimate);
      draw_interval(canvas, frame, estimate, at.y);
      if (!has_bars) canvas.marker(at, estimate.style, estimate.doubts.is_hollow());
      if (!legend.empty()) canvas.text({at.x + 8, at.y}, estimate.doubts.signs(), {13, warning});
      canvas.end_tip();
    }
  }
  if (unit == Unit::ratio) frame.rule(1, ink, true);
  return frame.finish();
}

Chart plot_shares(Caption caption, const std::vector<ShareRow>& rows, const std::string& axis_title,
                  const std::vector<Key>& legend) {
  Canvas canvas(std::move(caption), legend);
  Frame frame(canvas, rows, linear_scale({0, 100}, Unit::percent), axis_title);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double total = 0;
    for (const Share& share : rows[i].shares) total += share.amount;
    double x = frame.left();
    for (const Share& share : rows[i].shares) {
      if (share.amount <= 0) continue;
      const Key& key = legend.at(share.key);
      const double width = (frame.right() - frame.left()) * (share.amount / total);
      const std::string named = key.name + " " + share.text;
      const auto fits = [&](const std::string& text) { return text_width(text, 13) + 8 < width; };
      canvas.begin_tip(named);
      const double height = bar_share * frame.row_height();
      canvas.rect({x, frame.y(i) - height / 2, std::max(width - 1, 1.0), height}, key.style.color);
      canvas.text({x + width / 2, frame.y(i)},
                  fits(named)        ? named
                  : fits(share.text) ? share.text
                                     : "",
                  {13, text_color_on(key.style.color), Anchor::middle});
      canvas.end_tip();
      x += width;
    }
  }
  return frame.finish();
}

Chart plot_spreads(Caption caption, const std::vector<SpreadRow>& rows) {
  const Scale scale = scale_for(rows);
  caption.notes.insert(caption.notes.begin(), key_to(rows, scale));
  Canvas canvas(std::move(caption), {});
  Frame frame(canvas, rows, scale, "Distance from the trial's median time", true);
  for (std::size_t i = 0; i < rows.size(); ++i) draw_spread(canvas, frame, rows[i], frame.y(i));
  frame.rule(0, ink);
  return frame.finish();
}

}  // namespace ksweep::html
