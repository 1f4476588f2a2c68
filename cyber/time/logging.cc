#include "cyber/time/logging.h"

#include "cyber/common/log.h"
#include "cyber/state.h"
#include "cyber/time/report_to_stderr.h"

namespace apollo {
namespace cyber {
namespace time_internal {

void LogWarning(const std::string& message) {
  if (IsShutdown()) {
    ReportToStderr(kTimePrefix, message);
  } else {
    AWARN << message;
  }
}

void LogError(const std::string& message) {
  if (IsShutdown()) {
    ReportToStderr(kTimePrefix, message);
  } else {
    AERROR << message;
  }
}

bool LogThrottle::Admit(Time now, std::string* message) {
  if (now >= window_end_) {
    window_end_ = now + Duration::FromSeconds(5);
    admitted_ = 0;
  }
  if (admitted_ == burst_) {
    ++suppressed_;
    return false;
  }
  if (suppressed_ != 0) {
    *message +=
        " (" + std::to_string(suppressed_) + " more since the last report)";
  }
  ++admitted_;
  suppressed_ = 0;
  return true;
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
