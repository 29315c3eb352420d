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
constexpr std::size_t most_dots = 120;

// Draws the axis and the labels, and says where things go between them.
class Frame {
 public:
  template <class Row>
  Frame(Canvas& canvas, const std::vector<Row>& rows, Scale scale, const std::string& axis_title,
        bool is_banded = false)
      : canvas_(canvas), scale_(std::move(scale)), rows_(rows.size()) {
    for (const Row& row : rows) make_room_for(row.label);
    for (std::size_t i = 0; is_banded && i < rows.size(); i += 2) {
      canvas.rect(
          {margin - 8, y(i) - row_height() / 2, chart_width - 2 * margin + 16, row_height()}, pale);
    }
    draw_axis(axis_title);
    for (std::size_t i = 0; i < rows.size(); ++i) draw_label(rows[i].label, y(i));
  }

  const Scale& scale() const { return scale_; }
  double x(double value) const { return std::lerp(left(), right(), scale_.fraction(value)); }
  // A few rows get more room, to fill a slide.
  double row_height() const { return std::clamp(340.0 / rows_, 40.0, 60.0); }
  double y(std::size_t row) const { return canvas_.top() + (row + 0.5) * row_height(); }
  double left() const { return margin + names_ + 18; }
  double right() const { return chart_width - margin - values_ - 22; }
  double bottom() const { return canvas_.top() + rows_ * row_height(); }
  Chart finish() { return canvas_.finish(bottom() + 52); }

 private:
  static std::string remark_of(const RowLabel& label) {
    return dotted({label.remark, label.doubts.words()});
  }

  void make_room_for(const RowLabel& label) {
    const auto widen = [](double room, const std::string& large, const std::string& small) {
      return std::max({room, text_width(large, name_size), text_width(small, detail_size)});
    };
    names_ = std::min(widen(names_, label.name, label.detail), 290.0);
    values_ = std::min(widen(values_, label.value, remark_of(label)), 250.0);
  }

  void draw_axis(const std::string& title) {
    for (const Tick& tick : scale_.ticks) {
      canvas_.line({{x(tick.value), canvas_.top()}, {x(tick.value), bottom() + 4}}, faint);
      canvas_.text({x(tick.value), bottom() + 15}, tick.label,
                   {.size = 13, .color = muted, .anchor = Anchor::middle});
    }
    canvas_.text({(left() + right()) / 2, bottom() + 37}, scale_.titled(title),
                 {.anchor = Anchor::middle});
  }

  void draw_label(const RowLabel& label, double y) {
    const auto pair = [&](double x, const std::string& large, const std::string& small, Font font) {
      canvas_.text({x, small.empty() ? y : y - 8}, large, {name_size, ink, font.anchor, font.room});
      canvas_.text({x, y + 9}, small, font);
    };
    pair(margin + names_, label.name, label.detail, {detail_size, muted, Anchor::end, names_});
    pair(chart_width - margin - values_, label.value, remark_of(label),
         {detail_size, label.doubts.words().empty() ? muted : warning, Anchor::start, values_});
  }

  Canvas& canvas_;
  Scale scale_;
  std::size_t rows_;
  double names_ = 0;
  double values_ = 0;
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
  if (unit == Unit::ratio) {
    canvas.line({{frame.x(1), canvas.top()}, {frame.x(1), frame.bottom()}}, ink, 1, true);
  }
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
  canvas.line({{frame.x(0), canvas.top()}, {frame.x(0), frame.bottom()}}, ink);
  return frame.finish();
}

}  // namespace ksweep::html
