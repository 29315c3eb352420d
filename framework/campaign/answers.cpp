#include "campaign/answers.hpp"

#include <fmt/core.h>

#include <cctype>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "campaign/choice.hpp"
#include "core/errors.hpp"
#include "core/json.hpp"
#include "plan/identity.hpp"
#include "runner/interrupts.hpp"
#include "runner/record.hpp"
#include "runner/worker_client.hpp"
#include "store/verdicts.hpp"
#include "support/atomic_file.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace ksweep {
namespace {

struct Answer {
  const Trial* trial;
  AnsweringTrial row;
};

// Such a trial is usually another program's, and leaves no arrays.
bool is_ranked_under_other_kernel(const Answer& answer) {
  const Configuration& configuration = *answer.trial->configuration;
  return configuration.kernel_name != configuration.problem->kernel->name;
}

// In the order of their problems, so that each is built once.
std::vector<Answer> best_answers(const Connection& database, const std::string& campaign_id,
                                 const Plan& plan, const Experiment& experiment) {
  std::unordered_map<std::string, const Trial*> planned;
  for (const Trial* trial : trials_with_rows(database, campaign_id, plan)) {
    planned[resume_key(*trial, experiment.measure)] = trial;
  }
  std::vector<Answer> answers;
  for (AnsweringTrial& row : answering_trials(database, campaign_id)) {
    const auto found = planned.find(row.resume_key);
    if (found != planned.end()) answers.push_back({found->second, std::move(row)});
  }
  std::ranges::stable_sort(answers, {}, is_ranked_under_other_kernel);
  std::unordered_set<std::string> questions;
  std::erase_if(answers, [&](const Answer& answer) {
    return !questions.insert(answer.row.question_id).second;
  });
  std::ranges::stable_sort(answers, {}, [](const Answer& answer) {
    return std::pair(answer.trial->configuration->problem->number, answer.trial->ranks);
  });
  return answers;
}

// The kernel and its short parameters are for people. The id keeps problems apart.
std::string stem_of(const Answer& answer) {
  constexpr std::size_t longest_value = 40;
  constexpr std::size_t longest_label = 120;
  const Configuration& configuration = *answer.trial->configuration;
  std::string label = configuration.kernel_name;
  std::string id = answer.row.question_id;
  // Two source files with the same arguments pose one question, and may yet do different jobs.
  for (const auto& [name, value] : configuration.problem->params) {
    const ParamInfo* param = configuration.problem->kernel->param(name);
    if (param == nullptr || !param->is_code || param->type != ParamType::path) continue;
    std::error_code ignored;
    const std::filesystem::path file = std::filesystem::weakly_canonical(to_text(value), ignored);
    label += '-' + file.filename().string();
    id = hash_of({id, file.string()});
  }
  for (const auto& [name, value] : values_from_json(answer.row.question_json)) {
    const std::string text = std::filesystem::path(to_text(value)).filename();
    if (!text.empty() && text.size() <= longest_value) label += fmt::format("-{}={}", name, text);
  }
  label.resize(std::min(label.size(), longest_label));
  for (char& c : label) {
    const bool is_sign = &c != label.data() && (c == '-' || c == '=' || c == '.');
    if (!is_sign && std::isalnum(static_cast<unsigned char>(c)) == 0) c = '_';
  }
  return label + '-' + id.substr(0, 12);
}

class AnswerSaver {
 public:
  AnswerSaver(std::string campaign_id, const Experiment& experiment, const SaveSettings& settings,
              const Notify& notify)
      : campaign_id_(std::move(campaign_id)),
        folder_(std::filesystem::absolute(settings.folder)),
        limit_(settings.limit),
        notify_(notify),
        client_(experiment, turns_, nullptr, [](const std::string& /*device*/) {}) {}

  void save(const Answer& answer, SavedAnswers& tally) {
    const std::string stem = folder_ / stem_of(answer);
    const Values earlier = read_description(stem + ".json");
    if (!is_as_good(earlier, answer)) {
      if (const Outcome outcome = write(answer, stem); outcome.status != Status::ok) {
        return notify_(fmt::format("cannot save the answer of {}: {}: {}", describe(*answer.trial),
                                   name_of(outcome.status), outcome.message));
      }
      if (!earlier.empty()) ++tally.replaced;
    } else if (earlier.contains("remark")) {
      notify_(describe(*answer.trial) + ": " + to_text(earlier.at("remark")));
    }
    ++tally.saved;
    --tally.missing;
  }

