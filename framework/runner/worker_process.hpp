// A worker, from the coordinator's side. Several ranks are one worker: rank 0 speaks for them all.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "core/channel.hpp"
#include "core/messages.hpp"

namespace ksweep {

// The worker crashed, exited or ran out of time. It and all that it started are gone.
struct WorkerLost {
  Outcome outcome;
};

// Seconds that a request may take.
struct Allowance {
  double limit = 0;
  double reference_limit = 0;  // for each other activity, such as a reference, which is not charged
  std::string_view setting;    // the one that would raise the limit, if any
  double charged = 0;          // so far; asking adds to it
  Activity activity;           // the last that the worker told of
};

// Where ksweep and its worker are installed.
std::filesystem::path program_directory();

// For the workers that start from now on. It is standard error at first.
void send_worker_output_to(int descriptor);

// One in Python serves libraries too, but is slower to start.
enum class WorkerKind { native, python };

class WorkerProcess {
 public:
  // Throws UsageError if the worker cannot be started.
  explicit WorkerProcess(WorkerKind kind = WorkerKind::native);
  // The same, or Stopped.
  WorkerProcess(unsigned ranks, double patience_seconds);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  // Throws WorkerLost or Stopped.
  Reply ask(const Request& request, Allowance& allowance);
  // Lets it close its problems and exit, which profilers need; the destructor only kills.
  void dismiss();
  WorkerKind kind() const { return kind_; }

 private:
  std::optional<Reply> receive(double limit, double& spent);
  bool exits_within(double seconds) const;
  int kill_and_reap();
  [[noreturn]] void report_death();

  WorkerKind kind_ = WorkerKind::native;
  pid_t pid_ = 0;
  bool is_launcher_ = false;
  std::optional<Channel> channel_;
};

}  // namespace ksweep
