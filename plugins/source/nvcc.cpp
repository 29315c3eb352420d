// nvcc takes whole programs, with a main and host headers, and gives just their device code.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <ksweep/sdk/failure.hpp>

#include "toolkit.hpp"

namespace ksweep::source {
namespace {

namespace fs = std::filesystem;

struct Folder {
  std::string path = fs::temp_directory_path() / "ksweep-nvcc-XXXXXX";

  Folder() {
    if (mkdtemp(path.data()) == nullptr) fail("cannot make ", path, ": ", std::strerror(errno));
  }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
};

bool succeeds(Texts command, const std::string& log) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t pid = 0;
  const int error = posix_spawn(&pid, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot start ", command[0], ": ", std::strerror(error));
  int status = -1;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

}  // namespace

Compiled run_nvcc(const Toolkit& toolkit, const std::string& text, const Texts& options) {
  if (toolkit.nvcc.empty()) return {.log = "nvcc was not found; set CUDA_HOME to a CUDA toolkit"};
  const Folder folder;
  const std::string stem = folder.path + "/ksweep-source";
  if (!write_file(stem + ".cu", text)) fail("cannot write to ", folder.path);
  Texts command{toolkit.nvcc, "-cubin",     "--keep", "--keep-dir",
                folder.path,  stem + ".cu", "-o",     stem + ".out"};
  command.insert(command.end(), options.begin(), options.end());
  Compiled compiled;
  if (succeeds(command, stem + ".log")) {
    compiled = {read_file(stem + ".out").value_or(""), read_file(stem + ".ptx").value_or("")};
  }
  compiled.log = read_file(stem + ".log").value_or("");
  return compiled;
}

}  // namespace ksweep::source
