#ifndef CYBER_TIME_DURATION_H_
#define CYBER_TIME_DURATION_H_

#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <iostream>
#include <limits>
#include <string>

#include "cyber/time/saturate.h"

// In a fork, this changes a function's symbol. It marks those that stock Cyber
// RT has too, but that code compiled for it would call wrongly. load_check.cc
// lists them.
#ifndef CYBER_PERF_ABI_TAG
#define CYBER_PERF_ABI_TAG
#endif

namespace apollo {
namespace cyber {

// A Duration is a signed count of nanoseconds, up to 292 years either way.
//
//   constexpr Duration kBudget = Duration::FromMilliseconds(1.5);
//   const Duration each = (Time::MonoTime() - start) / frames;
//   if (each > kBudget) AWARN << "a frame takes " << each.ToString();
//
// Nothing overflows: a result out of range becomes Min() or Max(). A NaN, given
// or produced, becomes zero.
class Duration {
  using Int128 = time_internal::Int128;
  template <typename T>
  using IfIntegral = time_internal::IfIntegral<T>;

 public:
  constexpr Duration() = default;

  // The argument's type picks the unit, and seconds are truncated toward zero:
  // Duration(1.001) is 1000999999 ns. Prefer the factories.
  constexpr explicit Duration(int64_t nanoseconds) : nanos_(nanoseconds) {}
  constexpr explicit Duration(int nanoseconds) : nanos_(nanoseconds) {}
  constexpr explicit Duration(double seconds)
      : Duration(Clamped(time_internal::Truncate(seconds * 1e9))) {}
  constexpr Duration(uint32_t seconds, uint32_t nanoseconds)
      : nanos_(seconds * time_internal::kNanosPerSecond + nanoseconds) {}

  static constexpr Duration Min() {
    return Duration(std::numeric_limits<int64_t>::min());
  }
  static constexpr Duration Max() {
    return Duration(std::numeric_limits<int64_t>::max());
  }

  // Factories take any integer or floating-point type. They round to the
  // nearest nanosecond, halves away from zero.
  template <typename Number>
  static constexpr Duration FromNanoseconds(Number count) {
    return Clamped(time_internal::ToNanos(count, 1));
  }
  template <typename Number>
  static constexpr Duration FromMicroseconds(Number count) {
    return Clamped(
        time_internal::ToNanos(count, time_internal::kNanosPerMicro));
  }
  template <typename Number>
  static constexpr Duration FromMilliseconds(Number count) {
    return Clamped(
        time_internal::ToNanos(count, time_internal::kNanosPerMilli));
  }
  template <typename Number>
  static constexpr Duration FromSeconds(Number count) {
    return Clamped(
        time_internal::ToNanos(count, time_internal::kNanosPerSecond));
  }
  template <typename Rep, typename Period>
  static constexpr Duration FromChrono(
      std::chrono::duration<Rep, Period> span) {
    using Unit = std::ratio_divide<Period, std::nano>;
    return Clamped(time_internal::ToNanos(span.count(), Unit::num, Unit::den));
  }
  static constexpr Duration FromTimespec(const timespec& span) {
    return Clamped(Int128{span.tv_sec} * time_internal::kNanosPerSecond +
                   span.tv_nsec);
  }

  // Parses an optional sign and one or more decimal numbers, each followed by
  // one of the units ns, us, µs, ms, s, m, min and h: "1.5ms", "-20 us",
  // "1h30m". "0" needs no unit. On failure, returns false, leaves `*duration`
  // unchanged and says why in `*error`, unless that is null.
  static bool Parse(const std::string& text, Duration* duration,
                    std::string* error = nullptr);

  // The integer conversions truncate toward zero.
  constexpr int64_t ToNanosecond() const { return nanos_; }
  constexpr int64_t ToMicrosecond() const {
    return nanos_ / time_internal::kNanosPerMicro;
  }
  constexpr int64_t ToMillisecond() const {
    return nanos_ / time_internal::kNanosPerMilli;
  }
  constexpr double ToSecond() const {
    return static_cast<double>(nanos_) / 1e9;
  }
  constexpr std::chrono::nanoseconds ToChrono() const {
    return std::chrono::nanoseconds(nanos_);
  }
  // tv_nsec is never negative: -1 ns is {-1, 999999999}.
  constexpr timespec ToTimespec() const {
    constexpr int64_t kSecond = time_internal::kNanosPerSecond;
    const int64_t borrow = nanos_ % kSecond < 0 ? 1 : 0;
    return {nanos_ / kSecond - borrow, nanos_ % kSecond + borrow * kSecond};
  }
  // Uses the largest unit up to seconds that fits, as in "1.5ms". Parse() reads
  // the text back exactly.
  std::string ToString() const;

