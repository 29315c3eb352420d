#include "cli/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "runner/worker_process.hpp"
#include "support/environment.hpp"

namespace ksweep {
namespace {

std::size_t columns_of_stderr() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Terminal::Terminal(bool wants_bar) {
  has_bar_ = wants_bar && isatty(STDERR_FILENO) != 0 && setting("TERM") != "dumb" &&
             pipe2(pipe_.data(), O_CLOEXEC) == 0;
  if (!has_bar_) return;
  send_worker_output_to(pipe_[1]);
  relay_ = std::thread(&Terminal::relay, this);
}

Terminal::~Terminal() {
  if (!has_bar_) return;
  send_worker_output_to(STDERR_FILENO);
  is_ending_ = true;
  close(pipe_[1]);
  relay_.join();
  close(pipe_[0]);
}

void Terminal::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_bar_drawn_, false)) std::fputs("\r\x1b[K", stderr);
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), stderr);
  is_line_open_ = text.back() != '\n';
}

void Terminal::draw_bar(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  const char* start = std::exchange(is_line_open_, false) ? "\n\r" : "\r";
  std::fputs((start + line.substr(0, columns_of_stderr() - 1) + "\x1b[K").c_str(), stderr);
  is_bar_drawn_ = true;
}

// A program that a plugin has left behind may hold the pipe, and go on writing, for ever.
void Terminal::relay() {
  std::string bytes(1 << 16, '\0');  // all that a pipe holds
  for (bool is_last = false; !is_last;) {
    is_last = is_ending_;
    pollfd output{pipe_[0], POLLIN, 0};
    if (poll(&output, 1, is_last ? 0 : 1000) <= 0) continue;
    const ssize_t count = read(pipe_[0], bytes.data(), bytes.size());
    if (count > 0) print({bytes.data(), static_cast<std::size_t>(count)});
  }
}

}  // namespace ksweep
