// Charts as files. PDF and PNG are drawn from the SVG by librsvg's program rsvg-convert.
#pragma once

#include <span>
#include <string>

#include "report/html/canvas.hpp"

namespace ksweep::html {

// Throws UsageError, which says how to get the program, if `format` needs it and it is missing.
void require_renderer(const std::string& format);

// The bytes of a file in the format "svg", "png" or "pdf". Only a PDF holds several charts, one on
// each page. Throws UsageError, or std::runtime_error if the program fails.
std::string render(std::span<const Chart> charts, const std::string& format);

}  // namespace ksweep::html
