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

bool Throttle::Admit(Time now, std::string* message) {
  if (now >= window_end_) {
    window_end_ = now + Duration::FromSeconds(5);
    admitted_ = 0;
  }
  if (admitted_ == burst_) {
    ++held_back_;
    return false;
  }
  if (held_back_ != 0) {
    *message +=
        " (" + std::to_string(held_back_) + " more since the last report)";
  }
  ++admitted_;
  held_back_ = 0;
  return true;
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
