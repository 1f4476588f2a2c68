#include "cyber/tools/cyber_perf/top/screen.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/render/text_width.h"

namespace apollo::cyber::perf {

namespace {

// kEnter switches to the alternate screen and hides the cursor; kLeave undoes
// it.
constexpr char kEnter[] = "\x1b[?1049h\x1b[?25l";
constexpr char kLeave[] = "\x1b[?25h\x1b[?1049l";
constexpr char kHome[] = "\x1b[H";
constexpr char kEraseLine[] = "\x1b[2K";
constexpr char kEraseBelow[] = "\x1b[J";
constexpr char kInverse[] = "\x1b[7m";
constexpr char kPlain[] = "\x1b[m";

winsize Size() {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  // A serial console reports a size of zero.
  return size.ws_row > 0 && size.ws_col > 0 ? size : winsize{24, 80, 0, 0};
}

}  // namespace

Screen::Screen() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number :
       {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGWINCH}) {
    sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, &previous_mask_);
  signal_fd_ = signalfd(-1, &signals, SFD_CLOEXEC);
  Enter();
}

Screen::~Screen() {
  Leave();
  close(signal_fd_);
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

size_t Screen::rows() const { return Size().ws_row; }

// The last column stays empty, because some terminals wrap as soon as it is
// filled.
size_t Screen::columns() const { return Size().ws_col - 1; }

void Screen::Draw(const std::vector<std::string>& lines) {
  const size_t columns = this->columns();
  std::string frame = kHome;
  for (const std::string& line : lines) {
    const absl::string_view shown = ClipToWidth(line, columns);
    if (&line == &lines.front()) {
      const std::string padding(columns - DisplayWidth(shown), ' ');
      absl::StrAppend(&frame, kEraseLine, kInverse, shown, padding, kPlain);
    } else {
      absl::StrAppend(&frame, "\n", kEraseLine, shown);
    }
  }
  std::cout << frame << kEraseBelow << std::flush;
}

Screen::Wake Screen::WaitUntil(std::chrono::steady_clock::time_point deadline) {
  using std::chrono::milliseconds;
  const milliseconds left =
      std::clamp(std::chrono::ceil<milliseconds>(
                     deadline - std::chrono::steady_clock::now()),
                 milliseconds(0), milliseconds(60'000));
  pollfd sources[] = {{signal_fd_, POLLIN, 0},
                      {has_keyboard_ ? STDIN_FILENO : -1, POLLIN, 0}};
  poll(sources, std::size(sources), static_cast<int>(left.count()));

  signalfd_siginfo signal;
  if (sources[0].revents != 0 &&
      read(signal_fd_, &signal, sizeof(signal)) > 0) {
    if (signal.ssi_signo == SIGTSTP) {
      Leave();
      raise(SIGSTOP);
      Enter();
    } else if (signal.ssi_signo != SIGWINCH) {
      return Wake::kQuit;
    }
    return Wake::kRedraw;
  }
  char key = 0;
  if (sources[1].revents != 0 &&
      (read(STDIN_FILENO, &key, 1) <= 0 || key == 'q' || key == 'Q')) {
    return Wake::kQuit;
  }
  return std::chrono::steady_clock::now() >= deadline ? Wake::kDeadline
                                                      : Wake::kRedraw;
}

void Screen::Enter() {
  has_keyboard_ = tcgetattr(STDIN_FILENO, &keyboard_mode_) == 0;
  if (has_keyboard_) {
    termios key_by_key = keyboard_mode_;
    key_by_key.c_lflag &= ~(ICANON | ECHO);
    key_by_key.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &key_by_key);
  }
  std::cout << kEnter << std::flush;
}

void Screen::Leave() {
  std::cout << kLeave << std::flush;
  if (has_keyboard_) {
    tcsetattr(STDIN_FILENO, TCSANOW, &keyboard_mode_);
  }
}

}  // namespace apollo::cyber::perf
