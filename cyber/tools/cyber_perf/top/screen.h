#ifndef CYBER_TOOLS_CYBER_PERF_TOP_SCREEN_H_
#define CYBER_TOOLS_CYBER_PERF_TOP_SCREEN_H_

#include <termios.h>

#include <chrono>
#include <csignal>
#include <cstddef>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

// Takes over the terminal on standard output, and gives it back as it was: at
// destruction, and while the program is suspended. Make it before any thread,
// since it blocks the signals that it waits for.
class Screen {
 public:
  enum class Wake { kDeadline, kRedraw, kQuit };

  Screen();
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  size_t rows() const;
  size_t columns() const;

  // Shows printable `lines`, the first as a title bar, cut to the width.
  void Draw(const std::vector<std::string>& lines);

  // q, Ctrl-C and the other signals that end a program give kQuit.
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
