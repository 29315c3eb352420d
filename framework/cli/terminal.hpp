// Standard error during a campaign. On a terminal its last line is a progress bar, and whatever the
// workers print passes through here, so that it goes above the bar and not into it.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace ksweep {

// Make it before any worker, and let it outlive them.
class Terminal {
 public:
  explicit Terminal(bool wants_bar);
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  bool has_bar() const { return has_bar_; }
  void print(std::string_view text);
  // It is cut to the terminal's width.
  void draw_bar(const std::string& line);
  void erase_bar() { print(""); }

 private:
  void relay();

  bool has_bar_ = false;
  std::array<int, 2> pipe_{};
  std::mutex mutex_;
  bool is_bar_drawn_ = false;
  bool is_line_open_ = false;  // a worker has printed a part of one
  std::atomic<bool> is_ending_ = false;
  std::thread relay_;
};

}  // namespace ksweep
