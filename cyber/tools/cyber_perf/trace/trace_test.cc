// Reading: from files as people really have them, to merged events.

#include <sys/stat.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/testing/test_reading.h"
#include "cyber/tools/cyber_perf/testing/test_trace.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

Reading Read(absl::string_view text, absl::string_view meta = "") {
  return Reading({TestDirectory().Add("a", text, meta)});
}

const std::string kClean =
    "1800000000000000001\n"
    "1\t0\t/a\t7\t1800000000000000003\t-\n"
    "0\t1\tplan: Lane Follow\t-1\t0\t1800000000000000005\n"
    "1\t10\t/a\t18446744073709551615\t1800000000000000007\tan adder\n"
    "1800000000000000009\n";

TEST(Lines, EveryFieldIsReadExactly) {
  const Reading reading = Read(kClean);
  EXPECT_THAT(reading.events,
              ElementsAre("0 /a 7 1800000000000000003",
                          "1 plan: Lane Follow -1/0 1800000000000000005",
                          "10 /a 18446744073709551615 1800000000000000007"));
  EXPECT_EQ(reading.tally.events, 3);
  EXPECT_TRUE(reading.tally.closed);
}

TEST(Lines, NumbersAndNamesOfEveryLengthAreRead) {
  std::mt19937_64 random(1);
  std::string text = "0\n";
  std::vector<std::string> expected;
  for (int line = 0; line < 3000; ++line) {
    const std::string name(random() % 140, static_cast<char>('0' + line % 11));
    const std::string seq = std::to_string(random() >> random() % 64);
    const std::string stamp =
        std::to_string((int64_t{1} << line * 61 / 3000) + line);
    text += absl::StrCat("1\t6\t", name, "\t", seq, "\t", stamp, "\t-\n");
    expected.push_back(absl::StrCat("6 ", name, " ", seq, " ", stamp));
  }
  EXPECT_EQ(Read(text).events, expected);
}

TEST(Lines, OnlyTheFieldCountTellsApollo5StagesFromTodays) {
  EXPECT_THAT(
      Read("1\n1\t1\t/a\t1\t2\n1\t2\t/a\t1\t3\n1\t3\t/a\t1\t4\n"
           "1\t1\t/a\t1\t5\t-\n1\t2\t/a\t1\t6\t\n")
          .events,
      ElementsAre("0 /a 1 2", "6 /a 1 3", "7 /a 1 4", "1 /a 1 5", "2 /a 1 6"));
}

TEST(Lines, AFileAsEditorsSaveItReadsTheSame) {
  for (const std::string& text :
       {absl::StrReplaceAll(kClean, {{"\n", "\r\n"}}), "\xef\xbb\xbf" + kClean,
        "\n" + absl::StrReplaceAll(kClean, {{"\n", "\n\n \t\r\n"}}),
        absl::StrReplaceAll(kClean, {{"\n", "  \n"}}),
        absl::StrReplaceAll(kClean, {{"\n", "\t\n"}})}) {
    const Reading reading = Read(text);
    EXPECT_EQ(reading.events, Read(kClean).events) << text;
    EXPECT_EQ(reading.tally.events, 3) << text;
    EXPECT_TRUE(reading.tally.closed) << text;
    EXPECT_FALSE(reading.tally.truncated) << text;
  }
}

TEST(Lines, AFileCutAtAnyByteGivesItsWholeLinesAndNoMore) {
  const std::vector<std::string> all = Read(kClean).events;
  for (size_t size = 1; size < kClean.size(); ++size) {
    const std::string text = kClean.substr(0, size);
    const Reading reading = Read(text);
    const auto whole =
        std::max<int64_t>(std::count(text.begin(), text.end(), '\n') - 1, 0);
    ASSERT_EQ(reading.error, "") << size;
    EXPECT_EQ(reading.events, std::vector(all.begin(), all.begin() + whole));
    EXPECT_EQ(reading.tally.events, whole) << size;
    EXPECT_EQ(reading.tally.truncated, text.back() != '\n') << size;
    EXPECT_FALSE(reading.tally.closed) << size;
  }
}

