// Saving a campaign's answers. Each problem's best `ok` trial runs once more, when every verdict is
// final and nothing is being timed.
#pragma once

#include <filesystem>

#include "core/notify.hpp"
#include "plan/plan.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

struct SaveSettings {
  std::filesystem::path folder;
  std::uint64_t limit = 1'000'000;  // of the things that a kernel lists where its runs only count
};

struct SavedAnswers {
  std::size_t saved = 0;     // with those that the folder held already
  std::size_t replaced = 0;  // an earlier answer to the same question
  std::size_t missing = 0;   // although a trial was ok
};

// Makes it. Throws UsageError unless a file can be written there.
void require_answer_folder(const std::filesystem::path& folder);

SavedAnswers save_answers(const Connection& database, const std::string& campaign_id,
                          const Plan& plan, const Experiment& experiment,
                          const SaveSettings& settings, const Notify& notify);

}  // namespace ksweep
