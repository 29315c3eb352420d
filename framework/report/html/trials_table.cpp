// Every trial as a row, in the form that trials_script.hpp reads.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/numbers.hpp"
#include "report/html/markup.hpp"
#include "report/html/tables.hpp"
#include "report/ranking_columns.hpp"
#include "report/screen.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t rows_at_once = 50;
constexpr std::size_t rows_in_fold = 1000;
constexpr std::size_t most_param_columns = 12;
constexpr std::size_t longest_trial_cell = 120;

struct TrialColumn {
  std::string heading;
  bool is_number;
  std::function<std::string(const Question&, const Ranked&)> cell;
};

template <class Cell>
TrialColumn result_column(const char* heading, bool is_number, Cell cell) {
  return {heading, is_number, [=](const Question&, const Ranked& trial) -> std::string {
            return std::invoke(cell, trial.result);
          }};
}

std::string count_cell(std::size_t count, std::size_t least = 1) {
  return count >= least ? std::to_string(count) : "";
}

// One unit throughout, so that a filter's bound means one thing.
std::string ms_cell(double ms) {
  return ms < 1e4 ? fmt::format("{:.4g}", ms) : fmt::format("{:.0f}", ms);
}

std::string ratio_cell(double ratio) { return ratio > 0 ? number_text(ratio) : ""; }

void add_param_columns(std::vector<TrialColumn>& columns, const Study& study) {
  std::map<std::string, bool> is_numeric;
  for (const Ranking& ranking : study.rankings) {
    for (const Ranked& row : ranking.rows) {
      for (const auto& [name, value] : row.params)
        is_numeric.try_emplace(name, true).first->second &= as_number(value).has_value();
    }
  }
  if (is_numeric.size() > most_param_columns) {
    columns.push_back({"Parameters", false, [](const Question&, const Ranked& trial) {
                         return params_text(trial.params);
                       }});
    return;
  }
  for (const auto& param : is_numeric) {
    columns.push_back(
        {param.first, param.second, [name = param.first](const Question&, const Ranked& trial) {
           return trial.params.contains(name) ? to_text(trial.params.at(name)) : "";
         }});
  }
}

std::vector<TrialColumn> trial_columns(const Study& study) {
  using R = const Result&;
  using Q = const Question&;
  std::vector<TrialColumn> columns{
      {"Problem", false, [](Q question, const Ranked&) { return question.subject.readable; }},
      {"Place", true, [](Q, const Ranked& trial) { return count_cell(trial.place); }},
      result_column("Variant", false, &Result::variant),
      result_column(
          "Campaign", false,
          [&](R one) { return study.campaigns.size() > 1 ? study.campaign_of(one).name : ""; }),
      result_column("Device", false, &Result::device),
      result_column("Block", false, [](R one) { return to_text(one.block); }),
      result_column("Grid", false, &Result::grid_asked),
      result_column("Threads", true, [](R one) { return count_cell(one.threads); }),
      result_column("Ranks", true, [](R one) { return count_cell(one.ranks, 2); })};
  add_param_columns(columns, study);
  columns.insert(
      columns.end(),
      {result_column("Cost", true, cost_text),
       result_column("Time, ms", true,
                     [](R one) { return is_timed(one) ? ms_cell(one.total.median) : ""; }),
       result_column("± %", true,
                     [](R one) {
                       return one.samples > 1
                                  ? fmt::format("{:.1f}", 100 * one.total.relative_error())
                                  : "";
                     }),
       {"Speed-up", true, [](Q, const Ranked& trial) { return ratio_cell(trial.speedup); }},
       {"With transfers", true,
        [](Q, const Ranked& trial) { return ratio_cell(trial.speedup_with_transfers); }},
       result_column("Status", false,
                     [](R one) {
                       return std::string(name_of(one.outcome.status)) +
                              (one.is_disturbed ? ", disturbed" : "") +
                              (one.throttled_samples > 0 ? ", throttled" : "");
                     }),
       result_column("Occupancy", true, occupancy_text),
       result_column("Registers", true, [](R one) { return count_cell(one.registers); }),
       result_column("Shared bytes", true, [](R one) { return count_cell(one.shared_bytes); }),
       result_column("Run, ms", true,
                     [](R one) { return is_charged(one) ? ms_cell(one.run.median) : ""; }),
       result_column("Prepare, ms", true,
                     [](R one) { return is_charged(one) ? ms_cell(prepare_ms(one)) : ""; }),
       result_column("Throughput", true,
                     [](R one) {
                       return one.throughput > 0 ? format_rate(one.throughput, one.throughput_unit)
                                                 : "";
                     }),
       result_column("Samples", true, [](R one) { return count_cell(one.samples); }),
       result_column("Trial", false, [](R one) { return one.trial_id.substr(0, 8); }),
       result_column("Message", false, [](R one) { return one.outcome.message; })});
  std::erase_if(columns, [&](const TrialColumn& column) {
    return std::ranges::all_of(study.questions, [&](Q question) {
      return std::ranges::all_of(question.ranking->rows, [&](const Ranked& trial) {
        return column.cell(question, trial).empty();
      });
    });
  });
  return columns;
}

// A class on every cell would double the size of the file.
std::string alignment_of(const std::vector<TrialColumn>& columns) {
  TextList selectors;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].is_number)
      selectors.push_back(fmt::format(".trials tr > :nth-child({})", i + 1));
  }
  return "<style>" + join(selectors, ", ") + " { text-align: right; }</style>\n";
}

}  // namespace

std::string trials_table(const Study& study) {
  std::size_t count = 0;
  for (const Ranking& ranking : study.rankings) count += ranking.rows.size();
  if (count == 0) return "";
  const std::vector<TrialColumn> columns = trial_columns(study);
  std::string head = "<thead><tr>";
  for (const TrialColumn& column : columns)
    head += "<th>" + escape(abridged(column.heading, longest_trial_cell));
  head += "<tbody>\n";

  std::string html =
      alignment_of(columns) +
      fmt::format(R"(<p id="trial-controls">{}{}. Sorting and filtering need scripts.</p>)"
                  R"(<div class="trials"><table id="trials">{})",
                  count > rows_at_once ? fmt::format("The first {} of ", rows_at_once) : "",
                  plural(count, "trial"), head);
  constexpr const char* start_of_rest = R"(</table></div><noscript id="more-trials">)";
  constexpr const char* end_of_fold = "</table></div></details>";
  for (std::size_t row = 0; const Question& question : study.questions) {
    for (const Ranked& trial : question.ranking->rows) {
      if (row >= rows_at_once && (row - rows_at_once) % rows_in_fold == 0) {
        html += fmt::format(
            R"({}<details><summary>Trials {} to {}</summary><div class="trials"><table>{})",
            row == rows_at_once ? start_of_rest : end_of_fold, row + 1,
            std::min(count, row + rows_in_fold), head);
      }
      html += "<tr>";
      for (const TrialColumn& column : columns)
        html.append("<td>").append(
            escape(abridged(column.cell(question, trial), longest_trial_cell)));
      // In the table that the script reads as elements, a line's end would join its last cell.
      html += ++row <= rows_at_once ? "</tr>\n" : "\n";
    }
  }
  return html.append(count > rows_at_once ? end_of_fold : start_of_rest).append("</noscript>\n");
}

}  // namespace ksweep::html