TEST(Lines, ABadLineIsCountedAndItsNeighboursAreRead) {
  for (const std::string bad : {
           "garbage",
           "1800000",  // A closing stamp, were it the last.
           "1\t0\t/a\t7",
           "1\t0\t/a\t\t5\t-",
           "1\t0\t/a\t7\t\t-",
           "1\t0\t/a\t-7\t5\t-",
           "1\t0\t/a\t7x\t5\t-",
           "1\t0\t/a\t7\t1.8e18\t-",
           "1\t0\t/a\t7\t18000000000000000:3\t-",
           "1\t0\t/a\t18446744073709551616\t5\t-",
           "1\t0\t/a\t7\t9999999999999999999\t-",
           "1\t0\t/a\t7\t181\t0\t/a\t8\t5\t-",  // Cut, and written on.
           "0\t1\ttask\t-1\t0\t180\t2\ttask\t-1\t4\t5",
           "0\t1\ttask\t99999999999\t0\t5",
           "0\t1\ttask\t-\t0\t5",
       }) {
    const Reading reading =
        Read("1\n1\t0\t/a\t1\t2\t-\n\n" + bad + "\n1\t0\t/a\t2\t9\t-\nx\n");
    EXPECT_THAT(reading.events, ElementsAre("0 /a 1 2", "0 /a 2 9")) << bad;
    EXPECT_EQ(reading.tally.bad_lines, 2) << bad;
    EXPECT_EQ(reading.tally.first_bad_line, 4) << bad;
  }
}

TEST(Lines, UnknownKindsAndIdsAreCountedApart) {
  const Reading reading = Read(
      "1\n1\t11\t/a\t1\t2\t-\n1\t256\t/a\t1\t2\t-\n0\t9\tt\t0\t0\t3\n"
      "0\t0\tt\t0\t0\t3\n3\t1\tt\t0\t4\n1\t4\t/a\t1\t5\n");
  EXPECT_THAT(reading.events, IsEmpty());
  EXPECT_EQ(reading.tally.unknown_events, 6);
  EXPECT_EQ(reading.tally.bad_lines, 0);
}

TEST(Lines, TheZerosThatAPowerCutLeavesAreOneBadLine) {
  const Reading reading =
      Read("1\n1\t0\t/a\t1\t2\t-\n" + std::string(3 * kMaxLineBytes, '\0') +
           "0\t/a\t2\t3\t-\n1\t0\t/a\t3\t4\t-\n");
  EXPECT_THAT(reading.events, ElementsAre("0 /a 1 2", "0 /a 3 4"));
  EXPECT_EQ(reading.tally.bad_lines, 1);
}

TEST(Order, LinesOfManyFilesComeInTheOrderOfTheirStamps) {
  std::mt19937_64 random(2);
  const TestDirectory directory;
  std::vector<int64_t> expected;
  for (int file = 0; file < 5; ++file) {
    std::string text = "1000000\n";
    for (int line = 0; line < 4000 * (file + 1); ++line) {
      // A few lines are up to 200 places late.
      const auto late = random() % 50 == 0 ? random() % 200000 : random() % 9;
      expected.push_back(1000000 + line * 1000 - static_cast<int64_t>(late));
      text += absl::StrCat("1\t0\t/a\t1\t", std::to_string(expected.back()),
                           "\t-\n");
    }
    directory.Add(std::to_string(file), text);
  }
  std::sort(expected.begin(), expected.end());
  EXPECT_EQ(Reading({directory.path()}).stamps, expected);
}

TEST(Order, ALineTooLateToBeSortedIsKeptAndCounted) {
  std::string text = "1\n";
  for (int line = 0; line < 60000; ++line) {
    text += absl::StrCat("1\t0\t/a\t1\t", std::to_string(10 + line), "\t-\n");
  }
  const Reading reading = Read(text + "1\t0\t/a\t1\t5\t-\n");
  EXPECT_EQ(reading.events.size(), 60001);
  EXPECT_EQ(reading.tally.late_events, 1);
  EXPECT_EQ(reading.tally.step_back_line, 60002);
}

TEST(Files, WhatIsNoTraceIsNamedWithWhatToDo) {
  const std::pair<std::string, std::string> kCases[] = {
      {"", "empty"},
      {"\r\n\n", "empty"},
      {"\x1f\x8b\x08 and so on", "copy it again"},
      {"BZh and so on", "bunzip2"},
      {"\xff\xfe\x31", "iconv"},
      {"name,value\na,1\n", "not a trace"},
      {std::string(2 * kMaxLineBytes, 'x'), "not a trace"},
  };
  for (const auto& [text, advice] : kCases) {
    EXPECT_THAT(Read(text).error,
                AllOf(HasSubstr("cyber_perf_a.data: "), HasSubstr(advice)));
  }
}

TEST(Files, APathThatHoldsNoTraceIsAnError) {
  const TestDirectory directory;
  const std::string& path = directory.path();
  EXPECT_THAT(Reading({path}).error,
              HasSubstr("no cyber_perf_*.data or .trace file"));
  EXPECT_THAT(Reading({path + "/x"}).error, HasSubstr("/x: No such file"));
  directory.Write("cyber_perf_a.data.xz", "");
  EXPECT_THAT(Reading({path}).error, HasSubstr("unpack it first"));
  ASSERT_EQ(mkfifo((path + "/cyber_perf_pipe.data").c_str(), 0600), 0);
  EXPECT_THAT(Reading({path}).error, HasSubstr("not a regular file"));
}

