#include "report/html/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "report/html/markup.hpp"
#include "report/html/tables.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t open_charts = 3;

// Each kernel gets an equal share, spent by priority and then on its last and largest problems.
std::vector<const Draft*> choose(const Drafts& drafts, std::size_t room) {
  std::map<std::string, std::vector<const Draft*>> by_kernel;
  for (const Draft& draft : drafts) by_kernel[draft.kernel].push_back(&draft);
  std::vector<const Draft*> chosen;
  for (auto& [kernel, own] : by_kernel) {
    std::ranges::reverse(own);
    std::ranges::stable_sort(own, {}, &Draft::priority);
  }
  // Those that come first are the ones that the page shows unfolded.
  for (std::size_t turn = 0; chosen.size() < std::min(room, drafts.size()); ++turn) {
    for (const auto& [kernel, own] : by_kernel) {
      if (turn < own.size()) chosen.push_back(own[turn]);
    }
  }
  return chosen;
}

Section section_of(std::string title, Drafts drafts, std::size_t room,
                   std::map<std::string, int>& uses_of_name) {
  // All are named, so that a name does not depend on the room. A slug has no underscore, so a
  // numbered name cannot meet another chart's own.
  for (Draft& draft : drafts) {
    std::string& name = draft.title.in_full = slug(draft.title.in_full);
    if (const int use = ++uses_of_name[name]; use > 1) name += fmt::format("_{}", use);
  }
  std::vector<const Draft*> chosen = choose(drafts, room);
  Section section{.title = std::move(title),
                  .unfolded = chosen.size() <= open_charts + 1 ? chosen.size() : open_charts,
                  .left_out = drafts.size() - chosen.size()};
  std::sort(chosen.begin(), chosen.begin() + section.unfolded);
  std::sort(chosen.begin() + section.unfolded, chosen.end());
  for (const Draft* draft : chosen)
    section.figures.push_back({draft->title.in_full, draft->title.readable, draft->draw});
  return section;
}

}  // namespace

std::vector<Section> sections_of(const Study& study, std::size_t most_charts) {
  std::vector<Section> sections;
  std::map<std::string, int> uses_of_name;
  const auto add = [&](const char* title, Drafts drafts,
                       std::string (*table)(const Study&) = nullptr) {
    sections.push_back(section_of(title, std::move(drafts), most_charts, uses_of_name));
    sections.back().table = table;
  };
  TuningDrafts tuning = tuning_charts(study);
  add("Winners", winner_charts(study), winners_table);
  add("Failures", {}, failures_table);
  add("Heat maps", block_heat_maps(study));
  add("Block shapes", block_bars(study));
  add("Importance", std::move(tuning.importance));
  add("Parameters", std::move(tuning.effects));
  add("Pairs", std::move(tuning.pairs));
  add("Speed-up", speedup_charts(study));
  add("Size", size_charts(study));
  add("Threads", thread_charts(study));
  add("Phases", phase_charts(study));
  add("Samples", sample_charts(study));
  add("History", history_charts(study));
  add("Skipped and pruned", {}, unranked_table);
  add("All trials", {}, trials_table);
  add("Provenance", {}, provenance_table);
  return sections;
}

std::vector<Figure> figures_in(const std::vector<Section>& sections) {
  std::vector<Figure> figures;
  for (const Section& section : sections)
    figures.insert(figures.end(), section.figures.begin(), section.figures.end());
  return figures;
}

std::vector<Figure> figures_named(const std::vector<Section>& sections, const std::string& name) {
  std::vector<Figure> figures = figures_in(sections);
  const auto exact = std::ranges::find(figures, name, &Figure::name);
  if (exact != figures.end()) return {*exact};
  std::erase_if(figures, [&](const Figure& one) { return one.name.find(name) == name.npos; });
  if (!figures.empty()) return figures;
  throw UsageError(fmt::format("no chart has '{}' in its name; --list gives the names", name));
}

void keep_only(std::vector<Section>& sections, const std::vector<Figure>& figures) {
  std::map<std::string, std::string> titles;
  for (const Figure& figure : figures) titles[figure.name] = figure.title;
  for (Section& section : sections) {
    std::erase_if(section.figures, [&](const Figure& one) { return !titles.contains(one.name); });
    for (Figure& figure : section.figures) figure.title = titles[figure.name];
    section.unfolded = section.figures.size();
  }
}

}  // namespace ksweep::html
