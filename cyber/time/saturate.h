#ifndef CYBER_TIME_SATURATE_H_
#define CYBER_TIME_SATURATE_H_

// The arithmetic under Duration and Time: work in 128 bits, where no sum or
// product of two 64-bit counts overflows, then clamp to the result's range.

#include <cstdint>
#include <limits>
#include <type_traits>

namespace apollo {
namespace cyber {
namespace time_internal {

__extension__ typedef __int128 Wide;

constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kNanosPerMilli = 1000 * kNanosPerMicro;
constexpr int64_t kNanosPerSecond = 1000 * kNanosPerMilli;

template <typename T>
using IfIntegral = std::enable_if_t<std::is_integral<T>::value, bool>;
template <typename T>
using IfFloating = std::enable_if_t<std::is_floating_point<T>::value, bool>;

template <typename Int>
constexpr Int Clamp(Wide value) {
  using Limits = std::numeric_limits<Int>;
  return value < Limits::min()   ? Limits::min()
         : value > Limits::max() ? Limits::max()
                                 : static_cast<Int>(value);
}

// Toward zero. Whatever is too large for 64 bits stays so, and NaN gives 0.
template <typename Float>
constexpr Wide Truncate(Float value) {
  constexpr Wide kOutOfRange = Wide{1} << 64;
  constexpr Float kLimit = static_cast<Float>(kOutOfRange);
  if (value > -kLimit && value < kLimit) {
    return static_cast<Wide>(value);
  }
  return value > 0 ? kOutOfRange : value < 0 ? -kOutOfRange : 0;
}

// A zero divisor gives a quotient too large for 64 bits, except that 0/0 is 0.
constexpr Wide Divide(Wide dividend, Wide divisor) {
  return divisor != 0 ? dividend / divisor
                      : Clamp<int8_t>(dividend) * (Wide{1} << 64);
}

// `count` units of `num / den` ns, to the nearest ns. Halves round away from 0.
template <typename Number, IfIntegral<Number> = true>
constexpr Wide ToNanos(Number count, int64_t num, int64_t den = 1) {
  const Wide product = Wide{count} * num;
  return (product + (product < 0 ? -den : den) / 2) / den;
}

template <typename Number, IfFloating<Number> = true>
constexpr Wide ToNanos(Number count, int64_t num, int64_t den = 1) {
  const long double nanos = static_cast<long double>(count) * num / den;
  const Wide whole = Truncate(nanos);
  const long double fraction = nanos - static_cast<long double>(whole);
  return whole + (fraction >= 0.5L) - (fraction <= -0.5L);
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_SATURATE_H_
