#include "runner/worker_process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/rendezvous.hpp"
#include "core/stopwatch.hpp"
#include "runner/interrupts.hpp"
#include "runner/launcher.hpp"
#include "runner/machine_lock.hpp"
#include "support/children.hpp"
#include "support/environment.hpp"
#include "support/spawn.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Only a launcher can end its ranks, which may be on other nodes, and it may be behind a script.
// Returns whether it was reaped.
bool let_launcher_tidy_up(pid_t pid, int& status) {
  constexpr double patience_seconds = 5;
  bool is_reaped = false;
  for (const Stopwatch waiting; waiting.seconds() < patience_seconds; usleep(1000)) {
    is_reaped = is_reaped || waitpid(pid, &status, WNOHANG) == pid;
    if (is_reaped && kill(-pid, 0) != 0) return true;
  }
  if (is_reaped) kill(-pid, SIGKILL);
  return is_reaped;
}

// It joins the messages, not the results.
std::atomic<int> worker_output = STDERR_FILENO;

pid_t spawn_worker(Invocation invocation) {
  invocation.output = invocation.errors = worker_output;
  invocation.leads_group = true;
  invocation.settings.emplace_back(no_locks_setting);
  return spawn(invocation);
}

// This build's own copy of the package goes first, in place of the current folder.
TextList python_worker_command() {
  const std::filesystem::path prefix = program_directory().parent_path();
  const std::string named = setting(python_variable);
  const char* program =
      "import sys; sys.path[:] = filter(None, [sys.argv[1], *sys.path]); "
      "import ksweep.worker; ksweep.worker.work_and_exit(sys.argv[2])";
  return {named.empty() ? "python3" : named,
          "-u",
          "-c",
          program,
          prefix / "share/ksweep/python",
          prefix / "lib/ksweep/ksweep-worker-python.so"};
}

// Threads that wander give CPU times that do not repeat.
TextList pinning_settings() {
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    if (std::getenv(name) != nullptr) return {};
  }
  TextList settings{std::string(own_pinning_variable) + "=1", "OMP_PROC_BIND=close"};
  // So that no two threads share a core while another is idle. Some sandboxes hide the cores.
  if (access("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list", R_OK) == 0) {
    settings.emplace_back("OMP_PLACES=cores");
  }
  return settings;
}

// 0 if none. A launcher passes a rank's signal on as a shell would.
int fatal_signal(int status, bool is_launcher) {
  if (WIFSIGNALED(status)) return WTERMSIG(status);
  const int number = WEXITSTATUS(status) - 128;
  return is_launcher && number > 0 && number < NSIG ? number : 0;
}

std::string describe_death(int status, bool is_launcher) {
  const int number = fatal_signal(status, is_launcher);
  // srun passes on the highest status, which is often that of the ranks that it stopped itself.
  if (is_launcher && number == SIGTERM) return "a rank died, and the launcher stopped the others";
  if (number == 0) {
    return is_launcher ? fmt::format("a rank exited, and the launcher ended with status {}",
                                     WEXITSTATUS(status))
                       : fmt::format("the plugin called exit({})", WEXITSTATUS(status));
  }
  return fmt::format("{} died of signal {} ({}){}", is_launcher ? "a rank" : "the worker", number,
                     strsignal(number),
                     number == SIGKILL ? ", as when the system runs out of memory" : "");
}

std::string raise_hint(std::string_view setting) {
  const bool is_in_shard_job = std::getenv("SLURM_ARRAY_JOB_ID") != nullptr;
  return fmt::format("raise {} in [measure]{}", setting,
                     is_in_shard_job ? ", and any site profile's time, which caps it" : "");
}

std::string describe_lateness(const Allowance& allowance) {
  if (!allowance.activity.reference.empty()) {
    return fmt::format(
        "the reference {} was not done after {}; state its answer with `expect`, or {}",
        allowance.activity.reference, format_duration(allowance.reference_limit),
        raise_hint("setup_timeout"));
  }
  if (!allowance.activity.is_charged()) {
    return fmt::format("not done after {}; if it is only slow, {}",
                       format_duration(allowance.reference_limit), raise_hint("setup_timeout"));
  }
  std::string late = "not done after " + format_duration(allowance.limit);
  if (allowance.setting.empty()) return late;
  return fmt::format("{}; if it is only slow, {}", late, raise_hint(allowance.setting));
}

}  // namespace

std::filesystem::path program_directory() {
  static const auto directory = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return directory;
}

void send_worker_output_to(int descriptor) { worker_output = descriptor; }

WorkerProcess::WorkerProcess(WorkerKind kind) : kind_(kind) {
  const bool is_python = kind == WorkerKind::python;
  const TextList command =
      is_python ? python_worker_command() : TextList{program_directory() / "ksweep-worker"};
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw UsageError(fmt::format("cannot start a worker: {}", std::strerror(errno)));
  }
  channel_.emplace(sockets[0]);
  const Channel workers_end(sockets[1]);
  try {
    pid_ = spawn_worker({.arguments = command,
                         .settings = pinning_settings(),
                         .passed = std::pair(sockets[1], worker_socket)});
  } catch (const std::system_error& error) {
    throw UsageError(
        fmt::format("{}; {}", error.what(),
                    is_python ? "name a Python in KSWEEP_PYTHON" : "it belongs beside ksweep"));
  }
}

