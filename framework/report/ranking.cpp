#include "report/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/json.hpp"

namespace ksweep {
namespace {

// A long list, such as a bare kernel's arguments, would bury the sizes.
std::string title_of(const std::string& kernel, Values question) {
  std::erase_if(question, [](const auto& param) {
    return std::holds_alternative<TextList>(param.second) && to_text(param.second).size() > 40;
  });
  return kernel + (question.empty() ? "" : " ") + to_text(question);
}

void label_differing_params(std::vector<Ranked>& rows) {
  std::vector<Values> params;
  std::map<std::string, std::size_t> first_of_variant;
  std::set<std::pair<std::string, std::string>> differing;
  for (const Ranked& row : rows) {
    params.push_back(values_from_json(row.result.params_json));
    const Values& first =
        params[first_of_variant.try_emplace(row.result.variant, params.size() - 1).first->second];
    for (const auto& [name, value] : params.back()) {
      const auto other = first.find(name);
      if (other == first.end() || other->second != value)
        differing.emplace(row.result.variant, name);
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::erase_if(params[i], [&](const auto& param) {
      return !differing.contains({rows[i].result.variant, param.first});
    });
    rows[i].params = to_text(params[i]);
  }
}

void assign_places(Ranking& ranking, double precision) {
  std::vector<Ranked*> verified;
  for (Ranked& row : ranking.rows) {
    if (row.result.outcome.status == Status::ok) verified.push_back(&row);
  }
  for (std::size_t place = 1; Ranked * row : verified) {
    const Summary& best = verified.front()->result.time;
    const Summary& own = row->result.time;
    row->place = place++;
    row->speedup = own.median > 0 ? verified.back()->result.time.median / own.median : 0;
    const bool is_tied = own.ci_low <= best.ci_high || own.median <= best.median * (1 + precision);
    if (is_tied && ranking.leaders + 1 == row->place) ranking.leaders = row->place;
  }
}

}  // namespace

std::vector<Ranking> rank(std::vector<Result> results, double precision) {
  // By value, so that sizes rise whatever the order in which trials ended.
  std::map<std::tuple<std::string, Values, std::string>, Ranking> by_question;
  std::map<std::string, Ranking*> by_id;
  for (Result& result : results) {
    Ranking*& ranking = by_id[result.question_id];
    if (ranking == nullptr) {
      const Values question = values_from_json(result.question_json);
      ranking = &by_question[{result.kernel, question, result.question_id}];
      ranking->title = title_of(result.kernel, question);
    }
    ranking->rows.push_back({std::move(result)});
  }
  std::vector<Ranking> rankings;
  for (auto& [question, ranking] : by_question) {
    std::ranges::stable_sort(ranking.rows, {}, [](const Ranked& row) {
      return row.result.samples > 0 ? row.result.time.median : INFINITY;
    });
    label_differing_params(ranking.rows);
    assign_places(ranking, precision);
    rankings.push_back(std::move(ranking));
  }
  return rankings;
}

}  // namespace ksweep
