#ifndef CYBER_TIME_REPORT_TO_STDERR_H_
#define CYBER_TIME_REPORT_TO_STDERR_H_

#include <string>

namespace apollo {
namespace cyber {
namespace time_internal {

// These tell the user which library a line comes from. The timer library uses
// the time library's prefix.
constexpr char kTimePrefix[] = "cyber: ";
constexpr char kRecorderPrefix[] = "cyber_perf: ";

// Writes `prefix`, `message` and a newline to stderr in one write(2), and
// ignores failure. It uses neither glog nor stdio, so it works after Cyber RT
// has deleted its logger, and in a forked child whose stdio lock is held.
// Thread-safe.
void ReportToStderr(const char* prefix, const std::string& message);

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_REPORT_TO_STDERR_H_
