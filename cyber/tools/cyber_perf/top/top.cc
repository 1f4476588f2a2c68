#include "cyber/tools/cyber_perf/top/top.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>
#include <optional>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/top/follower.h"
#include "cyber/tools/cyber_perf/top/screen.h"
#include "cyber/tools/cyber_perf/top/snapshot.h"

namespace apollo::cyber::perf {

namespace {

using SteadyClock = std::chrono::steady_clock;

// Returns false if the user quits.
bool ShowUntil(SteadyClock::time_point deadline, const std::string& title,
               const Snapshot& snapshot, Screen* screen) {
  Screen::Wake wake = Screen::Wake::kRedraw;
  while (wake == Screen::Wake::kRedraw) {
    std::vector<std::string> lines =
        snapshot.Lines(screen->rows() - 1, screen->columns());
    lines.insert(lines.begin(), title);
    screen->Draw(lines);
    wake = screen->WaitUntil(deadline);
  }
  return wake != Screen::Wake::kQuit;
}

bool PrintPlain(const std::string& title, const Snapshot& snapshot) {
  std::cout << title << '\n';
  for (const std::string& line : snapshot.Lines(SIZE_MAX)) {
    std::cout << line << '\n';
  }
  return static_cast<bool>(std::cout << std::endl);
}

}  // namespace

bool RunTop(const std::string& directory, const AnalysisOptions& options,
            Duration interval, int count, std::string* error) {
  std::optional<Screen> screen;
  if (count == 0 && isatty(STDOUT_FILENO)) {
    screen.emplace();
  }
  Follower follower(directory, options);
  Snapshot snapshot;
  SteadyClock::time_point deadline = SteadyClock::now();
  for (int64_t shown = 1;; ++shown) {
    absl::StatusOr<Report> report = follower.Poll();
    if (!report.ok()) {
      *error = std::string(report.status().message());
      return false;
    }
    snapshot.Update(*std::move(report));
    deadline = std::max(deadline + interval.ToChrono(), SteadyClock::now());

    const std::string to_the_second = Time::Now().ToRfc3339().substr(0, 19);
    const std::string title = to_the_second + "Z  " + Printable(directory);
    if (screen) {
      if (!ShowUntil(deadline, title + "  (q quits)", snapshot, &*screen)) {
        return true;
      }
    } else if (!PrintPlain(title, snapshot)) {
      *error =
          std::string("cannot write standard output: ") + std::strerror(errno);
      return false;
    } else if (shown == count) {
      return true;
    } else {
      std::this_thread::sleep_until(deadline);
    }
  }
}

}  // namespace apollo::cyber::perf
