#include "report/html/canvas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html/markup.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t most_paragraph_lines = 5;
constexpr double bold_widening = 1.1;
constexpr double usual_font_size = 14;
constexpr std::size_t longest_tip = 300;

// Okabe and Ito's palette for colour-blind readers, without its yellow, which is weak on white.
constexpr std::array<Color, 7> palette{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                       "#56b4e9", "#d55e00", "#333333"};
// Paths from the centre: a circle, a square, a triangle, a diamond and an upturned triangle.
constexpr std::array shapes{"m-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0z", "m-5-5h10v10h-10z",
                            "m0-6.5l6 11h-12z", "m0-6.5l6.5 6.5l-6.5 6.5l-6.5-6.5z",
                            "m0 6.5l6-11h-12z"};

std::string pixels(double length) { return fmt::format("{:g}", std::round(length * 10) / 10); }
std::string pixels(Point point) { return pixels(point.x) + " " + pixels(point.y); }

}  // namespace

Color text_color_on(Color background) {
  const auto channel = [&](std::size_t at) {
    return std::stoi(std::string(background.substr(at, 2)), nullptr, 16);
  };
  return 0.3 * channel(1) + 0.59 * channel(3) + 0.11 * channel(5) > 125 ? ink : white;
}

Style style_number(std::size_t index) {
  return {palette.at(index % palette.size()), index % shapes.size()};
}

Canvas::Canvas(Caption caption, const std::vector<Key>& legend) : caption_(std::move(caption)) {
  const std::string& title = caption_.look.title;
  top_ = margin() / 2 + 4;
  if (!title.empty()) {
    const double fitting_size = inner_width() / bold_widening / text_width(title, 1);
    const double size = is_narrow() ? 16 : std::clamp(std::floor(fitting_size), 17.0, 22.0);
    top_ = paragraph(top_, title, {.size = size, .is_bold = true});
    top_ =
        paragraph(top_ + 2, caption_.subtitle, {.size = is_narrow() ? 13. : 15., .color = muted}) +
        12;
  }
  if (!legend.empty()) draw_legend(legend);
}

double Canvas::paragraph(double top, const std::string& words, const Font& font) {
  const double room = inner_width() / (font.is_bold ? bold_widening : 1);
  const double line_height = std::round(1.35 * font.size);
  for (const std::string& line : break_lines(words, font.size, room, most_paragraph_lines)) {
    text({margin(), top + line_height / 2}, line, font);
    top += line_height;
  }
  return top;
}

void Canvas::draw_legend(const std::vector<Key>& legend) {
  constexpr double longest_name = 270;
  constexpr double line_height = 22;
  double x = margin();
  for (const Key& key : legend) {
    const double name_width = std::min(text_width(key.name, usual_font_size), longest_name);
    if (x + 18 + name_width > width() - margin()) {
      x = margin();
      top_ += line_height;
    }
    marker({x + 6, top_ + 6}, key.style);
    text({x + 18, top_ + 6}, key.name, {.room = longest_name});
    x += name_width + (is_narrow() ? 32 : 42);
  }
  top_ += line_height + 6;
}

void Canvas::rect(Box box, Color fill, Color stroke) {
  body_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}")", pixels(box.x),
                       pixels(box.y), pixels(box.width), pixels(box.height), fill);
  body_ += stroke.empty() ? "/>" : fmt::format(R"( stroke="{}" stroke-width="2"/>)", stroke);
}

void Canvas::line(const std::vector<Point>& points, Color color, double width, bool dashed) {
  if (points.size() < 2) return;
  std::string path;
  for (const Point point : points) path += (path.empty() ? "M" : "L") + pixels(point);
  body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}"{}/>)", path, color,
                       pixels(width), dashed ? R"( stroke-dasharray="5 4")" : "");
}

void Canvas::dots(const std::vector<Point>& points, Color color) {
  if (points.empty()) return;
  std::string path;
  for (const Point point : points) path += "M" + pixels(point) + "h.1";
  body_ += fmt::format(
      R"(<path d="{}" stroke="{}" stroke-width="5" stroke-linecap="round" opacity=".7"/>)", path,
      color);
}

void Canvas::marker(Point at, Style style, bool is_hollow) {
  body_ += fmt::format(R"(<path d="M{}{}" fill="{}" stroke="{}" stroke-width="1.5"/>)", pixels(at),
                       shapes.at(style.shape), is_hollow ? white : style.color, style.color);
}

void Canvas::text(Point at, std::string_view text, const Font& font) {
  if (text.empty()) return;
  // Slide programs ignore dominant-baseline, so the baseline is placed here.
  body_ += fmt::format(R"(<text x="{}" y="{}")", pixels(at.x), pixels(at.y + 0.35 * font.size));
  if (font.size != usual_font_size) body_ += fmt::format(R"( font-size="{}")", pixels(font.size));
  if (font.color != ink) body_ += fmt::format(R"( fill="{}")", font.color);
  if (font.anchor == Anchor::middle) body_ += R"( text-anchor="middle")";
  if (font.anchor == Anchor::end) body_ += R"( text-anchor="end")";
  if (font.is_bold) body_ += R"( font-weight="bold")";
  if (font.runs_upwards) body_ += fmt::format(" transform=\"rotate(-90 {})\"", pixels(at));
  const double room = std::min(font.room, inner_width()) / (font.is_bold ? bold_widening : 1);
  body_ += ">" + escape(fit(text, font.size, room)) + "</text>";
}

void Canvas::begin_tip(std::string_view tip) {
  if (caption_.look.has_tips)
    body_ += "<g><title>" + escape(shorten(tip, longest_tip)) + "</title>";
}

Chart Canvas::finish(double bottom) {
  bottom += 8;
  for (const std::string& note : caption_.notes)
    bottom = paragraph(bottom, note, {.size = is_narrow() ? 11. : 12., .color = muted});
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                     R"(viewBox="0 0 {0} {1}" role="img" aria-label="{2}" fill="{3}" )"
                     R"(font-family="Arial, Helvetica, 'Liberation Sans', sans-serif" )"
                     R"(font-size="{4}"><rect width="{0}" height="{1}" fill="#fff"/>{5}</svg>)",
                     pixels(width()), pixels(std::ceil(bottom + 12)),
                     escape(shorten(dotted({caption_.look.title, caption_.subtitle}), longest_tip)),
                     ink, pixels(usual_font_size), body_);
}

}  // namespace ksweep::html
