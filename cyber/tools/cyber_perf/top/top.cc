#include "cyber/tools/cyber_perf/top/top.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>
#include <optional>
#include <thread>
#include <vector>

#include "absl/strings/str_join.h"

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/top/follower.h"
#include "cyber/tools/cyber_perf/top/screen.h"
#include "cyber/tools/cyber_perf/top/snapshot.h"

namespace apollo::cyber::perf {

namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr size_t kDateAndSecondsLength = sizeof("2031-05-04T12:00:00") - 1;

// Keeps the screen drawn until `deadline`. Returns false if the user quits.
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

}  // namespace

absl::Status ShowLive(const std::string& directory,
                      const AnalysisOptions& options, Duration interval,
                      int count) {
  std::optional<Screen> screen;
  if (count == 0 && isatty(STDOUT_FILENO)) {
    screen.emplace();
  }
  Follower follower(directory, options);
  Snapshot snapshot;
  SteadyClock::time_point deadline = SteadyClock::now();
  for (int64_t shown = 1;; ++shown) {
    absl::StatusOr<Report> report = follower.Poll();
    CYBER_PERF_RETURN_IF_ERROR(report.status());
    snapshot.Update(*std::move(report));
    deadline = std::max(deadline + interval.ToChrono(), SteadyClock::now());

    const std::string title =
        absl::StrCat(Time::Now().ToRfc3339().substr(0, kDateAndSecondsLength),
                     "Z  ", Printable(directory));
    if (screen) {
      if (!ShowUntil(deadline, title + "  (q quits)", snapshot, &*screen)) {
        return absl::OkStatus();
      }
      continue;
    }
    std::cout << title << '\n'
              << absl::StrJoin(snapshot.Lines(SIZE_MAX), "\n") << '\n'
              << std::endl;
    if (!std::cout) {
      return Error("cannot write standard output: ", std::strerror(errno));
    }
    if (shown == count) {
      return absl::OkStatus();
    }
    std::this_thread::sleep_until(deadline);
  }
}

}  // namespace apollo::cyber::perf
