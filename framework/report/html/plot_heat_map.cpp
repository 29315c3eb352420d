// Time over two settings, such as the x and y of a block with a panel for each z.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/html/markup.hpp"
#include "report/html/plots.hpp"

namespace ksweep::html {
namespace {

constexpr double panel_bottom = 50;  // for the labels of x
constexpr double longest_heat_label = 96;
constexpr double tallest_panel = 440;
constexpr double tallest_map = 1200;
// Past the first, colours would hide the differences near the best; below the second they would
// dramatise noise.
constexpr double widest_ratio = 10;
constexpr double narrowest_ratio = 1.25;

// Evenly spaced stops of viridis (van der Walt and Smith), which falls steadily in lightness.
std::string color_at(double fraction) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{253, 231, 37}, {94, 201, 98}, {33, 145, 140}, {59, 82, 139}, {68, 1, 84}}};
  const double place = fraction * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  std::string color = "#";
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const double mixed =
        std::lerp(stops.at(below).at(channel), stops.at(below + 1).at(channel), place - below);
    color += fmt::format("{:02x}", static_cast<unsigned>(mixed));
  }
  return color;
}

// The place of each extent along an axis.
using Places = std::map<unsigned, std::size_t>;

struct Panel {
  Places columns;
  Places rows;
  std::vector<const HeatCell*> cells;
  Point corner{};
  double cell_width = 0;
  double cell_height = 0;

  double width() const { return cell_width * columns.size(); }
  double height() const { return cell_height * rows.size(); }
};

using Panels = std::map<unsigned, Panel>;

Panels panels_of(const std::vector<HeatCell>& cells) {
  Panels panels;
  for (const HeatCell& cell : cells) {
    Panel& panel = panels[cell.z];
    panel.columns[cell.x] = panel.rows[cell.y] = 0;
    panel.cells.push_back(&cell);
  }
  for (auto& [z, panel] : panels) {
    for (Places* places : {&panel.columns, &panel.rows}) {
      for (std::size_t next = 0; auto& [extent, place] : *places) place = next++;
    }
  }
  return panels;
}

double widest_label(const HeatAxis& axis, const Places& places) {
  double widest = 0;
  for (const auto& place : places)
    widest = std::max(widest, text_width(axis.label(place.first), 12));
  return std::min(widest, longest_heat_label);
}

// For the title and the labels of y.
double room_at_left(const HeatMap& map, const Panels& panels) {
  double widest = 20;
  for (const auto& [z, panel] : panels) widest = std::max(widest, widest_label(map.y, panel.rows));
  return widest + 30;
}

// Sets the panels from left to right and then downwards, and returns where they end.
double lay_out(Panels& panels, const Canvas& canvas, double top, double panel_left,
               double cell_width) {
  const double margin = canvas.margin();
  const double widest_panel = canvas.inner_width() - panel_left;
  const double heading = panels.size() > 1 || !panels.contains(1) ? 22 : 0;
  Point next{margin, top};
  double bottom = top;
  double width = 0;  // of the widest, so that panels line up in columns
  for (auto& [z, panel] : panels) {
    panel.cell_width = std::min(cell_width, widest_panel / panel.columns.size());
    panel.cell_height =
        std::min({std::max(cell_width * 0.56, 6.0), 56.0, tallest_panel / panel.rows.size()});
    width = std::max(width, panel_left + std::max(panel.width(), 84.0));
  }
  for (auto& [z, panel] : panels) {
    if (next.x > margin && next.x + width > canvas.width() - margin) next = {margin, bottom};
    panel.corner = {next.x + panel_left, next.y + heading};
    next.x += width + 6;
    bottom = std::max(bottom, panel.corner.y + std::max(panel.height(), 24.0) + panel_bottom);
  }
  return bottom;
}

void draw_axes(Canvas& canvas, const HeatMap& map, const Panel& panel, double panel_left) {
  const Point corner = panel.corner;
  const double bottom = corner.y + panel.height();
  canvas.rect({corner.x, corner.y, panel.width(), panel.height()}, pale);
  const double widest = widest_label(map.x, panel.columns);
  const auto column_stride = static_cast<std::size_t>(std::ceil((widest + 6) / panel.cell_width));
  const auto row_stride = static_cast<std::size_t>(std::ceil(15 / panel.cell_height));
  for (const auto& [x, place] : panel.columns) {
    const double middle = corner.x + (place + 0.5) * panel.cell_width;
    if (place % column_stride != 0 || middle + widest / 2 > canvas.width()) continue;
    canvas.text({middle, bottom + 11}, map.x.label(x),
                {12, muted, Anchor::middle, longest_heat_label});
  }
  for (const auto& [y, place] : panel.rows) {
    if (place % row_stride != 0) continue;
    canvas.text({corner.x - 6, bottom - (place + 0.5) * panel.cell_height}, map.y.label(y),
                {12, muted, Anchor::end, longest_heat_label});
  }
  canvas.text({corner.x + panel.width() / 2, bottom + 28}, map.x.title,
              {13, ink, Anchor::middle, std::max(panel.width(), 120.0)});
  canvas.text(
      {corner.x - panel_left + 10, corner.y + panel.height() / 2}, map.y.title,
      {.size = 13, .anchor = Anchor::middle, .room = panel.height() + 40, .runs_upwards = true});
}

struct Shading {
  Scale scale;
  double unit_ms;
  const char* unit;
};

