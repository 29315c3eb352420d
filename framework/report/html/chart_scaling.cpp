// How time changes with the size of the problem and with the number of threads or ranks.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/numbers.hpp"
#include "report/html/charts.hpp"
#include "report/html/markup.hpp"

namespace ksweep::html {
namespace {

// One competitor's trials by their place on the horizontal axis.
using Curve = std::map<double, Entry>;

struct Curves {
  std::vector<Curve> curves;  // each has at least two points
  Title subject;
  std::string x_title;
  // If the sizes are not numbers, but graphs or other files. Then x is the work, if they lie on one
  // curve, and else just their order.
  std::map<double, RowLabel> names;
  std::string named_by;  // the parameter
  std::string work_unit;
  bool joins_points = true;
};

enum class Quantity { time, throughput };

Estimate throughput_of(const Entry& entry) {
  const Result& result = entry.result();
  Estimate rate = time_of(entry);
  rate.value = result.throughput;
  rate.low = result.throughput * ratio_of(result.run.median, result.run.ci_high);
  rate.high = result.throughput * ratio_of(result.run.median, result.run.ci_low);
  rate.tip = dotted({format_rate(result.throughput, result.throughput_unit), rate.tip});
  return rate;
}

const Result& any_result(const Curves& family) { return family.curves[0].begin()->second.result(); }

// How much a run gets through, as its variant declares it; 0 if it does not.
double work_of(const Result& trial) {
  return std::round(trial.throughput * trial.run.median / 1000);
}

Estimate estimate_of(const Entry& entry, Quantity quantity) {
  return quantity == Quantity::time ? time_of(entry) : throughput_of(entry);
}

// A row for each named size, since a line through unrelated graphs would mean nothing.
Chart plot_named_sizes(Caption caption, std::size_t most_rows, const Curves& family,
                       Quantity quantity, const std::string& axis_title) {
  std::vector<EstimateRow> rows;
  for (const auto& [x, name] : family.names) {
    EstimateRow row{name};
    const Entry* best = nullptr;
    for (const Curve& curve : family.curves) {
      if (!curve.contains(x)) continue;
      const Entry& entry = curve.at(x);
      row.estimates.push_back(estimate_of(entry, quantity));
      if (best == nullptr || standing_of(entry.result()) < standing_of(best->result()))
        best = &entry;
    }
    if (best == nullptr) continue;
    const Result& result = best->result();
    row.label = {.name = name.name,
                 .detail = name.detail,
                 .value = quantity == Quantity::time
                              ? time_text(result.total.median)
                              : format_rate(result.throughput, result.throughput_unit),
                 .remark = best->key.name,
                 .doubts = doubts_of(result)};
    rows.push_back(std::move(row));
  }
  if (rows.size() > most_rows) {
    caption.notes.insert(caption.notes.begin(),
                         fmt::format("The largest {} of {}", most_rows, rows.size()));
    rows.erase(rows.begin(), rows.end() - most_rows);
  }
  std::vector<Key> legend;
  legend.reserve(family.curves.size());
  for (const Curve& curve : family.curves) legend.push_back(curve.begin()->second.key);
  return plot_estimates(caption, rows,
                        quantity == Quantity::time ? Unit::milliseconds : Unit::count, axis_title,
                        legend);
}

Chart draw_curves(const Study& study, Curves family, Quantity quantity, Caption caption,
                  bool shows_ideal = false) {
  const std::string cut = keep_first(family.curves, study.top, "variants");
  const bool is_time = quantity == Quantity::time;
  LinePlot plot{.x_title = family.x_title,
                .y_unit = is_time ? Unit::milliseconds : Unit::count,
                .shows_ideal = shows_ideal};
  std::set<double> xs;
  std::vector<Entry> shown;
  for (const Curve& curve : family.curves) {
    Line& line = plot.lines.emplace_back(Line{curve.begin()->second.key});
    for (const auto& [x, entry] : curve) {
      line.points.push_back({x, estimate_of(entry, quantity)});
      xs.insert(x);
      shown.push_back(entry);
    }
  }
  plot.y_title = is_time ? time_title(shown) : any_result(family).throughput_unit;
  plot.x = scale_through({xs.begin(), xs.end()});
  const bool omits_preparation = !is_time && std::ranges::any_of(shown, is_charged, &Entry::result);
  caption.notes = {
      dotted({cut, omits_preparation ? "Of the run alone, without its preparation" : "",
              whisker_note(shown)}),
      source_of(study, shown)};
  if (!family.joins_points)
    return plot_named_sizes(caption, study.top, family, quantity, plot.y_title);
  if (!family.names.empty()) {
    plot.x_title = family.named_by + ", placed by " + family.work_unit;
    plot.x.ticks.clear();
    for (const auto& [x, name] : family.names) {
      if (xs.contains(x)) plot.x.ticks.push_back({x, name.name});
    }
  }
  return plot_lines(std::move(caption), plot);
}

using Questions = std::vector<const Question*>;

// "kron:18" and "kron:20" lie on one curve; two unrelated files do not.
bool differ_only_in_digits(const Questions& questions) {
  std::set<std::string> forms;
  for (const Question* question : questions) {
    std::string form = to_text(question->params);
    std::erase_if(form, [](unsigned char byte) { return std::isdigit(byte) != 0; });
    forms.insert(form);
  }
  return forms.size() == 1;
}

// An external program declares no work, and counts only its runs.
const Result& busiest_of(const Question* question) {
  return std::ranges::max_element(
             question->competitors, {},
             [](const Competitor& competitor) { return work_of(competitor.best().result); })
      ->best()
      .result;
}

using Sizes = std::map<double, const Question*, std::greater<>>;  // the largest first

// Empty unless each has a size of its own.
Sizes sizes_by(const Questions& questions,
               const std::function<std::optional<double>(const Question*)>& size) {
  Sizes sizes;
  for (const Question* question : questions) {
    const std::optional<double> x = size(question);
    if (!x || !std::isfinite(*x) || !sizes.emplace(*x, question).second) return {};
  }
  return sizes;
}

// Sizes that are not numbers go by their names, in the order of their work.
Sizes name_sizes(Curves& family, const Captions& captions, Questions questions,
                 const std::string& param) {
  const auto work = [](const Question* question) { return work_of(busiest_of(question)); };
  std::ranges::stable_sort(questions, {}, work);
  Sizes sizes = sizes_by(questions, work);
  // Where several parameters change at once, there is no curve to follow.
  family.joins_points = !param.empty() && !sizes.empty() && work(questions.front()) > 0 &&
                        differ_only_in_digits(questions);
  if (!family.joins_points)
    sizes = sizes_by(questions, [next = 0](const Question*) mutable { return ++next; });
  const std::string& unit = busiest_of(questions.back()).throughput_unit;
  family.named_by = param.empty() ? "problem" : param;
  family.work_unit = unit.substr(0, unit.rfind("/s"));
  family.x_title = unit.empty() ? family.named_by : family.work_unit;
  for (const auto& [x, question] : sizes) {
    const std::string name =
        question->params.contains(param)
            ? captions.value(question->kernel, param, question->params.at(param))
            : captions.params(question->kernel, question->params);
    family.names[x] = {
        name.empty() ? "default" : name,
        work(question) > 1 ? count_text(work(question), 3) + " " + family.work_unit : ""};
  }
  return sizes;
}

// Against the parameter if it is a number, and else against the amount of work.
Curves size_curves(const Study& study, const Questions& questions, const std::string& param,
                   Title subject) {
  if (questions.size() < 2) return {};
  Curves family{.subject = std::move(subject), .x_title = param};
  Sizes largest_first = sizes_by(questions, [&](const Question* question) {
    return question->params.contains(param) ? to_real(question->params.at(param)) : std::nullopt;
  });
  if (largest_first.empty()) largest_first = name_sizes(family, study.captions, questions, param);
  std::map<std::string, std::size_t> places;
  for (const auto& [x, question] : largest_first) {
    for (const Competitor& competitor : question->competitors) {
      const auto [place, is_new] = places.try_emplace(competitor.key.name, places.size());
      if (is_new) family.curves.emplace_back();
      family.curves[place->second].emplace(x, Entry{&competitor.best(), competitor.key});
    }
  }
  std::erase_if(family.curves, [](const Curve& curve) { return curve.size() < 2; });
  return family;
}

// One family for each parameter that changes while the others stay.
std::vector<Curves> size_families(const Study& study, std::span<const Question> questions) {
  const std::string& kernel = questions.front().kernel;
  std::map<std::pair<std::string, Values>, Questions> groups;
  Questions all;
  for (const Question& question : questions) {
    if (question.competitors.empty() || !question.ranking->apart.empty()) continue;
    all.push_back(&question);
    for (const auto& param : question.params) {
      Values others = question.params;
      others.erase(param.first);
      groups[{param.first, others}].push_back(&question);
    }
  }
  std::vector<Curves> families;
  for (const auto& [group, members] : groups) {
    const auto& [param, others] = group;
    Curves family =
        size_curves(study, members, param,
                    {study.captions.problem(kernel, others), kernel + " " + to_text(others)});
    if (!family.curves.empty()) families.push_back(std::move(family));
  }
  // Parameters that move in lockstep never change alone.
  if (families.empty()) families.push_back(size_curves(study, all, "", {kernel, kernel}));
  return families;
}

bool has_common_throughput(const Curves& family) {
  return std::ranges::all_of(family.curves, [&](const Curve& curve) {
    return std::ranges::all_of(curve, [&](const auto& point) {
      const Result& result = point.second.result();
      return result.throughput > 0 && result.throughput_unit == any_result(family).throughput_unit;
    });
  });
}

Curves thread_curves(const Question& question) {
  Curves family{.subject = question.subject, .x_title = "Threads"};
  for (const Competitor& competitor : question.competitors) {
    Curve curve;
    for (const Ranked* trial : competitor.trials) {
      const Result& result = trial->result;
      if (result.threads == 0 || result.ranks > 1 || !is_timed(result)) continue;
      curve.emplace(result.threads, Entry{trial, competitor.key});
    }
    if (curve.size() > 1) family.curves.push_back(std::move(curve));
  }
  return family;
}

// A curve for each variant, since more ranks come with other devices, at its best setting.
Curves rank_curves(const Question& question) {
  std::map<std::string, Curve> of_variant;
  for (const Competitor& competitor : question.competitors) {
    for (const Ranked* trial : competitor.trials) {
      const Result& result = trial->result;
      if (!is_timed(result) || (result.ranks == 1 && result.device.find('+') != std::string::npos))
        continue;
      const std::string name =
          result.variant + (trial->campaign.empty() ? "" : " (" + trial->campaign + ")");
      Curve& curve = of_variant[name];
      Entry entry{trial, curve.empty() ? competitor.key : curve.begin()->second.key};
      entry.key.name = name;
      Entry& best = curve.emplace(result.ranks, entry).first->second;
      if (standing_of(result) < standing_of(best.result())) best = entry;
    }
  }
  Curves family{.subject = question.subject, .x_title = "Ranks"};
  for (auto& [variant, curve] : of_variant) {
    if (curve.size() > 1) family.curves.push_back(std::move(curve));
  }
  return family;
}

}  // namespace

Drafts size_charts(const Study& study) {
  Drafts drafts;
  for (const auto questions : by_kernel(study)) {
    for (const Curves& family : size_families(study, questions)) {
      if (family.curves.empty()) continue;
      const auto add = [&](Quantity quantity, const std::string& name) {
        Title title = titled(name + " by " + family.x_title, family.subject);
        if (!family.names.empty())
          title.readable = titled(name + " by " + family.named_by, family.subject).readable;
        drafts.push_back({questions.front().kernel, static_cast<std::size_t>(quantity), title,
                          [=, &study](const Look& look) {
                            return draw_curves(study, family, quantity,
                                               {look, "Each variant at its best setting"});
                          }});
      };
      add(Quantity::time, "Time");
      if (has_common_throughput(family)) add(Quantity::throughput, "Throughput");
    }
  }
  return drafts;
}

Drafts thread_charts(const Study& study) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    for (const bool by_ranks : {false, true}) {
      Curves family = by_ranks ? rank_curves(question) : thread_curves(question);
      if (family.curves.empty()) continue;
      drafts.push_back({question.kernel, by_ranks ? 1U : 0U,
                        titled(by_ranks ? "Time by ranks" : "Time by threads", family.subject),
                        [=, &study](const Look& look) {
                          return draw_curves(study, family, Quantity::time,
                                             {look, "Dashed lines show perfect scaling"}, true);
                        }});
    }
  }
  return drafts;
}

}  // namespace ksweep::html
