#include "cyber/time/time.h"

#include <cerrno>

namespace apollo {
namespace cyber {

namespace {

Time Read(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return Time::FromTimespec(now);
}

// `to_calendar` is localtime_r or gmtime_r, and `format` is for strftime.
std::string Format(const Time& time, tm* (*to_calendar)(const time_t*, tm*),
                   const char* format) {
  const timespec parts = time.ToTimespec();
  tm calendar;
  if (to_calendar(&parts.tv_sec, &calendar) == nullptr) {
    return std::to_string(time.ToSecond());
  }
  char date[32];
  const size_t length = strftime(date, sizeof(date), format, &calendar);
  // Adding a second pads the fraction with zeros behind a leading 1, which the
  // decimal point then replaces.
  std::string fraction =
      std::to_string(time_internal::kNanosPerSecond + parts.tv_nsec);
  fraction.front() = '.';
  return std::string(date, length) + fraction;
}

}  // namespace

const Time Time::MAX(std::numeric_limits<uint64_t>::max());
const Time Time::MIN(0);

Time Time::Now() { return Read(CLOCK_REALTIME); }

Time Time::MonoTime() { return Read(CLOCK_MONOTONIC); }

void Time::SleepUntil(const Time& time) {
  const timespec deadline = time.ToTimespec();
  while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, nullptr) ==
         EINTR) {
  }
}

std::string Time::ToString() const {
  return Format(*this, localtime_r, "%F %T");
}

std::string Time::ToRfc3339() const {
  return Format(*this, gmtime_r, "%FT%T") + "Z";
}

std::ostream& operator<<(std::ostream& os, const Time& time) {
  return os << time.ToString();
}

}  // namespace cyber
}  // namespace apollo
