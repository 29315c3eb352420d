#include "runner/interrupts.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "support/capture.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr unsigned grace_seconds = 10;

std::atomic<int> caught{0};
std::atomic<bool> gently{false};
std::atomic<bool> stopping{false};
const int stop_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

void exit_for_signal(int /*alarm*/) { _exit(128 + caught); }

void on_signal(int number) {
  int none = 0;
  if (!caught.compare_exchange_strong(none, number)) return;
  if (!gently) exit_for_signal(number);
  std::signal(SIGALRM, exit_for_signal);
  alarm(grace_seconds);
  request_stop();
}

// The fields are NAME=VALUE. A cluster without preemption shows no PreemptTime.
bool shows_ending(const std::string& job) {
  const auto has = [&](const char* field) { return job.find(field) != std::string::npos; };
  return (has(" PreemptTime=") && !has(" PreemptTime=None")) || has(" JobState=COMPLETING");
}

bool is_job_ending(const std::string& scontrol, const std::string& id) {
  constexpr int most_tries = 3;
  for (int tries = 0; tries < most_tries && !stopping; ++tries) {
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

void handle_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  // Schedulers warn of a time limit with this.
  std::signal(SIGUSR1, on_signal);
  // Under nohup it is ignored, and stays so.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, on_signal);
  // A parent may have left this ignored, which would hide how workers end.
  std::signal(SIGCHLD, SIG_DFL);
}

void stop_gently_on_signals() {
  gently = true;
  // A log that nobody reads any more is no reason to lose a campaign.
  std::signal(SIGPIPE, SIG_IGN);
}

void stop_if_job_is_ending(const std::string& launcher) {
  const char* id = std::getenv("SLURM_JOB_ID");
  if (id == nullptr) return;
  const auto scontrol = find_program("scontrol", {std::filesystem::path(launcher).parent_path()});
  if (scontrol && is_job_ending(*scontrol, id)) std::raise(SIGTERM);
}

void request_stop() {
  stopping = true;
  eventfd_write(stop_event, 1);
}

bool stop_requested() { return stopping; }
int stop_descriptor() { return stop_event; }
int caught_signal() { return caught; }

}  // namespace ksweep
