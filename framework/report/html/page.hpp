// A report as one HTML page, which needs no other file and can be read without its script.
#pragma once

#include <string>
#include <vector>

#include "report/html/sections.hpp"

namespace ksweep::html {

// If `heading` is empty, the experiments' names are taken.
std::string make_page(const Study& study, const std::vector<Section>& sections,
                      const std::string& heading, double chart_width);

}  // namespace ksweep::html