  constexpr bool IsZero() const { return nanos_ == 0; }

  // Sleeps on the monotonic clock. A signal does not shorten the sleep. Returns
  // at once unless the duration is positive.
  void Sleep() const;

  CYBER_PERF_ABI_TAG constexpr Duration operator-() const {
    return Clamped(-Int128{nanos_});
  }
  CYBER_PERF_ABI_TAG constexpr Duration operator+(const Duration& rhs) const {
    return Clamped(Int128{nanos_} + rhs.nanos_);
  }
  CYBER_PERF_ABI_TAG constexpr Duration operator-(const Duration& rhs) const {
    return Clamped(Int128{nanos_} - rhs.nanos_);
  }

  // Products and quotients truncate toward zero. With an integer they are
  // exact; with a double they have its 53 bits. Division by zero saturates, and
  // 0/0 is 0.
  CYBER_PERF_ABI_TAG constexpr Duration operator*(double scale) const {
    return Clamped(
        time_internal::Truncate(static_cast<double>(nanos_) * scale));
  }
  template <typename Int, IfIntegral<Int> = true>
  constexpr Duration operator*(Int scale) const {
    return Clamped(Int128{nanos_} * scale);
  }
  constexpr Duration operator/(double divisor) const {
    // This tests for zero without triggering -Wfloat-equal.
    if (divisor >= 0 && divisor <= 0) {
      return *this / 0;
    }
    return Clamped(
        time_internal::Truncate(static_cast<double>(nanos_) / divisor));
  }
  template <typename Int, IfIntegral<Int> = true>
  constexpr Duration operator/(Int divisor) const {
    return Clamped(time_internal::Divide(nanos_, divisor));
  }
  // Returns how many whole times `rhs` fits into this duration.
  constexpr int64_t operator/(const Duration& rhs) const {
    return (*this / rhs.nanos_).nanos_;
  }
  // Returns the remainder, which has this duration's sign. If `rhs` is zero,
  // the remainder is the whole duration.
  constexpr Duration operator%(const Duration& rhs) const {
    return rhs.IsZero() ? *this : Clamped(Int128{nanos_} % rhs.nanos_);
  }

  constexpr Duration& operator+=(const Duration& rhs) {
    return *this = *this + rhs;
  }
  constexpr Duration& operator-=(const Duration& rhs) {
    return *this = *this - rhs;
  }
  constexpr Duration& operator%=(const Duration& rhs) {
    return *this = *this % rhs;
  }
  constexpr Duration& operator*=(double scale) { return *this = *this * scale; }
  constexpr Duration& operator/=(double divisor) {
    return *this = *this / divisor;
  }
  template <typename Int, IfIntegral<Int> = true>
  constexpr Duration& operator*=(Int scale) {
    return *this = *this * scale;
  }
  template <typename Int, IfIntegral<Int> = true>
  constexpr Duration& operator/=(Int divisor) {
    return *this = *this / divisor;
  }

  constexpr bool operator==(const Duration& rhs) const {
    return nanos_ == rhs.nanos_;
  }
  constexpr bool operator!=(const Duration& rhs) const {
    return nanos_ != rhs.nanos_;
  }
  constexpr bool operator<(const Duration& rhs) const {
    return nanos_ < rhs.nanos_;
  }
  constexpr bool operator<=(const Duration& rhs) const {
    return nanos_ <= rhs.nanos_;
  }
  constexpr bool operator>(const Duration& rhs) const {
    return nanos_ > rhs.nanos_;
  }
  constexpr bool operator>=(const Duration& rhs) const {
    return nanos_ >= rhs.nanos_;
  }

 private:
  static constexpr Duration Clamped(Int128 nanos) {
    return Duration(time_internal::Clamp<int64_t>(nanos));
  }

  int64_t nanos_ = 0;
};

// Writes seconds with nine decimals, such as "1.500000000s". Parse() reads the
// text back.
std::ostream& operator<<(std::ostream& os, const Duration& duration);

}  // namespace cyber
}  // namespace apollo

namespace std {

template <>
struct hash<apollo::cyber::Duration> {
  size_t operator()(const apollo::cyber::Duration& duration) const noexcept {
    return hash<int64_t>()(duration.ToNanosecond());
  }
};

}  // namespace std

#endif  // CYBER_TIME_DURATION_H_
