// nvcc takes whole programs, with a main and host headers, and gives just their device code.
#include <sys/wait.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ksweep/sdk/failure.hpp>
#include <memory>

#include "spawn.hpp"
#include "temporary_folder.hpp"
#include "toolkit.hpp"

namespace ksweep::source {
namespace {

bool succeeds(const Texts& command, const std::string& log) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(log.c_str(), "we"),
                                                             std::fclose);
  if (!file) fail("cannot write ", log, ": ", std::strerror(errno));
  const pid_t pid = spawn({.program = command[0], .arguments = command}, fileno(file.get()));
  int status = -1;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

}  // namespace

Compiled run_nvcc(const Toolkit& toolkit, const std::string& text, const Texts& options) {
  if (toolkit.nvcc.empty()) return {.log = "nvcc was not found; set CUDA_HOME to a CUDA toolkit"};
  const TemporaryFolder folder("ksweep-nvcc-", "nvcc");
  const std::string stem = folder.path() / "ksweep-source";
  if (!write_file(stem + ".cu", text)) fail("cannot write to ", folder.path().string());
  Texts command{toolkit.nvcc,  "-cubin",     "--keep", "--keep-dir",
                folder.path(), stem + ".cu", "-o",     stem + ".out"};
  command.insert(command.end(), options.begin(), options.end());
  Compiled compiled;
  if (succeeds(command, stem + ".log")) {
    compiled = {read_file(stem + ".out").value_or(""), read_file(stem + ".ptx").value_or("")};
  }
  compiled.log = read_file(stem + ".log").value_or("");
  return compiled;
}

}  // namespace ksweep::source
