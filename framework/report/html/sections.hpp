// Which charts a report holds, in which order, and under which names and titles.
#pragma once

#include <string>
#include <vector>

#include "report/html/charts.hpp"

namespace ksweep::html {

struct Figure {
  std::string name;  // unique in the report, and safe on any file system
  std::string title;
  std::function<Chart(const Look&)> draw;
};

struct Section {
  std::string title;
  std::string (*table)(const Study&) = nullptr;
  std::vector<Figure> figures;
  std::size_t unfolded = 0;  // how many of the first figures the page shows at once
  std::size_t left_out = 0;  // for which there was no room
};

// With about `most_charts` in each, which is at least 1. They point into the study.
std::vector<Section> sections_of(const Study& study, std::size_t most_charts);

std::vector<Figure> figures_in(const std::vector<Section>& sections);

// The figure of that name, or else all whose names contain it. Throws UsageError if there is none.
std::vector<Figure> figures_named(const std::vector<Section>& sections, const std::string& name);

// Takes the other figures out, and gives these their titles.
void keep_only(std::vector<Section>& sections, const std::vector<Figure>& figures);

}  // namespace ksweep::html
