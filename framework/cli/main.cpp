#include <fcntl.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "cli/command_line.hpp"
#include "cli/common.hpp"
#include "core/errors.hpp"
#include "runner/interrupts.hpp"

namespace ksweep {
namespace {

std::vector<Command> commands() {
  return {
      run_command(),     list_command(),    devices_command(), show_command(),   best_command(),
      history_command(), compare_command(), export_command(),  report_command(), query_command(),
      rerun_command(),   merge_command(),   tag_command(),     delete_command(), submit_command(),
      jobs_command(),    profile_command(), new_command(),     doctor_command(),
  };
}

// Were one of the standard streams closed, the next file to be opened would take its place.
void fill_standard_streams() {
  for (int stream = 0; stream <= 2; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

int run_program(const TextList& words) {
  try {
    const int status = dispatch(commands(), words);
    if ((std::fflush(stdout) == 0 && std::ferror(stdout) == 0) || errno == EPIPE) return status;
    throw StoreError(std::string("cannot write to standard output: ") + std::strerror(errno));
  } catch (const UsageError& error) {
    tell(error.what());
    std::fputs(error.example, stderr);
    return exit_usage;
  } catch (const std::exception& error) {
    tell(error.what());
    return exit_not_stored;
  }
}

}  // namespace
}  // namespace ksweep

int main(int count, char** words) {
  ksweep::fill_standard_streams();
  ksweep::handle_signals();
  // A file-size limit should be reported as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  return ksweep::run_program({words + 1, words + count});
}
