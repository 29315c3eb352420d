#include "report/html/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/json.hpp"
#include "report/html/charts.hpp"
#include "report/html/markup.hpp"
#include "report/html/style.hpp"
#include "report/html/tables.hpp"
#include "report/ranking_text.hpp"
#include "store/tally.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t open_charts = 3;
constexpr std::size_t longest_title = 120;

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

class Page {
 public:
  explicit Page(std::size_t charts_in_section) : room_(charts_in_section) {}

  void add_section(const std::string& title, const std::string& table, const Drafts& drafts = {}) {
    if (table.empty() && drafts.empty()) return;
    const std::string id = slug(title);
    links_ += fmt::format(R"(<a href="#{}">{}</a>)", id, title);
    sections_ += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}{}</section>\n", id, title, table,
                             figures_of(drafts));
  }

  Report finish(const Study& study);

 private:
  std::string figures_of(const Drafts& drafts) {
    std::vector<const Draft*> chosen = choose(drafts, room_);
    const std::size_t open = chosen.size() <= open_charts + 1 ? chosen.size() : open_charts;
    std::sort(chosen.begin(), chosen.begin() + open);
    std::sort(chosen.begin() + open, chosen.end());
    std::string html;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (i == open) {
        html += "<details><summary>" + plural(chosen.size() - open, "more chart") + "</summary>\n";
      }
      html += figure_of(chosen[i]->draw());
    }
    if (open < chosen.size()) html += "</details>\n";
    if (chosen.size() == drafts.size()) return html;
    report_.left_out += drafts.size() - chosen.size();
    return html + fmt::format("<p>{} left out; <code>--charts 0</code> draws them all.</p>\n",
                              plural(drafts.size() - chosen.size(), "further chart"));
  }

  std::string figure_of(const Chart& chart) {
    // A slug has no underscore, so a numbered name cannot meet another chart's own.
    const std::string stem = slug(chart.title);
    const int use = ++uses_of_stem_[stem];
    report_.charts.push_back({use == 1 ? stem + ".svg" : fmt::format("{}_{}.svg", stem, use),
                              R"(<?xml version="1.0" encoding="UTF-8"?>)"
                              "\n" +
                                  chart.svg + "\n"});
    return "<figure>" + chart.svg + "</figure>\n";
  }

  std::size_t room_;
  std::string links_;
  std::string sections_;
  std::map<std::string, int> uses_of_stem_;
  Report report_;
};

Report Page::finish(const Study& study) {
  const Origins& origins = study.origins;
  const std::string about =
      dotted({"Campaign " + study.campaign_id, origins.started_at.substr(0, 10),
              shorten(join(origins.hosts, ", "), longest_title),
              shorten(to_text(values_from_json(origins.tags_json)), longest_title)});
  report_.campaign_id = study.campaign_id;
  report_.page = fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · ksweep</title>
<style>{1}</style></head>
<body><header><h1>{0}</h1>
<p>{2}<br><strong>{3}</strong> <span class="doubt">{4}</span></p></header>
<nav><div>{5}</div></nav>
<main>
{6}</main></body></html>
)",
      escape(shorten(origins.experiment.empty() ? "Campaign" : origins.experiment, longest_title)),
      style_sheet, escape(about), count_statuses(study.rankings),
      gaps_in(study.database, study.campaign_id), links_, sections_);
  return std::move(report_);
}

}  // namespace

Report make_report(const Connection& database, const Selection& selection,
                   const ReportOptions& options) {
  const Study study(database, selection.campaign_ids.back(), selection.trials, options.top);
  Page page(options.charts);
  page.add_section("Winners", winners_table(study), winner_charts(study));
  page.add_section("Failures", failures_table(study));
  page.add_section("Heat maps", "", block_heat_maps(study));
  page.add_section("Block shapes", "", block_bars(study));
  page.add_section("Speed-up", "", speedup_charts(study, options.baseline));
  page.add_section("Size", "", size_charts(study));
  page.add_section("Threads", "", thread_charts(study));
  page.add_section("Phases", "", phase_charts(study));
  page.add_section("Samples", "", sample_charts(study));
  page.add_section("History", "", history_charts(study));
  page.add_section("Skipped and pruned", unranked_table(study));
  page.add_section("Provenance", provenance_table(study));
  return page.finish(study);
}

}  // namespace ksweep::html
