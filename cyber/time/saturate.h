#ifndef CYBER_TIME_SATURATE_H_
#define CYBER_TIME_SATURATE_H_

// Duration and Time compute in 128 bits, where no sum or product of two 64-bit
// counts overflows, and then clamp to the range of the result.

#include <cstdint>
#include <limits>
#include <type_traits>

namespace apollo {
namespace cyber {
namespace time_internal {

__extension__ typedef __int128 Int128;

// No 64-bit type can hold this or its negative, so Clamp() saturates both.
constexpr Int128 kOutOfRange = Int128{1} << 64;

constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kNanosPerMilli = 1000 * kNanosPerMicro;
constexpr int64_t kNanosPerSecond = 1000 * kNanosPerMilli;

template <typename T>
using IfIntegral = std::enable_if_t<std::is_integral<T>::value, bool>;
template <typename T>
using IfFloating = std::enable_if_t<std::is_floating_point<T>::value, bool>;

template <typename Int>
constexpr Int Clamp(Int128 value) {
  using Limits = std::numeric_limits<Int>;
  return value < Limits::min()   ? Limits::min()
         : value > Limits::max() ? Limits::max()
                                 : static_cast<Int>(value);
}

// Rounds toward zero. A value beyond 64 bits gives a result beyond 64 bits, and
// NaN gives 0.
template <typename Float>
constexpr Int128 Truncate(Float value) {
  constexpr Float kLimit = static_cast<Float>(kOutOfRange);
  if (value > -kLimit && value < kLimit) {
    return static_cast<Int128>(value);
  }
  return value > 0 ? kOutOfRange : value < 0 ? -kOutOfRange : 0;
}

// A zero divisor gives a quotient too large for 64 bits, except that 0/0 is 0.
constexpr Int128 Divide(Int128 dividend, Int128 divisor) {
  if (divisor != 0) {
    return dividend / divisor;
  }
  return dividend > 0 ? kOutOfRange : dividend < 0 ? -kOutOfRange : 0;
}

// Converts `count` units of `num / den` nanoseconds to the nearest nanosecond.
// Halves round away from zero.
template <typename Number, IfIntegral<Number> = true>
constexpr Int128 ToNanos(Number count, int64_t num, int64_t den = 1) {
  const Int128 product = Int128{count} * num;
  return (product + (product < 0 ? -den : den) / 2) / den;
}

template <typename Number, IfFloating<Number> = true>
constexpr Int128 ToNanos(Number count, int64_t num, int64_t den = 1) {
  const long double nanos = static_cast<long double>(count) * num / den;
  const Int128 whole = Truncate(nanos);
  const long double fraction = nanos - static_cast<long double>(whole);
  return whole + (fraction >= 0.5L) - (fraction <= -0.5L);
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_SATURATE_H_