  void dismiss() { client_.dismiss(); }

 private:
  Outcome write(const Answer& answer, const std::string& stem) {
    const Trial& trial = *answer.trial;
    const Problem* problem = trial.configuration->problem;
    if (std::exchange(problem_, problem) != problem) client_.close_problems();
    client_.use_ranks(trial.ranks);
    client_.take_turn_on(*trial.device);
    const reply::Measured saved = client_.save_answer(trial, stem, limit_);
    if (saved.outcome.status != Status::ok) return saved.outcome;
    try {
      write_file(stem + ".json", description(answer, saved));
    } catch (const std::system_error& error) {
      return {Status::error, error.what()};
    }
    if (!saved.findings.note.empty()) notify_(describe(trial) + ": " + saved.findings.note);
    return {};
  }

  std::string description(const Answer& answer, const reply::Measured& saved) const {
    const Configuration& configuration = *answer.trial->configuration;
    Values facts{{"campaign_id", campaign_id_},
                 {"trial_id", answer.row.trial_id},
                 {"question_id", answer.row.question_id},
                 {"kernel", configuration.kernel_name},
                 {"variant", configuration.variant_name},
                 {"device", answer.trial->device->label},
                 {"code_hash", code_hash(*configuration.problem)},
                 {"limit", static_cast<std::int64_t>(limit_)},
                 {"files", saved.saved_files}};
    if (answer.row.cost != 0) facts["cost"] = answer.row.cost;
    if (!saved.findings.note.empty()) facts["remark"] = saved.findings.note;
    return fmt::format("{{\"params\":{},\"outputs\":{},{}\n", answer.row.question_json,
                       to_json(saved.findings.outputs), to_json(facts).substr(1));
  }

  // Whether this campaign has left it there, before it was resumed or from another shard.
  bool is_as_good(const Values& earlier, const Answer& answer) const {
    const auto fact = [&](const char* name) {
      return earlier.contains(name) ? earlier.at(name) : Value();
    };
    const Value files = fact("files");
    const auto* names = std::get_if<TextList>(&files);
    return fact("campaign_id") == Value(campaign_id_) &&
           (fact("code_hash") == Value(code_hash(*answer.trial->configuration->problem)) ||
            is_ranked_under_other_kernel(answer)) &&
           fact("limit") == Value(static_cast<std::int64_t>(limit_)) &&
           as_number(fact("cost")).value_or(0) <= answer.row.cost && names != nullptr &&
           std::ranges::all_of(*names, [&](const std::string& name) {
             std::error_code ignored;
             return is_regular_file(folder_ / name, ignored);
           });
  }

  static Values read_description(const std::string& path) {
    try {
      return values_from_json(read_file(path).value_or("{}"));
    } catch (const std::exception&) {
      return {};  // somebody has edited it, so it is written anew
    }
  }

  std::string campaign_id_;
  std::filesystem::path folder_;
  std::uint64_t limit_;
  const Notify& notify_;
  Turns turns_;
  WorkerClient client_;
  const Problem* problem_ = nullptr;
};

}  // namespace

void require_answer_folder(const std::filesystem::path& folder) {
  try {
    std::filesystem::create_directories(folder);
    const AtomicFile never_committed(folder / ".answer");
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("cannot save answers in '{}': {}; give --save another folder",
                                 folder.string(), error.code().message()));
  }
}

SavedAnswers save_answers(const Connection& database, const std::string& campaign_id,
                          const Plan& plan, const Experiment& experiment,
                          const SaveSettings& settings, const Notify& notify) {
  const std::vector<Answer> answers = best_answers(database, campaign_id, plan, experiment);
  SavedAnswers tally{.missing = answers.size()};
  try {
    AnswerSaver saver(campaign_id, experiment, settings, notify);
    for (const Answer& answer : answers) {
      if (stop_requested()) break;
      saver.save(answer, tally);
    }
    saver.dismiss();
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the rest count as missing
  }
  return tally;
}

}  // namespace ksweep
