#include <sstream>
#include <string>

#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/suggest.h"
#include "cyber/tools/cyber_perf/render/table.h"
#include "cyber/tools/cyber_perf/render/width.h"

namespace apollo::cyber::perf {

namespace {

std::string Printed(const Table& table) {
  std::ostringstream out;
  table.Print(out);
  return out.str();
}

TEST(TableTest, AlignsByColumnsOnScreenAndDropsBlankColumns) {
  Table table({"NAME", "UNUSED", "N>"});
  table.AddRow({"激光雷达", "", "1"});
  table.AddRow({"é", "", "1,000"});
  EXPECT_EQ(Printed(table),
            "  NAME          N\n"
            "  激光雷达      1\n"
            "  é         1,000\n");
}

TEST(TableTest, EscapesWhatATerminalWouldObey) {
  Table table({"NAME"});
  table.AddRow({"\x1b[2J\xff"});
  EXPECT_EQ(Printed(table), "  NAME\n  \\x1b[2J\\xff\n");
}

TEST(ParagraphTest, WrapsBetweenWordsAndKeepsLongOnesWhole) {
  const std::string word(60, 'a');
  const std::string name(150, 'b');
  std::ostringstream out;
  PrintParagraph("- ", word + " x " + word + " " + name + " y", out);
  EXPECT_EQ(out.str(),
            "- " + word + " x\n  " + word + "\n  " + name + "\n  y\n");
}

TEST(ParagraphTest, KeepsANumberWithItsUnit) {
  const std::string word(94, 'a');
  std::ostringstream out;
  PrintParagraph("", word + " 1.25 ms", out);
  EXPECT_EQ(out.str(), word + "\n1.25 ms\n");
}

TEST(WidthTest, NeverClipsInsideACharacter) {
  EXPECT_EQ(ClipToWidth("a激光", 4), "a激");
  EXPECT_EQ(ClipToWidth("a激光", 5), "a激光");
}

TEST(FiguresTest, UseFittingUnits) {
  EXPECT_EQ(FormatRate(9.996), "10.0 Hz");
  EXPECT_EQ(FormatRate(999.7), "1.00 kHz");
  EXPECT_EQ(FormatShare(0), "0%");
  EXPECT_EQ(FormatShare(1e-7), "<0.01%");
  EXPECT_EQ(FormatShare(0.375), "37.5%");
  EXPECT_EQ(FormatOffset(1'234'900'000), "+1.234 s");
}

TEST(FiguresTest, ShellWordsRunNothing) {
  EXPECT_EQ(ShellWord("/a,/b_c"), "/a,/b_c");
  EXPECT_EQ(ShellWord("$(x) it's"), "'$(x) it'\\''s'");
}

TEST(SuggestTest, NamesOnlyWhatIsClose) {
  const std::vector<std::string> commands = {"report", "export", "top"};
  EXPECT_EQ(DidYouMean("reprot", commands), " Did you mean 'report'?");
  EXPECT_EQ(DidYouMean("EXP", {"exp"}), " Did you mean 'exp'?");
  EXPECT_EQ(DidYouMean("exp", commands), " Did you mean 'export'?");
  EXPECT_EQ(DidYouMean("frobnicate", commands), "");
}

}  // namespace

}  // namespace apollo::cyber::perf