Shading shading_for(const std::vector<HeatCell>& cells) {
  Range times;
  for (const HeatCell& cell : cells) times.include_if_positive(cell.ms);
  const double low = std::isfinite(times.low) ? times.low : 1;
  const Scale scale{low, low * std::clamp(times.high / low, narrowest_ratio, widest_ratio), true};
  if (low >= 1000) return {scale, 1000, "s"};
  const bool has_few_digits_in_ms = low >= 1 || (low >= 0.1 && times.high >= 10);
  return has_few_digits_in_ms ? Shading{scale, 1, "ms"} : Shading{scale, 0.001, "µs"};
}

Box box_of(const Panel& panel, const HeatCell& cell) {
  const double gap = std::min(panel.cell_width, panel.cell_height) > 8 ? 1.5 : 0;
  return {panel.corner.x + panel.columns.at(cell.x) * panel.cell_width,
          panel.corner.y + panel.height() - (panel.rows.at(cell.y) + 1) * panel.cell_height,
          panel.cell_width - gap, panel.cell_height - gap};
}

// Returns whether its detail had room.
bool draw_cell(Canvas& canvas, Box box, const HeatCell& cell, const Shading& shading) {
  const bool is_timed = cell.sign.empty();
  const std::string fill =
      is_timed ? color_at(shading.scale.fraction(cell.ms)) : std::string(faint);
  const std::string signs = is_timed ? cell.doubts.signs() : cell.sign;
  const std::string whole = (is_timed ? number_text(cell.ms / shading.unit_ms) : "") + signs;
  const double size = box.width > 52 ? 14 : 11;
  const auto fits = [&](const std::string& text) {
    return text_width(text, size) <= box.width && size < box.height;
  };
  const bool has_detail = is_timed && !cell.detail.empty() && fits(whole) && box.height >= 27;
  const Point middle{box.x + box.width / 2, box.y + box.height / 2};
  canvas.begin_tip(cell.tip);
  canvas.rect(box, fill);
  canvas.text({middle.x, middle.y - (has_detail ? 6 : 0)},
              fits(whole)   ? whole
              : fits(signs) ? signs
                            : "",
              {size, text_color_on(fill), Anchor::middle});
  if (has_detail)
    canvas.text({middle.x, middle.y + 8}, cell.detail,
                {10, text_color_on(fill), Anchor::middle, box.width});
  canvas.end_tip();
  return has_detail;
}

// Returns where it ends.
double draw_color_key(Canvas& canvas, const Shading& shading, const std::string& quantity) {
  constexpr int steps = 24;
  const Scale& scale = shading.scale;
  const std::string title =
      fmt::format("{} in {}; colours on a log scale:", quantity, shading.unit);
  const std::string low = time_text(scale.low);
  const std::string high =
      time_text(scale.high) + (scale.high >= scale.low * widest_ratio ? " or more" : "");
  Point at{canvas.margin(), canvas.top() + 6};
  canvas.text(at, title, {13});
  if (canvas.is_narrow()) at.y += 22;
  if (!canvas.is_narrow()) at.x += text_width(title, 13) + 12;
  const double labels = text_width(low, 13) + text_width(high, 13) + 16;
  const double step =
      std::clamp((canvas.width() - canvas.margin() - at.x - labels) / steps, 1.0, 10.0);
  canvas.text(at, low, {13});
  at.x += text_width(low, 13) + 8;
  for (int i = 0; i < steps; ++i)
    canvas.rect({at.x + i * step, at.y - 7, step + 0.5, 14}, color_at(i / (steps - 1.0)));
  canvas.text({at.x + steps * step + 8, at.y}, high, {13});
  return at.y + 26;
}

}  // namespace

Chart plot_heat_map(Caption caption, const HeatMap& map) {
  Doubts doubts;
  for (const HeatCell& cell : map.cells) doubts |= cell.doubts;
  caption.notes.front() = dotted({caption.notes.front(), doubts.meaning()});
  Canvas canvas(std::move(caption), {});
  const Shading shading = shading_for(map.cells);
  const double top = draw_color_key(canvas, shading, map.quantity);
  Panels panels = panels_of(map.cells);
  const double left = room_at_left(map, panels);
  // The largest cells that keep to the height of a slide, or else the smallest that hold a time and
  // any detail. A narrow chart is scrolled anyway.
  const bool has_details = !map.cells.front().detail.empty();
  const double height = panels.size() == 1 || canvas.is_narrow() ? 660 : 460;
  double bottom = 0;
  for (const double cell_width : {140, 110, 90, 76, 64, 54, 46, 40, 36}) {
    bottom = lay_out(panels, canvas, top, left, cell_width);
    if (bottom < height || (has_details && cell_width <= 54 && bottom < tallest_map)) break;
  }
  // Past this many cells, the whole picture matters more than their numbers.
  for (const double cell_width : {22, 14, 10, 7}) {
    if (bottom > tallest_map) bottom = lay_out(panels, canvas, top, left, cell_width);
  }
  bool shows_details = false;
  for (const auto& [z, panel] : panels) {
    if (panels.size() > 1 || z != 1) {
      canvas.text({panel.corner.x, panel.corner.y - 12}, fmt::format("block z = {}", z),
                  {.size = 13, .is_bold = true});
    }
    draw_axes(canvas, map, panel, left);
    for (const HeatCell* cell : panel.cells)
      shows_details |= draw_cell(canvas, box_of(panel, *cell), *cell, shading);
    for (const HeatCell* cell : panel.cells) {
      if (cell->is_best) canvas.rect(box_of(panel, *cell), "none", ink);
    }
  }
  if (shows_details) canvas.add_note("Under each time: " + map.detail);
  return canvas.finish(bottom - 12);
}

}  // namespace ksweep::html
