// One chart as SVG. It uses no style sheet, id, script or link, so the same text serves inside a
// page and as a file for a slide program.
#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"

namespace ksweep::html {

constexpr double usual_width = 960;

using Color = std::string_view;
constexpr Color ink = "#1b2430";
constexpr Color muted = "#5b6673";
constexpr Color pale = "#f5f7f9";
constexpr Color faint = "#dde2e8";
constexpr Color grey = "#b4bcc6";
constexpr Color white = "#fff";
constexpr Color warning = "#b34700";

// Ink or white, whichever is easier to read on a colour written as #rrggbb.
Color text_color_on(Color background);

// Series differ in shape as well as in colour.
struct Style {
  Color color = ink;
  std::size_t shape = 0;
};
constexpr std::size_t square = 1;
Style style_number(std::size_t index);

struct Point {
  double x;
  double y;
};

struct Box {
  double x;
  double y;
  double width;
  double height;
};

enum class Anchor { start, middle, end };

struct Font {
  double size = 14;
  Color color = ink;
  Anchor anchor = Anchor::start;
  double room = INFINITY;  // longer text is shortened, as is any that is wider than the chart
  bool is_bold = false;
  bool runs_upwards = false;
};

struct Key {
  std::string name;
  Style style;
};

// What is chosen for a chart from outside.
struct Look {
  std::string title;  // without one, it has no subtitle either
  double width = usual_width;
  bool has_tips = true;
};

struct Caption {
  Look look;
  std::string subtitle;
  TextList notes;  // in small print at the foot
};

using Chart = std::string;  // an svg element

class Canvas {
 public:
  Canvas(Caption caption, const std::vector<Key>& legend);

  double width() const { return caption_.look.width; }
  // As on a phone or in a paper's column, where labels cannot stand beside what they name.
  bool is_narrow() const { return width() < 760; }
  double margin() const { return is_narrow() ? 12 : 24; }
  double inner_width() const { return width() - 2 * margin(); }
  // The nearest place to `x` for the middle of a label, at which none of it is cut off.
  double kept_inside(double x, double label_width) const {
    return std::fmax(label_width / 2 + 2, std::fmin(x, width() - label_width / 2 - 2));
  }
  // Where the room under the title and the legend begins.
  double top() const { return top_; }

  void rect(Box box, Color fill, Color stroke = {});
  void line(const std::vector<Point>& points, Color color, double width = 1, bool dashed = false);
  void dots(const std::vector<Point>& points, Color color);
  void marker(Point at, Style style, bool is_hollow = false);
  // `at` is level with the middle of the text.
  void text(Point at, std::string_view text, const Font& font);
  // A browser shows `tip` when the pointer rests on what is drawn between these two calls.
  void begin_tip(std::string_view tip);
  void end_tip() { body_ += caption_.look.has_tips ? "</g>\n" : "\n"; }

  // Before the others.
  void add_note(std::string note) {
    caption_.notes.insert(caption_.notes.begin(), std::move(note));
  }
  Chart finish(double bottom);

 private:
  // Draws it over as many lines as it needs, from `top` down, and returns where it ends.
  double paragraph(double top, const std::string& words, const Font& font);
  void draw_legend(const std::vector<Key>& legend);

  Caption caption_;
  std::string body_;
  double top_ = 0;
};

}  // namespace ksweep::html
