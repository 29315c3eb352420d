// Inside the leading trials: their phases and their samples.
#include <algorithm>
#include <numeric>

#include "report/html/charts.hpp"
#include "report/html/markup.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t most_phases = 6;
constexpr std::size_t least_samples = 3;
// A smaller remainder of a run is the cost of the marks themselves.
constexpr double least_unmarked_share = 0.01;

struct Phased {
  Entry entry;
  std::vector<PhaseTime> phases;
};

// The place of a phase in the legend. Those past the palette share its last entry.
std::size_t key_of(const std::string& phase, std::vector<Key>& legend) {
  const auto known = std::ranges::find(legend, phase, &Key::name);
  if (known != legend.end()) return known - legend.begin();
  if (legend.size() < most_phases)
    legend.push_back({phase, style_number(legend.size())});
  else if (legend.size() == most_phases)
    legend.push_back({"other phases", style_number(most_phases)});
  return legend.size() - 1;
}

double total_of(const std::vector<PhaseTime>& phases) {
  return std::accumulate(phases.begin(), phases.end(), 0.0,
                         [](double sum, const PhaseTime& phase) { return sum + phase.ms; });
}

Estimate run_of(const Entry& entry) {
  Ranked alone = *entry.trial;
  alone.result = run_alone(alone.result);
  return time_of({&alone, entry.key});
}

Chart draw_around(const Study& study, const std::vector<Phased>& trials, const Look& look) {
  std::vector<Key> legend{{"run", style_number(0)}};
  std::vector<EstimateRow> rows;
  std::vector<Entry> shown;
  for (const auto& [entry, phases] : trials) {
    EstimateRow& row = rows.emplace_back(EstimateRow{label_of(entry), {run_of(entry)}});
    row.estimates[0].style = legend[0].style;
    row.label.remark = "all: " + time_text(total_of(phases) + entry.result().run.median);
    row.label.value = "run: " + time_text(entry.result().run.median);
    for (const auto& [name, ms] : phases) {
      const std::size_t key = key_of(name, legend);
      row.estimates.push_back({ms, ms, ms, legend[key].style, {}, name + " " + time_text(ms)});
    }
    shown.push_back(entry);
  }
  return plot_estimates({look,
                         "The timed run beside the phases before and after it",
                         {"The run is a median; the other phases are timed once, and computing "
                          "the reference answer is left out",
                          source_of(study, shown)}},
                        rows, Unit::milliseconds, "Time", legend);
}

Chart draw_inside(const Study& study, const std::vector<Phased>& trials, const Look& look) {
  std::vector<Key> legend;
  std::vector<ShareRow> rows;
  std::vector<Entry> shown;
  std::vector<double> unmarked;
  for (const auto& [entry, phases] : trials) {
    ShareRow& row = rows.emplace_back(ShareRow{label_of(entry)});
    for (const auto& [name, ms] : phases) {
      row.shares.push_back({key_of(name, legend), ms, time_text(ms)});
    }
    const std::vector<Sample> samples = samples_of(study.database, entry.result().trial_id);
    double mean = 0;
    for (const Sample& sample : samples) mean += sample.ms / samples.size();
    const double rest = mean - total_of(phases);
    unmarked.push_back(rest > least_unmarked_share * mean ? rest : 0);
    row.label.value = time_text(mean);
    shown.push_back(entry);
  }
  if (std::ranges::max(unmarked) > 0) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].shares.push_back({legend.size(), unmarked[i], time_text(unmarked[i])});
    }
    legend.push_back({"unmarked", {grey}});
  }
  for (Key& key : legend) key.style.shape = square;
  return plot_shares(
      {look, "Mean time in each phase that the variant marks", {source_of(study, shown)}}, rows,
      "Share of the run", legend);
}

Chart draw_samples(const Study& study, const std::vector<Entry>& entries, const Look& look) {
  std::vector<SpreadRow> rows;
  for (const Entry& entry : entries) {
    const Result& result = entry.result();
    SpreadRow row{label_of(entry), entry.key.style};
    row.label.value = time_text(result.run.median);
    row.label.remark = plural(result.samples, "sample");
    for (const Sample& sample : samples_of(study.database, result.trial_id)) {
      row.samples.push_back(
          {100 * (ratio_of(sample.ms, result.run.median) - 1), !sample.throttled.empty()});
    }
    if (!row.samples.empty()) rows.push_back(std::move(row));
  }
  return plot_spreads(
      {look, "How far single timings lie from their median", {source_of(study, entries)}}, rows);
}

}  // namespace

Drafts phase_charts(const Study& study) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    std::vector<Entry> entries = leaders_of(question);
    keep_first(entries, study.top, "trials");
    std::vector<Phased> around;
    std::vector<Phased> inside;
    for (const Entry& entry : entries) {
      around.push_back({entry, phases_around_run(study.database, entry.result().trial_id)});
      inside.push_back({entry, phases_inside_run(study.database, entry.result().trial_id)});
      std::erase_if(around.back().phases, [](const PhaseTime& phase) {
        return phase.name == "reference" || phase.ms <= 0;
      });
    }
    const auto add = [&](const char* kind, std::vector<Phased>& trials, auto* draw) {
      std::erase_if(trials, [](const Phased& trial) { return trial.phases.empty(); });
      if (trials.empty()) return;
      drafts.push_back({question.kernel, 0, titled(kind, question.subject),
                        [=, &study](const Look& look) { return draw(study, trials, look); }});
    };
    add("Around the run", around, draw_around);
    add("Inside the run", inside, draw_inside);
  }
  return drafts;
}

Drafts sample_charts(const Study& study) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    std::vector<Entry> entries = leaders_of(question);
    std::erase_if(entries,
                  [](const Entry& entry) { return entry.result().samples < least_samples; });
    keep_first(entries, study.top, "trials");
    if (entries.empty()) continue;
    drafts.push_back(
        {question.kernel, 0, titled("Samples", question.subject),
         [=, &study](const Look& look) { return draw_samples(study, entries, look); }});
  }
  return drafts;
}

}  // namespace ksweep::html
