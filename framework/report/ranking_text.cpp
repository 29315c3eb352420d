#include "report/ranking_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "report/markup_text.hpp"
#include "report/ranking_columns.hpp"
#include "report/screen.hpp"
#include "report/total.hpp"

namespace ksweep {
namespace {

constexpr std::size_t longest_latex_note = 24;
// About what a line of the class `article` holds in small type.
constexpr std::size_t latex_line_characters = 85;

void write_ranking(TableWriter& writer, const RankingTable& table) {
  writer.align_right(table.numeric);
  for (const TextList& row : table.rows) writer.add(Row(row.begin(), row.end()));
  writer.finish();
}

void print_ranking(std::FILE* out, const Ranking& ranking, std::size_t top,
                   const TextList& columns) {
  const RankingTable table = tabulate(ranking, top, columns);
  print_wrapped(out, ranking.title);
  if (const std::string answer = answer_text(ranking); !answer.empty())
    print_wrapped(out, "Answer: " + answer, 2);
  TableWriter writer(out, Format::table, table.headings);
  writer.indent(2);
  TableFit usual{.shared = {"variant", "device", "block", "grid", "threads"},
                 .optional = {"trial", "energy", "interval", "range", "throughput", "occupancy",
                              "registers", "run", "prepare", "of ceiling", "samples", "timer"},
                 .note = "note",
                 .quotes_first_row = true};
  // With at most one GPU, a row's block or threads show its device.
  std::set<std::string> gpus;
  for (const Ranked& row : ranking.rows) {
    if (is_on_gpu(row.result)) gpus.insert(row.result.device);
  }
  if (gpus.size() < 2) usual.optional.insert(usual.optional.begin(), "device");
  writer.fit(columns.empty() ? usual : TableFit{.note = "note"});
  write_ranking(writer, table);
  if (table.hidden > 0) fmt::print(out, "  ... and {} more; --top 0 shows all\n", table.hidden);
  for (const std::string& remark : table.remarks) print_wrapped(out, remark, 2);
  fmt::print(out, "\n");
}

// What a page has room for. The caption names the devices.
TextList columns_for_paper(Format format) {
  if (format == Format::latex) {
    return {"#",    "variant", "campaign", "block",    "grid",      "threads",   "ranks", "params",
            "cost", "time",    "interval", "speed-up", "transfers", "occupancy", "note"};
  }
  return {"#",          "variant", "campaign", "device",    "block",     "grid",      "threads",
          "ranks",      "params",  "cost",     "time",      "interval",  "run",       "prepare",
          "throughput", "energy",  "speed-up", "transfers", "occupancy", "registers", "note"};
}

TextList sentences_on(const Ranking& ranking, const RankingTable& table) {
  std::set<std::string> devices;
  for (const Ranked& row : ranking.rows) devices.insert(row.result.device_name);
  TextList sentences{"Run on " + join({devices.begin(), devices.end()}, " and ") + "."};
  if (const std::string answer = answer_text(ranking); !answer.empty())
    sentences.push_back("Answer: " + answer + ".");
  sentences.insert(sentences.end(), table.remarks.begin(), table.remarks.end());
  if (table.hidden > 0) sentences.push_back(plural(table.hidden, "more trial") + " not shown.");
  return sentences;
}

// A cell of a tabular does not wrap, so a message would run off the page.
void shorten_notes(RankingTable& table) {
  const std::size_t column = std::ranges::find(table.headings, "note") - table.headings.begin();
  if (column == table.headings.size()) return;
  for (TextList& row : table.rows)
    row[column] = abridged(row[column].substr(0, row[column].find(": ")), longest_latex_note);
}

std::size_t characters_across(const RankingTable& table) {
  std::size_t sum = 0;
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    std::size_t widest = width_of(table.headings[column]);
    for (const TextList& row : table.rows) widest = std::max(widest, width_of(row[column]));
    sum += widest + 1;
  }
  return sum;
}

RankingTable paper_table(const Ranking& ranking, Format format, std::size_t top,
                         const TextList& asked) {
  TextList columns = asked.empty() ? columns_for_paper(format) : asked;
  RankingTable table = tabulate(ranking, top, columns);
  if (format != Format::latex) return table;
  shorten_notes(table);
  for (const char* spare : {"interval", "occupancy"}) {
    if (!asked.empty() || characters_across(table) <= latex_line_characters) break;
    std::erase(columns, spare);
    shorten_notes(table = tabulate(ranking, top, columns));
  }
  return table;
}

// The terminal's "us" is set as a paper would.
void spell_microseconds(RankingTable& table) {
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    if (std::ranges::count(table.numeric, table.headings[column]) == 0) continue;
    for (TextList& row : table.rows) {
      std::string& cell = row[column];
      if (cell.ends_with(" us")) cell.replace(cell.size() - 2, 1, "µ");
    }
  }
}

}  // namespace

void print_rankings(std::FILE* out, const std::vector<Ranking>& rankings, std::size_t top,
                    const TextList& columns) {
  for (const Ranking& ranking : rankings) print_ranking(out, ranking, top, columns);
}

void print_captioned_rankings(std::FILE* out, const Standings& standings, Format format,
                              std::size_t top, const TextList& columns) {
  for (const Ranking& ranking : standings.rankings) {
    RankingTable table = paper_table(ranking, format, top, columns);
    spell_microseconds(table);
    if (table.headings.empty()) continue;
    const std::string title = standings.captions.problem(ranking);
    const std::string about = join(sentences_on(ranking, table), " ");
    if (format == Format::latex) {
      // A box of no more than the line's width lets a wide table reach into both margins.
      fmt::print(out,
                 "\\begin{{table}}[htbp]\n\\centering\n\\caption{{{}. {}}}\n\\smallskip\n"
                 "\\footnotesize\n\\setlength{{\\tabcolsep}}{{3pt}}\n\\makebox[\\linewidth]{{%\n",
                 latex_text(title), latex_text(about));
    } else {
      fmt::print(out, "### {}\n\n", markdown_text(title));
    }
    TableWriter writer(out, format, table.headings);
    write_ranking(writer, table);
    fmt::print(out, "{}\n\n",
               format == Format::latex ? "}\n\\end{table}" : "\n" + markdown_text(about));
  }
}

std::string count_statuses(const std::vector<Ranking>& rankings, const std::string& campaign_id) {
  std::array<std::size_t, status_names.size()> counts{};
  std::size_t total = 0;
  for (const Ranking& ranking : rankings) {
    for (const Ranked& row : ranking.rows) {
      if (!campaign_id.empty() && row.result.campaign_id != campaign_id) continue;
      ++total;
      ++counts.at(static_cast<std::size_t>(row.result.outcome.status));
    }
  }
  TextList parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts.at(i) > 0) parts.push_back(fmt::format("{} {}", counts.at(i), status_names.at(i)));
  }
  return plural(total, "trial") + (parts.empty() ? "" : ": ") + join(parts, ", ");
}

}  // namespace ksweep
