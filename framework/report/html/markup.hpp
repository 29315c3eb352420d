// Text on its way into HTML or SVG.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ksweep::html {

// Safe as the content or a quoted attribute of an HTML or XML element, whatever its bytes are.
// Characters that cannot be seen, or that reorder their neighbours, are spelt out.
std::string escape(std::string_view text);

// These cut out the middle, since paths and generated names tend to differ at either end.
std::string shorten(std::string_view text, std::size_t characters);
std::string fit(std::string_view text, double font_size, double room);

// Broken at blanks. The last of `most_lines` is left for `fit` to cut.
std::vector<std::string> break_lines(std::string_view text, double font_size, double room,
                                     std::size_t most_lines);

// An estimate, in pixels, for Arial and the fonts that share its metrics.
double text_width(std::string_view text, double font_size);

// Lower-case ASCII letters and digits, joined by hyphens: safe as a file's name or as an id.
std::string slug(std::string_view text);

// The parts that are not empty, with a dot between them.
std::string dotted(std::vector<std::string> parts);

}  // namespace ksweep::html
