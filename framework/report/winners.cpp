#include "report/winners.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/json.hpp"
#include "report/total.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

struct Candidate {
  Result trial;
  std::string files;  // the source files among its parameters, if any
};
using Rivals = std::vector<Candidate>;  // oldest first

Values tuned_params(const Result& trial) {
  return values_from_json(speed_params(trial.params_json, trial.question_json));
}

// Of each series. A disturbed run says nothing new, unless it failed.
Rivals latest_trials(const Connection& database, Condition trials) {
  trials.add({"NOT superseded AND NOT (disturbed AND status = 'ok')"});
  trials.add({"coalesce(message, '') NOT LIKE '%ranked apart: %'"});
  // Beside max(), SQLite takes a bare column from the row of that maximum.
  const std::string latest = fmt::format(
      "trial_id IN (SELECT trial_id FROM (SELECT trial_id, max(started_at) FROM results WHERE {} "
      "GROUP BY series_id))",
      trials.sql);
  const auto file_params = path_params(database);
  Rivals all;
  for (Result& trial : read_results(database, latest, trials.values)) {
    TextList files;
    for (const auto& [name, value] : tuned_params(trial)) {
      if (file_params.contains({trial.kernel, name})) files.push_back(to_text(value));
    }
    all.push_back({std::move(trial), join(files, " ")});
  }
  return all;
}

// Two source files with the same arguments may do different jobs. They compete only if a campaign
// has ranked them together. Gives each file the first, by name, of those that it competes with.
std::map<std::string, std::string> families_of_files(const Rivals& all) {
  std::map<std::string, std::string> family;
  std::map<std::pair<std::string, std::string>, std::string> first_in_ranking;
  for (const auto& [trial, files] : all) {
    const std::string& first =
        first_in_ranking.try_emplace({trial.campaign_id, trial.question_id}, files).first->second;
    family.try_emplace(files, files);
    const std::string kept = std::min(family[files], family[first]);
    const std::string dropped = std::max(family[files], family[first]);
    if (kept == dropped || kept.empty()) continue;
    for (auto& member : family) {
      if (member.second == dropped) member.second = kept;
    }
  }
  return family;
}

// Keeps, of each variant, the code that its latest campaign ran. Returns how many others could
// have won.
std::size_t drop_earlier_code(Rivals& rivals) {
  std::map<TextList, std::string> latest_campaign;
  for (const auto& [trial, files] : rivals)
    latest_campaign[{trial.variant, files}] = trial.campaign_id;
  std::set<TextList> current;
  for (const auto& [trial, files] : rivals) {
    if (latest_campaign[{trial.variant, files}] == trial.campaign_id)
      current.insert({trial.variant, files, trial.code_hash});
  }
  const auto is_outdated = [&](const Candidate& rival) {
    return !current.contains({rival.trial.variant, rival.files, rival.trial.code_hash});
  };
  const std::size_t count = std::ranges::count_if(
      rivals, [&](const Candidate& rival) { return can_win(rival.trial) && is_outdated(rival); });
  std::erase_if(rivals, is_outdated);
  return count;
}

// A setting that has failed since is out, whichever timer it had then.
void drop_failed(Rivals& rivals) {
  const auto setting = [](const Result& trial) {
    return TextList{trial.variant, speed_params(trial.params_json, trial.question_json),
                    trial.block_asked, trial.grid_asked, std::to_string(trial.threads)};
  };
  std::map<TextList, bool> fails;
  for (const Candidate& rival : rivals)
    fails[setting(rival.trial)] = is_failure(rival.trial.outcome.status);
  std::erase_if(rivals, [&](const Candidate& rival) {
    return !can_win(rival.trial) || fails[setting(rival.trial)];
  });
}

