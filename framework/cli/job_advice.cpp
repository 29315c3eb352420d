#include "cli/job_advice.hpp"

#include <fmt/core.h>
#include "cli/common.hpp"
#include "cluster/slurm.hpp"
#include "support/text.hpp"

namespace ksweep {

std::string arrays_named(const TextList& ids) {
  return (ids.size() == 1 ? "the job array " : "the job arrays ") + join(ids, " and ");
}

bool follow_with_merge(const Submission& submission, const TextList& arrays) {
  try {
    fmt::print("Job {} will merge the results into {}\n", submit_merge(submission, arrays),
               printable(submission.database));
    return true;
  } catch (const UsageError& error) {
    std::fflush(stdout);
    tell(fmt::format("the merge job was not submitted. {}", error.what()));
    tell(
        fmt::format("the shards are not affected; when they have ended, run `{} --merge`. The "
                    "profile's [merge] table sets what that job asks for",
                    jobs_hint(submission)));
    return false;
  }
}

std::string jobs_hint(const Submission& submission) {
  std::error_code ignored;
  const std::filesystem::path usual =
      std::filesystem::weakly_canonical(std::filesystem::absolute(database_path({})), ignored);
  const bool is_usual = usual == std::filesystem::weakly_canonical(submission.database, ignored);
  return "ksweep jobs " + (is_usual ? submission.id.substr(0, 8) : shell_word(submission.folder));
}

}  // namespace ksweep
