// A slot is a range of the file, which holds its last holder's name. Each has a twin further on, a
// turnstile that is held while waiting, so that nobody can let go and take it again out of turn.
#include "runner/machine_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/stopwatch.hpp"
#include "runner/interrupts.hpp"
#include "support/environment.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr long slot_bytes = 64;
constexpr long turnstiles = 1L << 30;
constexpr double longest_quiet_wait_ms = 50;

// Not $TMPDIR, which differs between users and jobs.
int open_shared_file(const std::string& name) {
  const std::string chosen = setting("KSWEEP_LOCK_DIR");
  if (chosen == "off") return -1;
  const std::string path = (chosen.empty() ? "/tmp" : chosen) + "/" + name;
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  // Linux may refuse O_CREAT for another user's file in /tmp, so it is only for a new one.
  int file = open(path.c_str(), flags);
  if (file < 0 && errno == ENOENT) {
    file = open(path.c_str(), flags | O_CREAT | O_EXCL, 0666);
    if (file >= 0) fchmod(file, 0666);
    if (file < 0) file = open(path.c_str(), flags);
  }
  // Anybody may have put it there, and it is about to be written.
  struct stat status{};
  if (file < 0 || (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1))
    return file;
  close(file);
  return -1;
}

const std::string& own_name() {
  static const std::string name = [] {
    const passwd* user = getpwuid(getuid());
    std::string text = fmt::format("process {} of {}", getpid(),
                                   user != nullptr ? user->pw_name : std::to_string(getuid()));
    text.resize(slot_bytes, ' ');
    return text;
  }();
  return name;
}

// Neighbouring slots are one range.
template <class Step>
void for_each_range(const std::vector<long>& slots, Step step) {
  for (std::size_t first = 0, end = 0; first < slots.size(); first = end) {
    for (end = first + 1; end < slots.size() && slots[end] == slots[end - 1] + 1;) ++end;
    step(slots[first], static_cast<long>(end - first));
  }
}

flock range_of(long offset, long first, long count, short type) {
  return {.l_type = type,
          .l_whence = SEEK_SET,
          .l_start = offset + first * slot_bytes,
          .l_len = count * slot_bytes};
}

}  // namespace

const Lockable& own_cores() {
  static const Lockable cores = [] {
    Lockable found{"ksweep-cores.lock", "the CPU"};
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (long core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &allowed)) found.slots.push_back(core);
    }
    return found;
  }();
  return cores;
}

// By UUID, since each process may number them in its own way.
Lockable gpus_of(const DeviceInfo& device) {
  Lockable gpus{"ksweep-gpus.lock", device.label};
  for (const std::string& uuid : split(device.uuid, '+')) {
    gpus.slots.push_back(static_cast<long>(hash_bits({uuid}) % (turnstiles / slot_bytes / 64)));
  }
  std::ranges::sort(gpus.slots);
  gpus.slots.erase(std::ranges::unique(gpus.slots).begin(), gpus.slots.end());
  return gpus;
}

MachineLock::MachineLock(Lockable lockable, bool is_exclusive, const WaitListener& waiting)
    : lockable_(std::move(lockable)), file_(open_shared_file(lockable_.file)) {
  if (file_ < 0) return;
  try {
    await(turnstiles, F_WRLCK, waiting);
    await(0, is_exclusive ? F_WRLCK : F_RDLCK, waiting);
  } catch (const Stopped&) {
    close(file_);
    throw;
  }
  for_each_range(lockable_.slots, [this](long first, long count) {
    std::string names;
    for (long i = 0; i < count; ++i) names += own_name();
    [[maybe_unused]] const ssize_t written =
        pwrite(file_, names.data(), names.size(), first * slot_bytes);
  });
  try_lock(turnstiles, F_UNLCK);
}

MachineLock::~MachineLock() {
  if (file_ < 0) return;
  // A child that is being started may have a copy of the descriptor for a moment.
  try_lock(0, F_UNLCK);
  close(file_);
}

long MachineLock::try_lock(long offset, short type) const {
  long blocked = -1;
  for_each_range(lockable_.slots, [&](long first, long count) {
    flock range = range_of(offset, first, count, type);
    // Any other error means that this file system has no locks.
    if (blocked >= 0 || fcntl(file_, F_OFD_SETLK, &range) == 0 ||
        (errno != EAGAIN && errno != EACCES))
      return;
    fcntl(file_, F_OFD_GETLK, &range);
    blocked = std::max(first, (range.l_start - offset) / slot_bytes);
  });
  return blocked;
}

// All or nothing, so that two who want the same slots cannot each hold a part.
void MachineLock::await(long offset, short type, const WaitListener& waiting) const {
  const Stopwatch waited;
  bool has_told = false;
  for (long blocked = 0; (blocked = try_lock(offset, type)) >= 0;) {
    flock all{.l_type = F_UNLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = turnstiles};
    fcntl(file_, F_OFD_SETLK, &all);
    if (stop_requested()) throw Stopped{};
    if (!has_told && waited.ms() > longest_quiet_wait_ms) {
      has_told = true;
      const std::string holder = holder_of(blocked);
      if (holder != trim(own_name()))
        waiting(fmt::format("{}, which ksweep {} is using", lockable_.name, holder));
    }
    usleep(static_cast<useconds_t>(std::clamp(waited.ms() * 100, 200.0, 20'000.0)));
  }
}

std::string MachineLock::holder_of(long slot) const {
  std::array<char, slot_bytes + 1> name{};
  [[maybe_unused]] const ssize_t count = pread(file_, name.data(), slot_bytes, slot * slot_bytes);
  return printable(trim(name.data()));
}

bool MachineLock::is_wanted() const {
  bool is_wanted = false;
  for_each_range(lockable_.slots, [&](long first, long count) {
    flock range = range_of(turnstiles, first, count, F_WRLCK);
    is_wanted = is_wanted ||
                (file_ >= 0 && fcntl(file_, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK);
  });
  return is_wanted;
}

}  // namespace ksweep
