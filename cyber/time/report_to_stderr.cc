#include "cyber/time/report_to_stderr.h"

#include <unistd.h>

namespace apollo {
namespace cyber {
namespace time_internal {

void ReportToStderr(const char* prefix, const std::string& message) {
  const std::string line = prefix + message + '\n';
  const ssize_t ignored = write(STDERR_FILENO, line.data(), line.size());
  static_cast<void>(ignored);
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
