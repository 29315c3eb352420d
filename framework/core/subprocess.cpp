#include "core/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "core/text.hpp"

namespace ksweep {
namespace {

constexpr int not_started = 127;

// 0 if it could not be started.
pid_t spawn(TextList command, int output, Errors errors) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  if (errors == Errors::captured) posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  if (errors == Errors::discarded) {
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  return error == 0 ? pid : 0;
}

}  // namespace

Captured capture(const TextList& command, Errors errors) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {not_started};
  const pid_t pid = spawn(command, ends[1], errors);
  close(ends[1]);
  Captured captured{not_started};
  std::array<char, 1 << 14> chunk{};
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(ends[0], chunk.data(), chunk.size());
    if (count > 0) captured.output.append(chunk.data(), count);
  }
  close(ends[0]);
  if (int status = 0; pid != 0 && waitpid(pid, &status, 0) == pid) {
    captured.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return captured;
}

std::optional<std::string> find_program(const std::string& name, TextList other_folders) {
  const char* path = std::getenv("PATH");
  const TextList on_path = split(path != nullptr ? path : "", ':');
  other_folders.insert(other_folders.begin(), on_path.begin(), on_path.end());
  for (const std::string& folder : other_folders) {
    std::string file = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (!folder.empty() && std::filesystem::is_regular_file(file, ignored) &&
        access(file.c_str(), X_OK) == 0)
      return file;
  }
  return std::nullopt;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view("/._-+=:,").find(byte) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return "'" + join(split(text, '\''), "'\\''") + "'";
}

}  // namespace ksweep
