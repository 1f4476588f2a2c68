#include <sstream>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/render/table.h"
#include "cyber/tools/cyber_perf/render/text_width.h"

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

TEST(TableTest, ElidesTheLastCellOfARowThatIsTooWide) {
  Table table({"N>", "LONG NAME"});
  table.AddRow({"1", "/sensor/imu"});
  table.AddRow({"2", " "});
  EXPECT_EQ(table.Lines(12), (std::vector<std::string>{"  N  LONG NAME",
                                                       "  1  .../imu", "  2"}));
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

TEST(WidthTest, CountsColumnsOfEachKindOfCharacter) {
  EXPECT_EQ(DisplayWidth("aé€"), 3U);
  EXPECT_EQ(DisplayWidth("激か한Ａ🚗"), 10U);
  EXPECT_EQ(DisplayWidth("e\u0300\u036f\u200d"), 1U);
  // These lie just outside a range, and beyond the last.
  EXPECT_EQ(DisplayWidth("\u02ff\u0370\uff61\U0010fffd"), 4U);
}

TEST(WidthTest, GivesEachByteThatIsNotUtf8AColumn) {
  EXPECT_EQ(DisplayWidth("\xff\x80z"), 3U);
  EXPECT_EQ(DisplayWidth("激\xe5\x85"), 4U);
}

TEST(WidthTest, NeverClipsInsideACharacter) {
  EXPECT_EQ(ClipToWidth("a激光", 4), "a激");
  EXPECT_EQ(ClipToWidth("a激光", 5), "a激光");
}

}  // namespace

}  // namespace apollo::cyber::perf
