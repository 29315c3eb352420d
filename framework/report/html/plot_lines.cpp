// Charts of one quantity against another.
#include <algorithm>

#include "report/html/markup.hpp"
#include "report/html/plots.hpp"

namespace ksweep::html {
namespace {

constexpr double longest_tick = 150;
constexpr double marker_spacing = 14;  // on a denser line, some points get none

struct Plane {
  Scale across;
  Scale up;
  double top;
  double height;
  double left;
  double right;
  double inset;  // keeps the first and last markers off the frame

  double bottom() const { return top + height; }
  double x(double value) const {
    return std::lerp(left + inset, right - inset, across.fraction(value));
  }
  double y(double value) const { return std::lerp(bottom(), top, up.fraction(value)); }
};

double ideal_at(const Line& line, double x) {
  return line.points.front().y.value * line.points.front().x / x;
}

Scale vertical_scale(const LinePlot& plot) {
  Range range;
  for (const Line& line : plot.lines) {
    for (const LinePoint& point : line.points) {
      range.include_if_positive(std::max(point.y.low, point.y.value / 2));
      range.include_if_positive(std::min(point.y.high, point.y.value * 2));
      if (plot.shows_ideal) range.include_if_positive(ideal_at(line, point.x));
    }
  }
  // Against a logarithmic x, a power law is a straight line only if y is logarithmic too.
  if (range.is_wide() || (plot.x.is_log && range.high > 3 * range.low)) {
    return log_scale(range, plot.y_unit);
  }
  return linear_scale({plot.zooms ? range.low * 0.97 : 0, range.high * 1.03}, plot.y_unit);
}

void draw_axes(Canvas& canvas, const Plane& plane, const LinePlot& plot) {
  for (const Tick& tick : plane.up.ticks) {
    const double y = plane.y(tick.value);
    canvas.line({{plane.left, y}, {plane.right, y}}, faint);
    canvas.text({plane.left - 8, y}, tick.label,
                {13, muted, Anchor::end, canvas.is_narrow() ? 52. : 62.});
  }
  canvas.line({{plane.left, plane.bottom()}, {plane.right, plane.bottom()}}, grey);
  double taken = 0;
  for (const Tick& tick : plane.across.ticks) {
    const double x = plane.x(tick.value);
    const double half = std::min(text_width(tick.label, 13), longest_tick) / 2;
    const double middle = canvas.kept_inside(x, 2 * half);
    if (middle - half < taken) continue;
    taken = middle + half + 14;
    canvas.line({{x, plane.bottom()}, {x, plane.bottom() + 5}}, grey);
    canvas.text({middle, plane.bottom() + 18}, tick.label,
                {13, muted, Anchor::middle, longest_tick});
  }
  canvas.text({(plane.left + plane.right) / 2, plane.bottom() + 41},
              plane.across.titled(plot.x_title),
              {.anchor = Anchor::middle, .room = plane.right - plane.left});
  canvas.text({canvas.margin() + 4, plane.top + plane.height / 2}, plane.up.titled(plot.y_title),
              {.anchor = Anchor::middle, .room = plane.height, .runs_upwards = true});
}

void draw_point(Canvas& canvas, const Plane& plane, const LinePoint& point) {
  const Estimate& estimate = point.y;
  const Point at{plane.x(point.x), plane.y(estimate.value)};
  canvas.begin_tip(estimate.tip);
  canvas.line({{at.x, plane.y(estimate.low)}, {at.x, plane.y(estimate.high)}}, estimate.style.color,
              1.5);
  canvas.marker(at, estimate.style, estimate.doubts.is_hollow());
  canvas.text({at.x + 6, at.y - 9}, estimate.doubts.signs(), {13, warning});
  canvas.end_tip();
}

// A dashed rule just before each step. Where labels would collide, the later step keeps its own.
void draw_steps(Canvas& canvas, const Plane& plane, const std::vector<LinePoint>& points) {
  double free_until = plane.right;
  for (std::size_t i = points.size(); i-- > 1;) {
    if (points[i].step.empty()) continue;
    const double x = (plane.x(points[i - 1].x) + plane.x(points[i].x)) / 2;
    canvas.line({{x, plane.top}, {x, plane.bottom()}}, warning, 1.2, true);
    const double width = text_width(points[i].step, 16);
    const double start = std::max(std::min(x - width / 2, plane.right - width), canvas.margin());
    if (start + width > free_until) continue;
    canvas.text({start, plane.top - 11}, points[i].step, {.color = warning, .is_bold = true});
    free_until = start - 6;
  }
}

void draw_line(Canvas& canvas, const Plane& plane, const LinePlot& plot, const Line& line) {
  std::vector<Point> path;
  std::vector<Point> ideal;
  for (const LinePoint& point : line.points) {
    path.push_back({plane.x(point.x), plane.y(point.y.value)});
    if (plot.shows_ideal) ideal.push_back({plane.x(point.x), plane.y(ideal_at(line, point.x))});
  }
  draw_steps(canvas, plane, line.points);
  canvas.line(ideal, line.key.style.color, 1, true);
  canvas.line(path, line.key.style.color, 2.2);
  double marked_at = 0;
  for (std::size_t i = 0; i < line.points.size(); ++i) {
    const LinePoint& point = line.points[i];
    const bool is_step = i > 0 && !point.step.empty();
    const bool changes_doubts =
        i > 0 && point.y.doubts.signs() != line.points[i - 1].y.doubts.signs();

    const bool has_room = path[i].x - marked_at >= marker_spacing || i + 1 == path.size();
    if (!has_room && !is_step && !changes_doubts) continue;
    draw_point(canvas, plane, point);
    marked_at = path[i].x;
  }
}

}  // namespace

Chart plot_lines(Caption caption, const LinePlot& plot) {
  std::vector<Key> legend;
  Doubts doubts;
  for (const Line& line : plot.lines) {
    legend.push_back(line.key);
    for (const LinePoint& point : line.points) doubts |= point.y.doubts;
  }
  caption.notes.insert(caption.notes.begin(), doubts.meaning());
  if (plot.lines.front().key.name.empty()) legend.clear();
  Canvas canvas(std::move(caption), legend);
  const bool is_narrow = canvas.is_narrow();
  const Plane plane{.across = plot.x,
                    .up = vertical_scale(plot),
                    .top = canvas.top() + 14,
                    .height = is_narrow ? 240. : 320.,
                    .left = canvas.margin() + (is_narrow ? 72 : 80),
                    .right = canvas.width() - canvas.margin() - (is_narrow ? 0 : 16),
                    .inset = is_narrow ? 16. : 30.};
  draw_axes(canvas, plane, plot);
  for (const Line& line : plot.lines) draw_line(canvas, plane, plot, line);
  return canvas.finish(plane.bottom() + 50);
}

}  // namespace ksweep::html
