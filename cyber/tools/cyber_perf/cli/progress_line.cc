#include "cyber/tools/cyber_perf/cli/progress_line.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "absl/strings/str_format.h"

namespace apollo::cyber::perf {

namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kFirstDrawDelay(300);
constexpr std::chrono::milliseconds kRedrawPeriod(100);
constexpr int kBarWidth = 30;
constexpr char kEraseLine[] = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine()
    : next_draw_(isatty(STDERR_FILENO) ? SteadyClock::now() + kFirstDrawDelay
                                       : SteadyClock::time_point::max()) {}

ProgressLine::~ProgressLine() {
  if (drawn_) {
    std::fputs(kEraseLine, stderr);
  }
}

void ProgressLine::Update(uint64_t bytes_read, uint64_t bytes_total) {
  const SteadyClock::time_point now = SteadyClock::now();
  if (now < next_draw_) {
    return;
  }
  next_draw_ = now + kRedrawPeriod;
  drawn_ = true;
  // A file may grow while it is read.
  const double total = std::max<uint64_t>({bytes_total, bytes_read, 1});
  const double done = bytes_read / total;
  const std::string bar(static_cast<size_t>(done * kBarWidth), '#');
  absl::FPrintF(stderr, "%sReading [%-*s] %3.0f%% of %.0f MB", kEraseLine,
                kBarWidth, bar, done * 100, total / 1e6);
}

}  // namespace apollo::cyber::perf
