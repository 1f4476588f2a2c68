#include "cyber/tools/cyber_perf/base/text.h"

#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/base/name_patterns.h"

namespace apollo::cyber::perf {

namespace {

TEST(TextTest, FiguresUseFittingUnits) {
  EXPECT_EQ(FormatRate(9.996), "10.0 Hz");
  EXPECT_EQ(FormatRate(999.7), "1.00 kHz");
  EXPECT_EQ(FormatShare(0), "0%");
  EXPECT_EQ(FormatShare(1e-7), "<0.01%");
  EXPECT_EQ(FormatShare(0.375), "37.5%");
  EXPECT_EQ(FormatOffset(1'234'900'000), "+1.234 s");
}

TEST(TextTest, PrintableEscapesAllButPlainUtf8) {
  EXPECT_EQ(Printable("/激光 é </script>"), "/激光 é </script>");
  EXPECT_EQ(Printable("\x1b[2J\x7f\xc2\x9b"), "\\x1b[2J\\x7f\\xc2\\x9b");
  EXPECT_EQ(Printable("caf\xe9 \xc0\xaf \xed\xa0\x80 \xe6\xbf"),
            "caf\\xe9 \\xc0\\xaf \\xed\\xa0\\x80 \\xe6\\xbf");
}

TEST(TextTest, DurationsHaveThreeDigitsAndAFittingUnit) {
  EXPECT_EQ(FormatDuration(999), "999 ns");
  EXPECT_EQ(FormatDuration(12'345), "12.3 us");
  EXPECT_EQ(FormatDuration(999'600), "1.00 ms");
  EXPECT_EQ(FormatDuration(-2'000'000'000), "-2.00 s");
  EXPECT_EQ(FormatCount(-1234567), "-1,234,567");
}

TEST(TextTest, ShellWordsRunNothing) {
  EXPECT_EQ(ShellWord("/a,/b_c"), "/a,/b_c");
  EXPECT_EQ(ShellWord("$(x) it's"), "'$(x) it'\\''s'");
}

TEST(DidYouMeanTest, NamesOnlyWhatIsClose) {
  const std::vector<std::string> commands = {"report", "export", "top"};
  EXPECT_EQ(DidYouMean("reprot", commands), " Did you mean 'report'?");
  EXPECT_EQ(DidYouMean("EXP", {"exp"}), " Did you mean 'exp'?");
  EXPECT_EQ(DidYouMean("exp", commands), " Did you mean 'export'?");
  EXPECT_EQ(DidYouMean("frobnicate", commands), "");
}

}  // namespace

}  // namespace apollo::cyber::perf
