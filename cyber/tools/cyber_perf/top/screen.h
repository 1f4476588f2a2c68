#ifndef CYBER_TOOLS_CYBER_PERF_TOP_SCREEN_H_
#define CYBER_TOOLS_CYBER_PERF_TOP_SCREEN_H_

#include <termios.h>

#include <chrono>
#include <csignal>
#include <cstddef>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

// Takes over the terminal on standard output. It restores the terminal when it
// is destroyed, and while the program is suspended. Create it before any other
// thread, because every thread must block the signals that it waits for.
class Screen {
 public:
  enum class Wake { kDeadline, kRedraw, kQuit };

  Screen();
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  size_t rows() const;
  size_t columns() const;

  // Shows `lines`, which must be printable, cut to the width of the terminal.
  // The first is the title bar.
  void Draw(const std::vector<std::string>& lines);

  // Returns kQuit on the key q, or on a signal that ends a program. Returns
  // kRedraw if anything else, such as a resize, ends the wait early.
  Wake WaitUntil(std::chrono::steady_clock::time_point deadline);

 private:
  void Enter();
  void Leave();

  sigset_t previous_mask_;
  int signal_fd_;
  bool has_keyboard_ = false;
  termios keyboard_mode_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TOP_SCREEN_H_