WorkerProcess::WorkerProcess(unsigned ranks, double patience_seconds) : is_launcher_(true) {
  const Rendezvous rendezvous;
  TextList command = find_launcher();
  const std::string launcher = launcher_name(command);
  const std::string count = std::to_string(ranks);
  command.insert(command.end(), {"-n", count, rank_worker_path(), rendezvous.name(), count});
  try {
    pid_ = spawn_worker({.arguments = command, .settings = launcher_settings(command[0])});
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("cannot start `{}`: {}", launcher, error.code().message()));
  }
  for (const Stopwatch waiting; !channel_;) {
    const int socket = rendezvous.accept_within(20);
    const bool is_late = waiting.seconds() > patience_seconds;
    if (socket >= 0) {
      channel_.emplace(socket);
    } else if (is_late || stop_requested() || exits_within(0)) {
      kill_and_reap();
      stop_if_job_is_ending(command[0]);
      if (stop_requested()) throw Stopped{};
      throw UsageError(
          is_late ? fmt::format("`{}` had not started {} ranks after {}; if it is only slow, {}",
                                launcher, ranks, format_duration(patience_seconds),
                                raise_hint("setup_timeout"))
                  : fmt::format("`{}` could not start {} ranks; it has printed why, and "
                                "KSWEEP_LAUNCHER chooses another command",
                                launcher, ranks));
    }
  }
}

WorkerProcess::~WorkerProcess() { kill_and_reap(); }

Reply WorkerProcess::ask(const Request& request, Allowance& allowance) {
  if (stop_requested()) throw Stopped{};
  if (!channel_->send(encode(request))) report_death();
  for (Activity& now = allowance.activity = {};;) {
    double uncharged = 0;
    const double limit = now.limit_seconds > 0 ? now.limit_seconds : allowance.reference_limit;
    std::optional<Reply> reply =
        now.is_charged() ? receive(allowance.limit, allowance.charged) : receive(limit, uncharged);
    if (!reply) {
      kill_and_reap();
      throw WorkerLost{{Status::timeout, describe_lateness(allowance)}};
    }
    if (!std::holds_alternative<Activity>(*reply)) return std::move(*reply);
    now = std::get<Activity>(std::move(*reply));
  }
}

void WorkerProcess::dismiss() {
  constexpr double patience_seconds = 30;
  if (pid_ != 0 && channel_->send(encode(request::Close{.then_exit = true}))) {
    exits_within(patience_seconds);
  }
  kill_and_reap();
}

std::optional<Reply> WorkerProcess::receive(double limit, double& spent) {
  while (true) {
    const Stopwatch slice;
    if (const std::optional<std::string> message = channel_->take()) {
      try {
        return decode_reply(*message);
      } catch (const std::exception&) {
        kill_and_reap();
        throw WorkerLost{{Status::crashed, "the plugin damaged the worker's messages"}};
      }
    }
    const double left_ms = (limit - spent) * 1000;
    std::array<pollfd, 2> watched{
        {{channel_->socket(), POLLIN, 0}, {stop_descriptor(), POLLIN, 0}}};
    poll(watched.data(), watched.size(),
         static_cast<int>(std::clamp(std::ceil(left_ms), 0.0, 200.0)));
    // A far longer wait than was asked for means that ksweep was suspended, as by Ctrl-Z.
    spent += std::min(slice.seconds(), 0.3);
    if (stop_requested()) throw Stopped{};
    if (watched[0].revents != 0) {
      if (!channel_->read_some()) report_death();
    } else if (exits_within(0)) {
      report_death();  // a child that it forked still holds the socket
    } else if (left_ms <= 0) {
      return std::nullopt;
    }
  }
}

// Leaves it unreaped, so that its group's number cannot be given to a stranger.
bool WorkerProcess::exits_within(double seconds) const {
  for (const Stopwatch waiting;; usleep(500)) {
    siginfo_t ended{};
    if (waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
      return true;
    if (waiting.seconds() >= seconds || stop_requested()) return false;
  }
}

int WorkerProcess::kill_and_reap() {
  int status = 0;
  if (pid_ == 0) return status;
  if (is_launcher_) {
    kill(-pid_, SIGTERM);
  } else if (!exits_within(0)) {
    // Only while it lives can those that left its group be known as its own.
    kill(pid_, SIGSTOP);
    kill_descendants(pid_);
  }
  if (!is_launcher_ || !let_launcher_tidy_up(pid_, status)) {
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);  // in case it left its group
    status = wait_for(pid_);
  }
  pid_ = 0;
  return status;
}

void WorkerProcess::report_death() {
  exits_within(5);
  const int status = kill_and_reap();
  // Slurm and shutdown signal every process, in any order. That is not the trial's fault.
  const int number = fatal_signal(status, is_launcher_);
  if (is_launcher_ || number == SIGTERM || number == SIGINT || number == SIGHUP ||
      number == SIGKILL) {
    pollfd stop{stop_descriptor(), POLLIN, 0};
    poll(&stop, 1, 500);
  }
  if (is_launcher_) stop_if_job_is_ending(find_launcher()[0]);
  if (stop_requested()) throw Stopped{};
  throw WorkerLost{{Status::crashed, describe_death(status, is_launcher_)}};
}

}  // namespace ksweep
