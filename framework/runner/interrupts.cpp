#include "runner/interrupts.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace ksweep {
namespace {

constexpr unsigned grace_seconds = 10;

std::atomic<int> caught{0};
std::atomic<bool> gently{false};
std::atomic<bool> stopping{false};
JobEndingTest job_ending_test = nullptr;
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

void watch_job_with(JobEndingTest test) { job_ending_test = test; }

void stop_if_job_is_ending(const std::string& launcher) {
  if (job_ending_test != nullptr && job_ending_test(launcher)) std::raise(SIGTERM);
}

void request_stop() {
  stopping = true;
  eventfd_write(stop_event, 1);
}

bool stop_requested() { return stopping; }
int stop_descriptor() { return stop_event; }
int caught_signal() { return caught; }

}  // namespace ksweep
