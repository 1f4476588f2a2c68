#include "cyber/time/time.h"

#include <sys/syscall.h>

#include <cmath>
#include <cstdlib>
#include <functional>
#include <random>
#include <sstream>
#include <unordered_set>

#include "gtest/gtest.h"

#include "cyber/time/duration.h"
#include "cyber/time/testing/watched_thread.h"

namespace apollo {
namespace cyber {

namespace {

__extension__ typedef __int128 Int128;

constexpr int kTrials = 20000;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// Returns counts of every magnitude, a quarter of them near an end of the
// range.
int64_t AnyCount(std::mt19937_64* random) {
  const int64_t count = static_cast<int64_t>((*random)()) >> (*random)() % 64;
  return (*random)() % 4 == 0 ? count ^ INT64_MAX : count;
}

Duration NearestDuration(Int128 nanos) {
  return Duration(static_cast<int64_t>(
      std::max<Int128>(INT64_MIN, std::min<Int128>(INT64_MAX, nanos))));
}

Time NearestTime(Int128 nanos) {
  return Time(static_cast<uint64_t>(
      std::max<Int128>(0, std::min<Int128>(UINT64_MAX, nanos))));
}

template <typename T>
std::string Streamed(const T& value) {
  std::ostringstream os;
  os << value;
  return os.str();
}

Duration Parsed(const std::string& text) {
  Duration duration;
  std::string error;
  EXPECT_TRUE(Duration::Parse(text, &duration, &error)) << error;
  return duration;
}

static_assert((Duration::FromMilliseconds(1.5) * 4 / 2 + Duration(1, 0))
                      .ToMillisecond() == 1003,
              "");
static_assert(Time::FromSeconds(2) - Time(0.5) ==
                  Duration::FromChrono(std::chrono::milliseconds(1500)),
              "");

TEST(DurationTest, ConstructorsTruncateAndFactoriesRound) {
  EXPECT_EQ(Duration(1.001).ToNanosecond(), 1000999999);
  EXPECT_EQ(Duration(-1.001).ToNanosecond(), -1000999999);
  EXPECT_EQ(Duration(1, 2500000000).ToNanosecond(), 3500000000);
  EXPECT_EQ(Duration::FromSeconds(1.001).ToNanosecond(), 1001000000);
  EXPECT_EQ(Duration::FromMilliseconds(-1.001).ToNanosecond(), -1001000);
  EXPECT_EQ(Duration::FromMicroseconds(0.25F), Duration(250));
  EXPECT_EQ(Duration::FromNanoseconds(2.5), Duration(3));
  EXPECT_EQ(Duration::FromNanoseconds(-2.5), Duration(-3));
  EXPECT_EQ(Duration::FromNanoseconds(2.49), Duration(2));
  EXPECT_EQ(Duration(1.0) * 0.3, Duration(300000000));
  EXPECT_EQ(Duration(-7) * 0.5, Duration(-3));
  EXPECT_EQ(Duration(-7) / 2.0, Duration(-3));
}

TEST(DurationTest, FloatingPointSaturatesAndNaNIsZero) {
  for (const double huge : {9.3e9, 1e300, kInfinity}) {
    EXPECT_EQ(Duration(huge), Duration::Max());
    EXPECT_EQ(Duration(-huge), Duration::Min());
    EXPECT_EQ(Duration::FromSeconds(huge), Duration::Max());
    EXPECT_EQ(Duration::FromSeconds(-huge), Duration::Min());
    EXPECT_EQ(Duration(1.0) * huge, Duration::Max());
    EXPECT_EQ(Duration(-1.0) / (1 / huge), Duration::Min());
  }
  EXPECT_EQ(Duration::Max() * 1.0, Duration::Max());
  EXPECT_EQ(Duration(kNaN), Duration());
  EXPECT_EQ(Duration::FromSeconds(kNaN), Duration());
  EXPECT_EQ(Duration(5) * kNaN, Duration());
  EXPECT_EQ(Duration(5) / kNaN, Duration());
  EXPECT_EQ(Duration() * kInfinity, Duration());
}

TEST(DurationTest, DivisionByZeroIsDefined) {
  EXPECT_EQ(Duration(1) / 0, Duration::Max());
  EXPECT_EQ(Duration(-1) / 0.0, Duration::Min());
  EXPECT_EQ(Duration() / 0, Duration());
  EXPECT_EQ(Duration(1) / Duration(), INT64_MAX);
  EXPECT_EQ(Duration(7) % Duration(), Duration(7));
  EXPECT_EQ(Duration::Min() / -1, Duration::Max());
}

TEST(DurationTest, AgreesWith128BitArithmetic) {
  std::mt19937_64 random(1);
  for (int i = 0; i < kTrials; ++i) {
    const int64_t a = AnyCount(&random);
    const int64_t b = AnyCount(&random);
    const Int128 wide = a;
    ASSERT_EQ(-Duration(a), NearestDuration(-wide));
    ASSERT_EQ(Duration(a) += Duration(b), NearestDuration(wide + b));
    ASSERT_EQ(Duration(a) -= Duration(b), NearestDuration(wide - b));
    ASSERT_EQ(Duration(a) *= b, NearestDuration(wide * b));
    ASSERT_EQ(Duration::FromMicroseconds(a), NearestDuration(wide * 1000));
    ASSERT_EQ(Duration::FromSeconds(a), NearestDuration(wide * 1000000000));
    ASSERT_EQ(Duration(a) < Duration(b), a < b);
    if (b != 0) {
      ASSERT_EQ(Duration(a) /= b, NearestDuration(wide / b));
      ASSERT_EQ(Duration(Duration(a) / Duration(b)), NearestDuration(wide / b));
      ASSERT_EQ(Duration(a) %= Duration(b), NearestDuration(wide % b));
    }
    // A double holds these exactly.
    const int64_t count = a >> 11;
    const int shift = static_cast<int>(random() % 40);
    ASSERT_EQ(Duration(count) *= std::ldexp(1, shift),
              NearestDuration(count * (Int128{1} << shift)));
    ASSERT_EQ(Duration(count) /= std::ldexp(1, shift),
              NearestDuration(count / (Int128{1} << shift)));
    ASSERT_EQ(Duration::FromMilliseconds(static_cast<double>(count)),
              NearestDuration(Int128{count} * 1000000));
  }
}

TEST(DurationTest, ConvertsToAndFromChronoAndTimespec) {
  using Thirds = std::chrono::duration<int, std::ratio<1, 3>>;
  EXPECT_EQ(Duration::FromChrono(Thirds(2)), Duration(666666667));
  EXPECT_EQ(Duration::FromChrono(Thirds(-2)), Duration(-666666667));
  EXPECT_EQ(Duration::FromChrono(std::chrono::duration<double>(1.001)),
            Duration(1001000000));
  EXPECT_EQ(Duration::FromChrono(std::chrono::hours::max()), Duration::Max());
  EXPECT_EQ(Duration(-5).ToChrono().count(), -5);
  EXPECT_EQ(Duration(-1).ToTimespec().tv_sec, -1);
  EXPECT_EQ(Duration(-1).ToTimespec().tv_nsec, 999999999);
  EXPECT_EQ(Duration::FromTimespec(Duration::Min().ToTimespec()),
            Duration::Min());
  EXPECT_EQ(Duration::FromTimespec({INT64_MAX, 0}), Duration::Max());
}

TEST(DurationTest, Prints) {
  EXPECT_EQ(Duration().ToString(), "0s");
  EXPECT_EQ(Duration(-999).ToString(), "-999ns");
  EXPECT_EQ(Duration(20000).ToString(), "20us");
  EXPECT_EQ(Duration(1500000).ToString(), "1.5ms");
  EXPECT_EQ(Duration(100, 0).ToString(), "100s");
  EXPECT_EQ(Streamed(Duration(1.5)), "1.500000000s");
  EXPECT_EQ(Streamed(Duration(-1)), "-0.000000001s");
  EXPECT_EQ(Streamed(Duration::Min()), "-9223372036.854775808s");
}

TEST(DurationTest, LeavesTheStreamAsItWas) {
  std::ostringstream os;
  os << std::hex << Duration(10.5) << ' ' << 1.0 / 3 << ' ' << 255;
  EXPECT_EQ(os.str(), "10.500000000s 0.333333 ff");
}

TEST(DurationTest, Parses) {
  EXPECT_EQ(Parsed("1.5ms"), Duration(1500000));
  EXPECT_EQ(Parsed(" 20 us\r\n"), Duration(20000));
  EXPECT_EQ(Parsed("+20\u00b5s"), Duration(20000));
  EXPECT_EQ(Parsed("20\u03bcs"), Duration(20000));
  EXPECT_EQ(Parsed("-1h30m .5s"), Duration(-5400.5));
  EXPECT_EQ(Parsed("0.1min"), Duration(6.0));
  EXPECT_EQ(Parsed("0"), Duration());
  EXPECT_EQ(Parsed("1.5ns"), Duration(2));
  EXPECT_EQ(Parsed("1.4999999999999999999999999999999999999999999ns"),
            Duration(1));
}

TEST(DurationTest, ParsingSaysWhatIsWrong) {
  const std::pair<std::string, std::string> kCases[] = {
      {"", "expected a number"},
      {"ms", "expected a number at \"ms\""},
      {"1s-2s", "expected a number at \"-2s\""},
      {"15", "no unit"},
      {"1.2.3s", "no unit"},
      {"1,5ms", "no comma"},
      {"1e-3s", "no exponent"},
      {"3 days", "unknown unit \"days\""},
      {std::string("1s\0", 3), "unknown unit"},
      {"9223372036854775808ns", "292 years"},
      {std::string(1000, '9') + "h", "292 years"},
  };
  for (const auto& bad : kCases) {
    Duration duration(7);
    std::string error;
    EXPECT_FALSE(Duration::Parse(bad.first, &duration));
    EXPECT_FALSE(Duration::Parse(bad.first, &duration, &error));
    EXPECT_NE(error.find(bad.second), std::string::npos) << error;
    EXPECT_EQ(duration, Duration(7));
  }
}

TEST(DurationTest, PrintingThenParsingIsExact) {
  std::mt19937_64 random(2);
  for (int i = 0; i < kTrials; ++i) {
    const Duration duration(AnyCount(&random));
    ASSERT_EQ(Parsed(duration.ToString()), duration);
    ASSERT_EQ(Parsed(Streamed(duration)), duration);
  }
}

TEST(TimeTest, ConstructorsTruncateAndFactoriesRound) {
  EXPECT_EQ(Time(1.001), Time(1000999999));
  EXPECT_EQ(Time::FromSeconds(1.001), Time(1001000000));
  EXPECT_EQ(Time::FromSeconds(1700000000.25), Time(1700000000, 250000000));
  EXPECT_EQ(Time(-1), Time::MAX);
  EXPECT_EQ(Time::FromNanoseconds(-1), Time::MIN);
  EXPECT_EQ(Time::FromMilliseconds(UINT64_MAX), Time::MAX);
  EXPECT_EQ(Time(-1.0), Time::MIN);
  EXPECT_EQ(Time(kNaN), Time::MIN);
  EXPECT_EQ(Time(1e11), Time::MAX);
}

TEST(TimeTest, SaturatesBelowZero) {
  EXPECT_EQ(Time(1) - Duration(2), Time::MIN);
}

TEST(TimeTest, AgreesWith128BitArithmetic) {
  std::mt19937_64 random(3);
  for (int i = 0; i < kTrials; ++i) {
    const uint64_t a = AnyCount(&random);
    const uint64_t b = AnyCount(&random);
    const int64_t span = AnyCount(&random);
    ASSERT_EQ(Time(a) - Time(b), NearestDuration(Int128{a} - b));
    ASSERT_EQ(Time(a) += Duration(span), NearestTime(Int128{a} + span));
    ASSERT_EQ(Time(a) -= Duration(span), NearestTime(Int128{a} - span));
    ASSERT_EQ(Time(a).ToMicrosecond(), a / 1000);
    ASSERT_EQ(Time::FromTimespec(Time(a).ToTimespec()), Time(a));
  }
}

TEST(TimeTest, SharesItsEpochsWithChrono) {
  const Time before = Time::MonoTime();
  const auto steady = std::chrono::steady_clock::now();
  EXPECT_LE(before, Time::FromChrono(steady));
  EXPECT_GE(Time::MonoTime().ToChrono<std::chrono::steady_clock>(), steady);
  EXPECT_NEAR(Time::FromChrono(std::chrono::system_clock::now()).ToSecond(),
              Time::Now().ToSecond(), 60);
  EXPECT_EQ(Time::MAX.ToChrono().time_since_epoch().count(), INT64_MAX);
}

TEST(TimeTest, PrintsLocalTimeAndUtc) {
  setenv("TZ", "CET-1", 1);
  tzset();
  EXPECT_EQ(Streamed(Time(1700000000, 6789)), "2023-11-14 23:13:20.000006789");
  EXPECT_EQ(Time(1700000000, 6789).ToRfc3339(),
            "2023-11-14T22:13:20.000006789Z");
  EXPECT_EQ(Time::MAX.ToString(), "2554-07-22 00:34:33.709551615");
  EXPECT_EQ(Time::MAX.ToRfc3339(), "2554-07-21T23:34:33.709551615Z");
}

TEST(TimeTest, Hashes) {
  EXPECT_EQ((std::unordered_set<Time>{Time(1), Time(2), Time(1)}).size(), 2U);
  EXPECT_EQ(
      (std::unordered_set<Duration>{Duration(1), Duration(-1), Duration(1)})
          .size(),
      2U);
}

TEST(SleepTest, ThePastIsNotWaitedFor) {
  const Time start = Time::MonoTime();
  Duration::Min().Sleep();
  Time::SleepUntil(Time::MIN);
  EXPECT_LT(Time::MonoTime() - start, Duration(10.0));
}

TEST(SleepTest, TheLongestSleepsDoNotEndEvenAfterASignal) {
  const std::function<void()> sleeps[] = {[] { Time::SleepUntil(Time::MAX); },
                                          [] { Duration::Max().Sleep(); }};
  for (const auto& sleep : sleeps) {
    test_support::WatchedThread sleeper(sleep);
    sleeper.Abandon();
    ASSERT_TRUE(sleeper.WaitUntilBlockedIn(SYS_clock_nanosleep));
    EXPECT_TRUE(sleeper.WaitUntilBlockedAgainIn(SYS_clock_nanosleep,
                                                [&] { sleeper.Interrupt(); }));
  }
}

TEST(SleepTest, ASignalDoesNotShortenIt) {
  EXPECT_TRUE(test_support::RunWithInterruptions(SYS_clock_nanosleep, [] {
    const Time start = Time::MonoTime();
    Duration(0.03).Sleep();
    EXPECT_GE(Time::MonoTime() - start, Duration(0.03));
  }));
  EXPECT_TRUE(test_support::RunWithInterruptions(SYS_clock_nanosleep, [] {
    const Time deadline = Time::Now() + Duration(0.03);
    Time::SleepUntil(deadline);
    EXPECT_GE(Time::Now(), deadline);
  }));
}

}  // namespace

}  // namespace cyber
}  // namespace apollo
