// How time changes with the size of the problem and with the number of threads or ranks.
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
  std::string subject;
  std::string x_title;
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

Chart draw_curves(const Study& study, Curves family, Quantity quantity, Caption caption,
                  bool shows_ideal = false) {
  const std::string cut = keep_first(family.curves, study.top, "variants");
  const bool is_time = quantity == Quantity::time;
  LinePlot plot{.x_title = family.x_title,
                .y_unit = is_time ? Unit::milliseconds : Unit::count,
                .joins_points = family.joins_points,
                .shows_ideal = shows_ideal};
  std::set<double> xs;
  std::vector<Entry> shown;
  for (const Curve& curve : family.curves) {
    Line& line = plot.lines.emplace_back(Line{curve.begin()->second.key});
    for (const auto& [x, entry] : curve) {
      line.points.push_back({x, is_time ? time_of(entry) : throughput_of(entry)});
      xs.insert(x);
      shown.push_back(entry);
    }
  }
  plot.y_title = is_time ? time_title(shown) : any_result(family).throughput_unit;
  plot.x = scale_through({xs.begin(), xs.end()});
  const bool omits_preparation = !is_time && std::ranges::any_of(shown, is_charged, &Entry::result);
  caption.notes = {
      dotted({cut, omits_preparation ? "Of the run alone, without its preparation" : "",
              interval_note}),
      source_of(study, shown)};
  return plot_lines(std::move(caption), plot);
}

using Questions = std::vector<const Question*>;

// How much a run gets through, as its variants declare it; 0 if they do not.
double work_of(const Question& question) {
  const Result& best = question.competitors.front().best().result;
  return std::round(best.throughput * best.run.median / 1000);
}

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

// Against the parameter if it is a number, and else against the amount of work.
Curves size_curves(const Questions& questions, const std::string& param, std::string subject) {
  const auto number = [&](const Question* question) {
    return question->params.contains(param) ? to_real(question->params.at(param)) : std::nullopt;
  };
  const bool is_numeric =
      std::ranges::all_of(questions, [&](const Question* one) { return number(one).has_value(); });
  std::map<double, const Question*, std::greater<>> largest_first;
  for (const Question* question : questions) {
    const double x = is_numeric ? *number(question) : work_of(*question);
    if (!std::isfinite(x) || (!is_numeric && x <= 0)) continue;
    if (!largest_first.emplace(x, question).second) return {};
  }
  Curves family{.subject = std::move(subject), .x_title = param};
  std::map<std::string, std::size_t> places;
  for (const auto& [x, question] : largest_first) {
    for (const Competitor& competitor : question->competitors) {
      const auto [place, is_new] = places.try_emplace(competitor.key.name, places.size());
      if (is_new) family.curves.emplace_back();
      family.curves[place->second].emplace(x, Entry{&competitor.best(), competitor.key});
    }
  }
  std::erase_if(family.curves, [](const Curve& curve) { return curve.size() < 2; });
  if (!is_numeric && !family.curves.empty()) {
    const std::string& unit =
        largest_first.begin()->second->competitors[0].best().result.throughput_unit;
    family.x_title = unit.substr(0, unit.rfind("/s"));
    family.joins_points = differ_only_in_digits(questions);
  }
  return family;
}

// One family for each parameter that changes while the others stay.
std::vector<Curves> size_families(std::span<const Question> questions) {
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
        size_curves(members, param, kernel + (others.empty() ? "" : " ") + to_text(others));
    if (!family.curves.empty()) families.push_back(std::move(family));
  }
  // Parameters that move in lockstep never change alone.
  if (families.empty()) families.push_back(size_curves(all, "", kernel));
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
  Curves family{.subject = question.ranking->title, .x_title = "Threads"};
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
      Curve& curve = of_variant[result.variant];
      Entry entry{trial, curve.empty() ? competitor.key : curve.begin()->second.key};
      entry.key.name = result.variant;
      Entry& best = curve.emplace(result.ranks, entry).first->second;
      if (standing_of(result) < standing_of(best.result())) best = entry;
    }
  }
  Curves family{.subject = question.ranking->title, .x_title = "Ranks"};
  for (auto& [variant, curve] : of_variant) {
    if (curve.size() > 1) family.curves.push_back(std::move(curve));
  }
  return family;
}

}  // namespace

Drafts size_charts(const Study& study) {
  Drafts drafts;
  for (const auto questions : by_kernel(study)) {
    for (const Curves& family : size_families(questions)) {
      if (family.curves.empty()) continue;
      const auto add = [&](Quantity quantity, const std::string& name) {
        const Caption caption{name + " by " + family.x_title + ": " + family.subject,
                              "Each variant at its best setting"};
        drafts.push_back({questions.front().kernel, static_cast<std::size_t>(quantity),
                          [=, &study] { return draw_curves(study, family, quantity, caption); }});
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
      const Caption caption{(by_ranks ? "Time by ranks: " : "Time by threads: ") + family.subject,
                            "Dashed lines show perfect scaling"};
      drafts.push_back({question.kernel, by_ranks ? 1U : 0U, [=, &study] {
                          return draw_curves(study, family, Quantity::time, caption, true);
                        }});
    }
  }
  return drafts;
}

}  // namespace ksweep::html
