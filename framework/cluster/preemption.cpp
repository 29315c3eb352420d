#include "cluster/preemption.hpp"

#include <unistd.h>
#include <filesystem>
#include "runner/interrupts.hpp"
#include "support/capture.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"

namespace ksweep {
namespace {

// The fields are NAME=VALUE. A cluster without preemption shows no PreemptTime.
bool shows_ending(const std::string& job) {
  const auto has = [&](const char* field) { return job.find(field) != std::string::npos; };
  return (has(" PreemptTime=") && !has(" PreemptTime=None")) || has(" JobState=COMPLETING");
}

bool is_job_ending(const std::string& scontrol, const std::string& id) {
  constexpr int most_tries = 3;
  for (int tries = 0; tries < most_tries && !stop_requested(); ++tries) {
    sleep(tries);
    const Captured answer = capture({scontrol, "--oneliner", "show", "job", id}, Errors::shown);
    // One job of an array has the array's id, for which all of them are shown.
    for (const std::string& job : split(answer.output, '\n')) {
      if (job.starts_with("JobId=" + id + " ")) return shows_ending(job);
    }
    if (answer.status == 0) break;
  }
  return false;
}

}  // namespace

bool is_slurm_job_ending(const std::string& launcher) {
  const std::string id = setting("SLURM_JOB_ID");
  if (id.empty()) return false;
  const auto scontrol = find_program("scontrol", {std::filesystem::path(launcher).parent_path()});
  return scontrol && is_job_ending(*scontrol, id);
}

}  // namespace ksweep
