#include "report/html/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "report/html/markup.hpp"
#include "report/ranking_columns.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t open_rows = 20;
constexpr std::size_t most_rows = 500;
constexpr std::size_t most_values = 12;
constexpr std::size_t longest_name = 120;
constexpr std::size_t longest_message = 800;
constexpr std::size_t longest_file = 40000;

struct TableCell {
  std::string text;
  std::string small;  // on a line of its own
  const char* style = "";
};
using TableRow = std::vector<TableCell>;

std::string lines_of(const std::string& text, std::size_t characters) {
  TextList lines = split(shorten(text, characters), '\n');
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
    line = escape(join(split(line, '\t'), "  "));
  }
  return join(lines, "\n");
}

std::string html_of(const TableCell& cell) {
  const bool is_message = std::string_view(cell.style) == "message";
  return fmt::format(
      R"(<td class="{}">{}{}</td>)", cell.style,
      is_message ? lines_of(cell.text, longest_message) : escape(shorten(cell.text, longest_name)),
      cell.small.empty() ? "" : "<small>" + escape(shorten(cell.small, longest_name)) + "</small>");
}

std::string html_of(const TableRow& headings, std::span<const TableRow> rows) {
  std::string html = R"(<div class="sheet"><table><tr>)";
  for (const TableCell& heading : headings) {
    html += fmt::format(R"(<th class="{}">{}</th>)", heading.style, heading.text);
  }
  for (const TableRow& row : rows) {
    html += "</tr>\n<tr>";
    for (const TableCell& cell : row) html += html_of(cell);
  }
  return html + "</tr></table></div>\n";
}

void drop_empty_columns(TableRow& headings, std::vector<TableRow>& rows) {
  for (auto column = std::ssize(headings); column-- > 0;) {
    const auto is_empty = [&](const TableRow& row) { return row[column].text.empty(); };
    if (!std::ranges::all_of(rows, is_empty)) continue;
    headings.erase(headings.begin() + column);
    for (TableRow& row : rows) row.erase(row.begin() + column);
  }
}

// The first rows are open, the next are folded away, and the rest are counted.
std::string table_of(TableRow headings, std::vector<TableRow> all) {
  if (all.empty()) return "";
  drop_empty_columns(headings, all);
  const std::span<const TableRow> rows = all;
  if (rows.size() <= open_rows) return html_of(headings, rows);
  const std::size_t kept = std::min(rows.size(), most_rows);
  std::string html = html_of(headings, rows.first(open_rows)) + "<details><summary>" +
                     plural(kept - open_rows, "more row") + "</summary>" +
                     html_of(headings, rows.first(kept).subspan(open_rows)) + "</details>\n";
  if (kept == rows.size()) return html;
  return html + fmt::format("<p>{} left out; <code>ksweep query</code> reaches them all.</p>\n",
                            plural(rows.size() - kept, "further row"));
}

TableCell lead_of(const Question& question) {
  if (question.competitors.size() < 2 || question.competitors[1].best().place == 0) return {};
  const Result& best = question.competitors.front().best().result;
  const Ranked& rival = question.competitors[1].best();
  const std::string& name = question.competitors[1].key.name;
  if (rival.result.cost != best.cost)
    return {"less cost", dotted({name, cost_of(rival.result)}), "rate"};
  return {rival.place <= question.ranking->leaders
              ? "tied"
              : ratio_text(ratio_of(rival.result.total.median, best.total.median)),
          dotted({name, speedup_with_transfers(best, rival.result)}), "rate"};
}

const Ranked* winner_of(const Question& question) {
  const bool has_winner =
      !question.competitors.empty() && question.competitors.front().best().place != 0;
  return has_winner ? &question.competitors.front().best() : nullptr;
}

TableCell answer_of(const Question& question) {
  return {answer_text(*question.ranking), "", "answer"};
}

TableRow winner_row(const Study& study, const Question& question) {
  const TableCell problem{
      question.kernel,
      dotted({study.captions.params(question.kernel, question.params), question.ranking->apart})};
  if (winner_of(question) == nullptr) {
    const bool is_disturbed =
        std::ranges::any_of(question.ranking->rows, &Result::is_disturbed, &Ranked::result);
    return {problem,
            answer_of(question),
            {is_disturbed ? "no verified, undisturbed trial" : "no verified trial", "", "doubt"},
            {},
            {},
            {},
            {},
            {}};
  }
  const Entry best{winner_of(question), question.competitors.front().key};
  const Result& result = best.result();
  const RowLabel label = label_of(best);
  const std::size_t tied = question.ranking->leaders - 1;
  return {problem,
          answer_of(question),
          {label.name,
           dotted({label.detail, tied > 0 ? "tied with " + plural(tied, "other trial") : ""}),
           "winner"},
          {label.value,
           dotted({result.samples > 1 ? fmt::format("±{:.1f}%", 100 * result.total.relative_error())
                                      : "",
                   label.doubts.words(), precision_note(result)}),
           result.throttled_samples > 0 ? "number doubt" : "number"},
          {is_charged(result) ? time_text(result.run.median) : "",
           is_charged(result) ? "+ " + preparation_text(result) : "", "number"},
          {result.throughput > 0 ? format_rate(result.throughput, result.throughput_unit) : "",
           ceiling_text(result), "rate"},
          lead_of(question),
          {result.trial_id.substr(0, 8), "", "id"}};
}

