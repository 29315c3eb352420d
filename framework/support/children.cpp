#include "support/children.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>

#include "support/text.hpp"

namespace ksweep {
namespace {

// For each child, whether it still runs.
std::map<pid_t, bool> children_of(pid_t parent) {
  // The fields of /proc/PID/stat that follow the name, which may hold anything.
  constexpr std::size_t state = 0;
  constexpr std::size_t parent_id = 1;
  constexpr std::size_t threads = 17;
  std::map<pid_t, bool> children;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    std::string stat;
    if (pid <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), stat, '\0')) continue;
    const TextList fields = split_words(stat.substr(stat.rfind(')') + 1));
    if (fields.size() <= threads || fields[parent_id] != std::to_string(parent)) continue;
    children[pid] = fields[state] != "Z" || std::stol(fields[threads]) > 1;
  }
  return children;
}

}  // namespace

bool adopt_orphans(bool adopts) {
  int before = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &before);
  prctl(PR_SET_CHILD_SUBREAPER, adopts ? 1 : 0);
  return before != 0;
}

void kill_descendants(pid_t parent) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  // A child that ends during one look may hand over orphans that only the next look sees.
  for (std::map<pid_t, bool> earlier; std::chrono::steady_clock::now() < deadline; usleep(1000)) {
    const std::map<pid_t, bool> children = children_of(parent);
    bool has_killed = false;
    for (const auto& [pid, runs] : children) has_killed |= runs && kill(pid, SIGKILL) == 0;
    if (!has_killed && children == earlier) return;
    earlier = children;
  }
}

}  // namespace ksweep
