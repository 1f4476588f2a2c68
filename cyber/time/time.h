#ifndef CYBER_TIME_TIME_H_
#define CYBER_TIME_TIME_H_

#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <limits>
#include <string>

#include "cyber/time/duration.h"
#include "cyber/time/saturate.h"

namespace apollo {
namespace cyber {

// A Time is an unsigned count of nanoseconds since the epoch of some clock.
//
//   message.set_stamp(Time::Now().ToNanosecond());  // Wall time, for stamps.
//   const Time start = Time::MonoTime();            // For intervals.
//   const Duration elapsed = Time::MonoTime() - start;
//
// Nothing overflows: a result out of range becomes MIN or MAX. NaN becomes MIN.
// Nothing here follows the mock clock; see Clock for that.
class Time {
  using Int128 = time_internal::Int128;

 public:
  static const Time MAX;  // This is 2^64-1 ns, in the year 2554.
  static const Time MIN;  // This is 0.

  constexpr Time() = default;

  // The argument's type picks the unit, seconds are truncated toward zero, and
  // a negative int wraps: Time(-1) is MAX. Prefer the factories.
  constexpr explicit Time(uint64_t nanoseconds) : nanos_(nanoseconds) {}
  constexpr explicit Time(int nanoseconds)
      : nanos_(static_cast<uint64_t>(nanoseconds)) {}
  constexpr explicit Time(double seconds)
      : Time(Clamped(time_internal::Truncate(seconds * 1e9))) {}
  constexpr Time(uint32_t seconds, uint32_t nanoseconds)
      : Time(Clamped(Duration(seconds, nanoseconds).ToNanosecond())) {}

  // Factories take any integer or floating-point type. They round to the
  // nearest nanosecond, halves up.
  template <typename Number>
  static constexpr Time FromNanoseconds(Number count) {
    return Clamped(time_internal::ToNanos(count, 1));
  }
  template <typename Number>
  static constexpr Time FromMicroseconds(Number count) {
    return Clamped(
        time_internal::ToNanos(count, time_internal::kNanosPerMicro));
  }
  template <typename Number>
  static constexpr Time FromMilliseconds(Number count) {
    return Clamped(
        time_internal::ToNanos(count, time_internal::kNanosPerMilli));
  }
  template <typename Number>
  static constexpr Time FromSeconds(Number count) {
    return Clamped(
        time_internal::ToNanos(count, time_internal::kNanosPerSecond));
  }
  // system_clock shares its epoch with Now(), and steady_clock with MonoTime().
  template <typename ChronoClock, typename Span>
  static constexpr Time FromChrono(
      std::chrono::time_point<ChronoClock, Span> point) {
    using Unit = std::ratio_divide<typename Span::period, std::nano>;
    return Clamped(time_internal::ToNanos(point.time_since_epoch().count(),
                                          Unit::num, Unit::den));
  }
  static constexpr Time FromTimespec(const timespec& point) {
    return Clamped(Int128{point.tv_sec} * time_internal::kNanosPerSecond +
                   point.tv_nsec);
  }

  // Reads the wall clock, which counts from the Unix epoch. It steps when the
  // system's time is set.
  CYBER_PERF_ABI_TAG static Time Now();
  // Reads the monotonic clock, which never steps.
  CYBER_PERF_ABI_TAG static Time MonoTime();
  // Sleeps until the wall clock reaches `time`, even if a signal arrives.
  static void SleepUntil(const Time& time);

  // The integer conversions truncate.
  constexpr uint64_t ToNanosecond() const { return nanos_; }
  constexpr uint64_t ToMicrosecond() const {
    return nanos_ / time_internal::kNanosPerMicro;
  }
  constexpr uint64_t ToMillisecond() const {
    return nanos_ / time_internal::kNanosPerMilli;
  }
  constexpr double ToSecond() const {
    return static_cast<double>(nanos_) / 1e9;
  }
  // Saturates in the year 2262, where std::chrono::nanoseconds ends.
  template <typename ChronoClock = std::chrono::system_clock>
  constexpr std::chrono::time_point<ChronoClock, std::chrono::nanoseconds>
  ToChrono() const {
    return std::chrono::time_point<ChronoClock, std::chrono::nanoseconds>(
        (*this - Time()).ToChrono());
  }
  constexpr timespec ToTimespec() const {
    return {static_cast<int64_t>(nanos_ / time_internal::kNanosPerSecond),
            static_cast<int64_t>(nanos_ % time_internal::kNanosPerSecond)};
  }
  // Formats the local time, as in "2023-11-14 23:13:20.123456789".
  std::string ToString() const;
  // Formats the time in UTC, as in "2023-11-14T22:13:20.123456789Z".
  std::string ToRfc3339() const;

  constexpr bool IsZero() const { return nanos_ == 0; }

  CYBER_PERF_ABI_TAG constexpr Duration operator-(const Time& rhs) const {
    return Duration(time_internal::Clamp<int64_t>(Int128{nanos_} - rhs.nanos_));
  }
  CYBER_PERF_ABI_TAG constexpr Time operator+(const Duration& rhs) const {
    return Clamped(Int128{nanos_} + rhs.ToNanosecond());
  }
  CYBER_PERF_ABI_TAG constexpr Time operator-(const Duration& rhs) const {
    return Clamped(Int128{nanos_} - rhs.ToNanosecond());
  }
  constexpr Time& operator+=(const Duration& rhs) {
    return *this = *this + rhs;
  }
  constexpr Time& operator-=(const Duration& rhs) {
    return *this = *this - rhs;
  }

  constexpr bool operator==(const Time& rhs) const {
    return nanos_ == rhs.nanos_;
  }
  constexpr bool operator!=(const Time& rhs) const {
    return nanos_ != rhs.nanos_;
  }
  constexpr bool operator<(const Time& rhs) const {
    return nanos_ < rhs.nanos_;
  }
  constexpr bool operator<=(const Time& rhs) const {
    return nanos_ <= rhs.nanos_;
  }
  constexpr bool operator>(const Time& rhs) const {
    return nanos_ > rhs.nanos_;
  }
  constexpr bool operator>=(const Time& rhs) const {
    return nanos_ >= rhs.nanos_;
  }

 private:
  static constexpr Time Clamped(Int128 nanos) {
    return Time(time_internal::Clamp<uint64_t>(nanos));
  }

  uint64_t nanos_ = 0;
};

// Writes ToString().
std::ostream& operator<<(std::ostream& os, const Time& time);

}  // namespace cyber
}  // namespace apollo

namespace std {

template <>
struct hash<apollo::cyber::Time> {
  size_t operator()(const apollo::cyber::Time& point) const noexcept {
    return hash<uint64_t>()(point.ToNanosecond());
  }
};

}  // namespace std

#endif  // CYBER_TIME_TIME_H_