// Messages that differ only in their numbers have one cause.
std::string cause_of(std::string message) {
  std::erase_if(message, [](unsigned char byte) { return std::isdigit(byte) != 0 || byte == '.'; });
  return message;
}

std::string reasons_table(const Study& study, bool (*is_wanted)(Status)) {
  struct Group {
    const Ranking* ranking;
    const Ranked* example;
    std::size_t count = 0;
  };
  std::map<std::tuple<Status, std::string, std::string, std::string>, Group> groups;
  for (const Ranking& ranking : study.rankings) {
    for (const Ranked& row : ranking.rows) {
      const Result& result = row.result;
      if (!is_wanted(result.outcome.status)) continue;
      const std::tuple key(result.outcome.status, result.kernel, result.variant,
                           cause_of(result.outcome.message));
      ++groups.try_emplace(key, Group{&ranking, &row}).first->second.count;
    }
  }
  std::vector<TableRow> rows;
  for (const auto& [key, group] : groups) {
    const Result& result = group.example->result;
    const Status status = result.outcome.status;
    rows.push_back({{std::string(name_of(status)), plural(group.count, "trial"),
                     is_failure(status) ? "status doubt" : "status"},
                    {result.variant, dotted({study.captions.problem(*group.ranking), result.device,
                                             setting_of(*group.example)})},
                    {result.outcome.message, "", "message"},
                    {result.trial_id.substr(0, 8), "", "id"}});
  }
  return table_of({{"Status"}, {"One of them"}, {"Reason"}, {"Trial"}}, std::move(rows));
}

std::string fact(const char* name, TextList values) {
  std::erase(values, "");
  if (values.empty()) return "";
  const std::string cut = keep_first(values, most_values, "values");
  for (std::string& value : values) value = escape(shorten(value, longest_message));
  return fmt::format("<dt>{}</dt><dd>{}{}</dd>\n", name, join(values, "<br>"),
                     cut.empty() ? "" : "<small>" + cut + "</small>");
}

TextList readable(TextList objects) {
  for (std::string& json : objects) json = to_text(values_from_json(json));
  return objects;
}

std::string provenance_of(const NamedCampaign& campaign) {
  const Origins& origins = campaign.origins;
  std::string html = "<dl>\n";
  for (const auto& [name, values] : std::initializer_list<std::pair<const char*, TextList>>{
           {"Campaign", {campaign.id}},
           {"Tags", readable({origins.tags_json})},
           {"Started", {origins.started_at}},
           {"Finished", {origins.finished_at}},
           {"Arguments", origins.commands},
           {"Commit", origins.commits},
           {"Host", origins.hosts},
           {"System", origins.systems},
           {"CPU", origins.cpus},
           {"Devices", origins.devices},
           {"Driver", origins.drivers},
           {"CUDA toolkit", origins.toolkits},
           {"Compiler", origins.compilers},
           {"Plugins (hash)", origins.plugins},
           {"Inputs (hash)", origins.inputs},
           {"Measurement", readable(origins.measures_json)},
           {"Environment", readable(origins.environments_json)},
           {"ksweep", origins.versions}}) {
    html += fact(name, values);
  }
  html += "</dl>\n";
  for (const std::string& text : origins.experiment_texts) {
    html += "<details><summary>Experiment file</summary><pre>" + lines_of(text, longest_file) +
            "</pre></details>\n";
  }
  return html;
}

}  // namespace

std::string winners_table(const Study& study) {
  std::vector<TableRow> rows;
  rows.reserve(study.questions.size());
  for (const Question& question : study.questions) rows.push_back(winner_row(study, question));
  const bool shows_parts = std::ranges::any_of(study.questions, [](const Question& question) {
    return winner_of(question) != nullptr && is_charged(winner_of(question)->result);
  });
  return table_of({{"Problem"},
                   {"Answer"},
                   {"Best verified"},
                   {shows_parts ? "Total" : "Median", "", "number"},
                   {"Run + prepare", "", "number"},
                   {"Throughput", "", "number"},
                   {"Lead over next variant", "", "number"},
                   {"Trial"}},
                  std::move(rows));
}

std::string failures_table(const Study& study) { return reasons_table(study, is_failure); }

std::string unranked_table(const Study& study) {
  return reasons_table(study,
                       [](Status status) { return !is_sound(status) && !is_failure(status); });
}

std::string provenance_table(const Study& study) {
  std::string html;
  for (const NamedCampaign& campaign : study.campaigns) html += provenance_of(campaign);
  return html;
}

}  // namespace ksweep::html
