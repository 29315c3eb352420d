#include "report/html/page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "report/html/markup.hpp"
#include "report/html/style.hpp"
#include "report/html/trials_script.hpp"
#include "report/ranking_text.hpp"
#include "store/tally.hpp"
#include "support/hash.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t longest_title = 120;
constexpr double phone_width = 380;

// Each chart is laid out a second time for a phone, and the style sheet shows one of the two.
std::string figures_of(const Section& section, double width) {
  const std::vector<Figure>& figures = section.figures;
  std::string html;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (i == section.unfolded)
      html += "<details><summary>" + plural(figures.size() - i, "more chart") + "</summary>\n";
    const Figure& figure = figures[i];
    html += fmt::format(
        "<figure>{}{}<figcaption>{}</figcaption></figure>\n", figure.draw({figure.title, width}),
        figure.draw({.title = figure.title, .width = phone_width, .has_tips = false}), figure.name);
  }
  if (section.unfolded < figures.size()) html += "</details>\n";
  if (section.left_out == 0) return html;
  return html + fmt::format("<p>{} left out; <code>--charts 0</code> draws them all.</p>\n",
                            plural(section.left_out, "further chart"));
}

std::string introduction_of(const Study& study) {
  std::string html;
  for (const auto& [id, name, origins] : study.campaigns) {
    const std::string about =
        dotted({"Campaign " + id,
                study.campaigns.size() > 1 ? shorten(origins.experiment, longest_title) : "",
                origins.started_at.substr(0, 10), shorten(join(origins.hosts, ", "), longest_title),
                shorten(to_text(values_from_json(origins.tags_json)), longest_title)});
    html +=
        fmt::format(R"(<p>{}<br><strong>{}</strong> <span class="doubt">{}</span></p>)",
                    escape(about), count_statuses(study.rankings, id), gaps_in(study.database, id));
  }
  return html;
}

std::string experiments_of(const Study& study) {
  TextList names;
  for (const NamedCampaign& campaign : study.campaigns) {
    const std::string& name = campaign.origins.experiment;
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names.empty() ? "Campaign" : join(names, " + ");
}

}  // namespace

std::string make_page(const Study& study, const std::vector<Section>& sections,
                      const std::string& heading, double chart_width) {
  std::string links;
  std::string body;
  for (const Section& section : sections) {
    const std::string content =
        (section.table != nullptr ? section.table(study) : "") + figures_of(section, chart_width);
    if (content.empty()) continue;
    const std::string id = slug(section.title);
    links += fmt::format(R"(<a href="#{}">{}</a>)", id, section.title);
    body +=
        fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, section.title, content);
  }
  // Only the script with this nonce may run. It depends on all that users wrote in the body.
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{5}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · ksweep</title>
<style>{1}</style></head>
<body><header><h1>{0}</h1>
{2}</header>
<nav><div>{3}</div></nav>
<main>
{4}</main>
<script nonce="{5}">{6}</script></body></html>
)",
      escape(shorten(heading.empty() ? experiments_of(study) : heading, longest_title)),
      style_sheet, introduction_of(study), links, body, hash_of({body}), trials_script);
}

}  // namespace ksweep::html
