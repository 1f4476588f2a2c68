#include "cyber/time/duration.h"

#include <algorithm>
#include <cerrno>

namespace apollo {
namespace cyber {

namespace {

using time_internal::Int128;
using time_internal::kNanosPerMicro;
using time_internal::kNanosPerMilli;
using time_internal::kNanosPerSecond;

constexpr char kDigits[] = "0123456789";
constexpr char kSpaces[] = " \t\r\n";

// Formats `nanos` in `unit`, a power of ten, with all of its decimals.
std::string Decimal(int64_t nanos, int64_t unit) {
  const uint64_t size =
      static_cast<uint64_t>(nanos < 0 ? -Int128{nanos} : nanos);
  // Adding `unit` pads the fraction with zeros behind a leading 1, which the
  // decimal point then replaces.
  std::string fraction = std::to_string(unit + size % unit);
  fraction.front() = '.';
  return (nanos < 0 ? "-" : "") + std::to_string(size / unit) + fraction;
}

// Like Decimal(), but leaves out trailing zeros.
std::string ShortDecimal(int64_t nanos, int64_t unit) {
  std::string text = Decimal(nanos, unit);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') {
    text.pop_back();
  }
  return text;
}

// Returns 0 for an unknown unit.
int64_t NanosPerUnit(const std::string& name) {
  static constexpr struct {
    const char* name;
    int64_t nanos;
  } kUnits[] = {
      {"ns", 1},
      {"us", kNanosPerMicro},
      {"\u00b5s", kNanosPerMicro},  // This is the micro sign.
      {"\u03bcs", kNanosPerMicro},  // Greek mu looks the same.
      {"ms", kNanosPerMilli},
      {"s", kNanosPerSecond},
      {"m", 60 * kNanosPerSecond},
      {"min", 60 * kNanosPerSecond},
      {"h", 3600 * kNanosPerSecond},
  };
  for (const auto& unit : kUnits) {
    if (name == unit.name) {
      return unit.nanos;
    }
  }
  return 0;
}

// Converts `whole.fraction` units to the nearest nanosecond, however many
// digits there are. A value beyond 64 bits gives a result beyond 64 bits.
Int128 DecimalToNanos(const std::string& whole, const std::string& fraction,
                      int64_t unit) {
  Int128 units = 0;
  for (const char digit : whole) {
    units = std::min(units * 10 + (digit - '0'),
                     Int128{time_internal::kOutOfRange});
  }
  // This multiplies digit by digit, from the last. It counts half nanoseconds
  // so that the result can be rounded.
  int64_t halves = 0;
  for (auto digit = fraction.rbegin(); digit != fraction.rend(); ++digit) {
    halves = (halves + (*digit - '0') * 2 * unit) / 10;
  }
  return units * unit + (halves + 1) / 2;
}

class Scanner {
 public:
  explicit Scanner(const std::string& text) : text_(text) {}

  bool AtEnd() const { return next_ == text_.size(); }
  std::string Rest() const { return text_.substr(next_); }

  bool Take(char wanted) {
    const bool found = !AtEnd() && text_[next_] == wanted;
    next_ += found;
    return found;
  }
  std::string TakeAnyOf(const char* set) {
    return TakeUpTo(text_.find_first_not_of(set, next_));
  }
  std::string TakeNoneOf(const std::string& set) {
    return TakeUpTo(text_.find_first_of(set, next_));
  }

 private:
  std::string TakeUpTo(size_t end) {
    std::string taken = text_.substr(next_, end - next_);
    next_ += taken.size();
    return taken;
  }

  const std::string& text_;
  size_t next_ = 0;
};

std::string Quote(const std::string& text) {
  constexpr size_t kLongest = 40;
  return '"' + text.substr(0, kLongest) +
         (text.size() > kLongest ? "...\"" : "\"");
}

// Returns what is wrong with `text`, or "".
std::string ParseNanos(const std::string& text, int64_t* nanos) {
  constexpr char kUnitHint[] = " (use ns, us, ms, s, min or h)";
  Scanner scanner(text);
  scanner.TakeAnyOf(kSpaces);
  const bool negative = !scanner.Take('+') && scanner.Take('-');
  Int128 total = 0;
  do {
    const std::string whole = scanner.TakeAnyOf(kDigits);
    const std::string fraction =
        scanner.Take('.') ? scanner.TakeAnyOf(kDigits) : "";
    if (whole.empty() && fraction.empty()) {
      return scanner.AtEnd() ? "expected a number"
                             : "expected a number at " + Quote(scanner.Rest());
    }
    if (scanner.Take(',')) {
      return "a number takes a decimal point and no comma";
    }
    scanner.TakeAnyOf(kSpaces);
    // A zero at the end needs no unit.
    if (scanner.AtEnd() &&
        (whole + fraction).find_first_not_of('0') == std::string::npos) {
      break;
    }
    const std::string name =
        scanner.TakeNoneOf(std::string(".+-") + kDigits + kSpaces);
    if (name.empty()) {
      return std::string("a number has no unit") + kUnitHint;
    }
    if (name == "e" || name == "E") {
      return "a number takes no exponent";
    }
    const int64_t unit = NanosPerUnit(name);
    if (unit == 0) {
      return "unknown unit " + Quote(name) + kUnitHint;
    }
    total += (negative ? -1 : 1) * DecimalToNanos(whole, fraction, unit);
    if (total != time_internal::Clamp<int64_t>(total)) {
      return "it is longer than 292 years";
    }
    scanner.TakeAnyOf(kSpaces);
  } while (!scanner.AtEnd());
  *nanos = static_cast<int64_t>(total);
  return "";
}

}  // namespace

bool Duration::Parse(const std::string& text, Duration* duration,
                     std::string* error) {
  const std::string problem = ParseNanos(text, &duration->nanos_);
  if (!problem.empty() && error != nullptr) {
    *error = Quote(text) + " is not a duration: " + problem;
  }
  return problem.empty();
}

std::string Duration::ToString() const {
  if (nanos_ / kNanosPerSecond != 0 || IsZero()) {
    return ShortDecimal(nanos_, kNanosPerSecond) + "s";
  }
  if (ToMillisecond() != 0) {
    return ShortDecimal(nanos_, kNanosPerMilli) + "ms";
  }
  if (ToMicrosecond() != 0) {
    return ShortDecimal(nanos_, kNanosPerMicro) + "us";
  }
  return std::to_string(nanos_) + "ns";
}

void Duration::Sleep() const {
  if (nanos_ <= 0) {
    return;
  }
  // The deadline is absolute, so resuming after a signal adds no time.
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const timespec deadline = (FromTimespec(now) + *this).ToTimespec();
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr) ==
         EINTR) {
  }
}

std::ostream& operator<<(std::ostream& os, const Duration& duration) {
  return os << Decimal(duration.ToNanosecond(), kNanosPerSecond) + "s";
}

}  // namespace cyber
}  // namespace apollo