TEST(Files, OfADirectoryOnlyTracesAreReadAndABadOneIsAWarning) {
  const TestDirectory directory;
  directory.Add("2026-12-25 23:22:35.5", kClean);
  directory.Add("empty", "");
  directory.Write("notes.data", kClean);
  const Reading reading({directory.path()});
  EXPECT_EQ(reading.events.size(), 3);
  EXPECT_THAT(reading.catalog.skipped(),
              ElementsAre(Field(&SkippedFile::text,
                                HasSubstr("cyber_perf_empty.data: empty"))));
}

TEST(Files, OneThatIsGivenTwiceOrCopiedCountsOnce) {
  const TestDirectory directory;
  const TestDirectory backup;
  const std::string path = directory.Add("a", kClean, "pid: 1");
  backup.Add("a", kClean);
  const Reading reading({path, directory.path(), backup.path(),
                         directory.path() + "/cyber_perf_a.meta"});
  EXPECT_EQ(reading.events.size(), 3);
  EXPECT_THAT(reading.catalog.skipped(),
              ElementsAre(Field(&SkippedFile::text, HasSubstr("a copy of"))));
}

TEST(Limits, ALineOrANameIsRefusedOnlyPastItsLimit) {
  const auto with = [](size_t name_bytes, size_t line_bytes) {
    std::string line = "1\t0\t" + std::string(name_bytes, 'n') + "\t1\t2\t";
    line.resize(line_bytes - 1, 'a');
    return Read("1\n" + line + "\n").error;
  };
  EXPECT_EQ(with(kMaxNameBytes, kMaxLineBytes), "");
  EXPECT_THAT(with(1, kMaxLineBytes + 1),
              HasSubstr(":2: the line is longer than the limit of 262,144"));
  EXPECT_THAT(with(kMaxNameBytes + 1, 5000),
              HasSubstr(":2: a name is longer than the limit of 4,096"));
}

TEST(Limits, NamesPastTheLimitCostOnlyTheirOwnEvents) {
  std::string text = "1\n";
  for (int name = 0; name < kMaxNamesPerProcess + 5; ++name) {
    text += absl::StrCat("1\t0\t/", name, "\t1\t2\t-\n");
  }
  text += "1\t0\t/0\t2\t3\t-\n0\t1\ttask\t-1\t0\t4\n";
  const Reading reading = Read(text);
  EXPECT_EQ(reading.error, "");
  EXPECT_EQ(reading.events.size(), kMaxNamesPerProcess + 2);
  EXPECT_EQ(reading.tally.excess_channel_events, 5);
}

TEST(Merging, ProcessesThatAreDecodedAtOnceGiveEachEventInItsPlace) {
  constexpr int kProcesses = 5;
  constexpr int kEvents = 100'000;
  std::mt19937_64 random(1);
  std::vector<std::string> texts(kProcesses, "1\n");
  std::vector<std::string> expected;
  for (int i = 0; i < kEvents; ++i) {
    // New names keep coming, and several processes have each.
    const std::string name = absl::StrCat("/channel_", random() % (1 + i / 99));
    absl::StrAppend(&texts[random() % kProcesses], "1\t6\t", name, "\t", i,
                    "\t", 2 + i, "\t-\n");
    expected.push_back(absl::StrCat("6 ", name, " ", i, " ", 2 + i));
  }
  const TestDirectory directory;
  for (int process = 0; process < kProcesses; ++process) {
    directory.Add(absl::StrCat(process), texts[process]);
  }
  EXPECT_TRUE(Reading({directory.path()}).events == expected);
}

TEST(MetaFile, IsReadAsEditorsSaveItAndWithFieldsFromTheFuture) {
  const Reading reading =
      Read(kClean,
           "\xef\xbb\xbf# A note.\r\nprocess_name: \"a\\033\"\r\ndropped: 5\r\n"
           "\r\nnew_field { x: 1 }\r\n");
  ASSERT_TRUE(reading.file().meta);
  EXPECT_EQ(reading.file().meta->process_name, "a\\x1b");
  EXPECT_EQ(reading.file().meta->dropped, 5);
}

TEST(MetaFile, AnUnusableOneLeavesTheTraceReadable) {
  const std::pair<std::string, std::string> kCases[] = {
      {"pid: 1\ndropped: many\n", "line 2"},
      {"\n", "empty"},
      {"pid: 1 x: '}' y " + std::string(17, '{'), "limit of 16 levels"},
      {"format_version: 2", "needs a newer cyber_perf"},
      {std::string(kMaxMetaBytes + 1, ' '), "larger than the limit"},
  };
  for (const auto& [meta, cause] : kCases) {
    const Reading reading = Read(kClean, meta);
    EXPECT_EQ(reading.events.size(), 3);
    EXPECT_FALSE(reading.file().meta);
    EXPECT_THAT(reading.file().meta_status.ToString(), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace apollo::cyber::perf