// Keeps those that were measured as most were, or among equals as the latest was. Returns how many
// others there were.
std::size_t drop_incomparable(Rivals& rivals) {
  const bool is_any_charged = std::ranges::any_of(rivals, is_charged, &Candidate::trial);
  const std::size_t uncharged = std::erase_if(
      rivals, [&](const Candidate& rival) { return is_any_charged && !rival.trial.preparation; });
  const auto method = [](const Result& trial) {
    return trial.cache + (is_on_gpu(trial) ? " " + trial.timer : "");
  };
  std::map<std::string, std::size_t> counts;
  std::string usual;
  for (const Candidate& rival : rivals) {
    const std::string own = method(rival.trial);
    if (const std::size_t count = ++counts[own]; count >= counts[usual]) usual = own;
  }
  return uncharged + std::erase_if(rivals, [&](const Candidate& rival) {
           return method(rival.trial) != usual;
         });
}

// For a kernel that notes none: its numbers, and its text where that is named as a macro is.
TextList flags_from(const Values& tuned) {
  TextList flags;
  for (const auto& [name, value] : tuned) {
    const bool is_in_capitals =
        std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    if (const bool* flag = std::get_if<bool>(&value)) {
      flags.push_back(fmt::format("-D{}={:d}", name, *flag));
    } else if (as_number(value) || (is_in_capitals && std::holds_alternative<std::string>(value))) {
      flags.push_back(fmt::format("-D{}={}", name, to_text(value)));
    }
  }
  return flags;
}

BestSetting best_of(const Rivals& rivals, const std::string& family) {
  const std::size_t reuse = rivals.back().trial.reuse;
  const Candidate& first = *std::ranges::min_element(
      rivals, {}, [&](const Candidate& rival) { return rank_key(at_reuse(rival.trial, reuse)); });
  const Result trial = at_reuse(first.trial, reuse);
  BestSetting best{
      .trial = trial,
      .name = family.empty() ? trial.kernel : std::filesystem::path(family).stem().string(),
      .problem = values_from_json(trial.question_json),
      .tuned = tuned_params(trial),
      .block = parse_shape(trial.block_asked).value_or(trial.block)};
  Values notes = values_from_json(trial.notes_json);
  const auto* flags = std::get_if<TextList>(&notes["flags"]);
  best.flags = flags != nullptr ? *flags : flags_from(best.tuned);
  if (const auto* function = std::get_if<std::string>(&notes["function"]))
    best.function = *function;
  return best;
}

}  // namespace

BestSettings find_best_settings(const Connection& database, Condition trials) {
  Rivals all = latest_trials(database, std::move(trials));
  const std::map<std::string, std::string> families = families_of_files(all);
  std::map<TextList, Rivals> contests;
  for (Candidate& candidate : all) {
    const Result& trial = candidate.trial;
    Rivals& rivals = contests[{families.at(candidate.files), trial.question_id, trial.device_name,
                               std::to_string(trial.ranks)}];
    rivals.push_back(std::move(candidate));
  }
  BestSettings found;
  std::size_t outdated = 0;
  std::size_t incomparable = 0;
  std::size_t unsolved = 0;
  for (auto& [key, rivals] : contests) {
    outdated += drop_earlier_code(rivals);
    drop_failed(rivals);
    incomparable += drop_incomparable(rivals);
    unsolved += rivals.empty() ? 1 : 0;
    if (!rivals.empty()) found.settings.push_back(best_of(rivals, key.front()));
  }
  std::ranges::stable_sort(found.settings, {}, [](const BestSetting& best) {
    return std::tie(best.name, best.problem, best.trial.device_name, best.trial.ranks);
  });
  const auto remark = [&](std::size_t count, const char* noun, const char* text) {
    if (count > 0)
      found.remarks.push_back(fmt::format("left out: {} {}", plural(count, noun), text));
  };
  remark(outdated, "setting", "not measured since the code changed");
  remark(incomparable, "setting", "measured with another timer or cache state, or uncharged");
  remark(unsolved, "problem", "whose latest trials on a device are not ok");
  return found;
}

}  // namespace ksweep
