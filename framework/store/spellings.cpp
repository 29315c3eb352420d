#include "store/spellings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/json.hpp"
#include "core/numbers.hpp"

namespace ksweep {
namespace {

// It passes every row that has another spelling, and few others.
constexpr const char* may_be_spelt_otherwise =
    R"((params GLOB '*:"[-0-9]*' OR params GLOB '*[0-9].0[,}]*' OR params GLOB '*[0-9]e+*'
        OR params GLOB '*:"true"*' OR params GLOB '*:"false"*'))";

// To a compiler 2.0 is not 2, so whole reals become integers only in the question.
std::string plain_json(const std::string& json, const Values& question) {
  Values values = values_from_json(json);
  for (auto& [name, value] : values) {
    value = as_typed(std::move(value));
    if (question.contains(name)) value = whole_as_integer(std::move(value));
  }
  return to_json(values);
}

bool names_file(const Values& question, const std::string& recipe_json) {
  return std::ranges::any_of(values_from_json(recipe_json), [&](const auto& entry) {
    return entry.first.starts_with("path ") && question.contains(entry.first.substr(5)) &&
           to_text(entry.second).starts_with('/');
  });
}

const std::string& replaced(const std::string& text, const std::map<std::string, std::string>& by) {
  const auto found = by.find(text);
  return found != by.end() ? found->second : text;
}

// The first to come with a meaning stands for later ones that spell it otherwise.
class Firsts {
 public:
  void add(const TextList& meaning, const std::string& spelling, const std::string& id,
           std::map<std::string, std::string>& replacements) {
    const auto& [first_spelling, first_id] =
        firsts_.try_emplace(meaning, spelling, id).first->second;
    if (first_spelling != spelling) replacements.emplace(id, replaced(first_id, replacements));
  }

 private:
  std::map<TextList, std::pair<std::string, std::string>> firsts_;
};

}  // namespace

Spellings::Spellings(const Connection& database, const std::string& kernel) {
  const TextList kernels = database.texts(
      fmt::format("SELECT DISTINCT kernel FROM trial WHERE key IN (SELECT max(key) FROM trial "
                  "WHERE {} GROUP BY kernel, series) AND {}",
                  kernel.empty() ? "? = ''" : "kernel = ?", may_be_spelt_otherwise),
      {kernel});
  for (const std::string& name : kernels) read(database, name);
  for (const auto& [older, newest] : series_) older_series_.emplace(newest, older);
}

void Spellings::read(const Connection& database, const std::string& kernel) {
  Statement row = database.prepare(
      R"sql(SELECT t.series, t.question_id, t.question, t.params, t.recipe, t.input_hash, i.seed,
              json_array(t.variant, t.device_name, t.block_asked, t.grid_asked, t.threads, t.ranks,
                         t.cache, t.timer)
            FROM trial t JOIN invocation i ON i.key = t.invocation
            WHERE t.key IN (SELECT max(key) FROM trial WHERE kernel = ? GROUP BY series)
            ORDER BY t.key DESC)sql",
      {kernel});
  Firsts firsts;
  while (row.step()) {
    const std::string question_json = row.text(2);
    const std::string params_json = row.text(3);
    const Values question = values_from_json(question_json);
    const std::string plain_question = plain_json(question_json, question);
    const std::string plain_params = plain_json(params_json, question);
    // A file counts by its content, for which the input's hash has to stand in.
    const std::string content = names_file(question, row.text(4)) ? row.text(5) : "";
    firsts.add({"question", plain_question, row.text(6), content}, question_json, row.text(1),
               questions_);
    firsts.add({"series", replaced(row.text(1), questions_), plain_params, row.text(7)},
               params_json, row.text(0), series_);
    firsts.add({"question text", plain_question}, kernel + question_json, kernel + question_json,
               question_texts_);
    firsts.add({"params text", plain_params}, kernel + params_json, kernel + params_json,
               params_texts_);
  }
}

const std::string& Spellings::joined(const std::string& series_id) const {
  return replaced(series_id, series_);
}

TextList Spellings::members(const std::string& series_id) const {
  TextList ids{series_id};
  for (auto [older, end] = older_series_.equal_range(series_id); older != end; ++older) {
    ids.push_back(older->second);
  }
  return ids;
}

void Spellings::respell(Result& trial) const {
  if (params_texts_.empty()) return;
  trial.series_id = joined(trial.series_id);
  trial.question_id = replaced(trial.question_id, questions_);
  const std::string& kernel = trial.kernel;
  trial.question_json =
      replaced(kernel + trial.question_json, question_texts_).substr(kernel.size());
  trial.params_json = replaced(kernel + trial.params_json, params_texts_).substr(kernel.size());
}

void join_spellings(const Connection& database, std::vector<Result>& some,
                    std::vector<Result>& others) {
  std::set<std::string> seen;
  std::map<std::string, Spellings> of_kernel;
  for (const auto* trials : {&some, &others}) {
    for (const Result& trial : *trials) {
      if (of_kernel.contains(trial.kernel) || !seen.insert(trial.kernel + trial.params_json).second)
        continue;
      const std::string plain =
          plain_json(trial.params_json, values_from_json(trial.question_json));
      if (plain != trial.params_json) of_kernel.try_emplace(trial.kernel, database, trial.kernel);
    }
  }
  for (auto* trials : {&some, &others}) {
    for (Result& trial : *trials) {
      if (const auto found = of_kernel.find(trial.kernel); found != of_kernel.end())
        found->second.respell(trial);
    }
  }
}

}  // namespace ksweep
