#include "cyber/tools/cyber_perf/convert/convert.h"

#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "cyber/testing/file_contents.h"
#include "cyber/tools/cyber_perf/testing/test_reading.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

namespace fs = std::filesystem;
using test_support::ReadFile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::SizeIs;

constexpr TraceFormat kText = TraceFormat::kText;
constexpr TraceFormat kCompact = TraceFormat::kCompact;

const std::string kTestData = "cyber/tools/cyber_perf/testdata/";

// Returns the bytes of every file under `directory`, by their relative paths.
std::map<std::string, std::string> FilesIn(const std::string& directory) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(directory)) {
    if (!entry.is_directory()) {
      files[entry.path().lexically_relative(directory)] =
          ReadFile(entry.path());
    }
  }
  return files;
}

// A new directory with the result of a conversion.
struct Converted : TestDirectory {
  Converted(const std::string& from, TraceFormat format)
      : result(Convert({from}, format, path()).value()) {
    EXPECT_THAT(result.errors, IsEmpty());
  }

  Conversion result;
};

// Returns the report as text, but for the names and the sizes of its files.
std::string NeutralReportOn(const std::string& directory) {
  AnalysisOptions options;
  options.detailed = true;
  Report report = ReportOn(directory, options);
  for (File& file : *report.mutable_files()) {
    file.clear_bytes();
  }
  return absl::StrReplaceAll(report.DebugString(),
                             {{directory, ""}, {".trace", ".data"}});
}

TEST(Convert, RealTracesComeBackAndGiveTheSameReportFromATenthOfTheBytes) {
  for (const char* name :
       {"apollo5_format_choreography", "sched_restored_classic",
        "v10_burst_lossy", "v10_pipeline_intra", "v10_pipeline_shm"}) {
    SCOPED_TRACE(name);
    const std::string original = kTestData + name;
    const Converted compact(original, kCompact);
    EXPECT_THAT(compact.result.warnings, IsEmpty());
    EXPECT_LE(10 * compact.result.bytes_written, compact.result.bytes_read);
    EXPECT_EQ(NeutralReportOn(compact.path()), NeutralReportOn(original));
    const Converted text(compact.path(), kText);
    EXPECT_THAT(text.result.warnings, IsEmpty());
    EXPECT_TRUE(FilesIn(text.path()) == FilesIn(original));
  }
}

// Makes the text of a trace with all that editors, crashes and old or future
// recorders may leave in one, and a .meta file with steps at any offsets.
std::pair<std::string, std::string> RandomPart(int seed) {
  std::mt19937_64 random(seed);
  const auto one_of = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  const std::string newline = one_of({"\n", "\n", "\r\n"});
  const bool is_apollo5 = random() % 4 == 0;
  const uint64_t odds = 2 + random() % 40;
  const auto rarely = [&] { return random() % odds == 0; };
  int64_t now_ns = 0;
  const auto stamp = [&] { return TestStamp(now_ns += random() % kMs); };

  std::string text = rarely() ? one_of({"\xef\xbb\xbf", "\n", "0"}) : "";
  text += rarely() ? "" : stamp() + newline;
  for (int lines = random() % 150; lines > 0; --lines) {
    const std::string name =
        rarely() ? one_of({"", "\1", "\\x01", "\xff", std::string(1025, 'n')})
                 : one_of({"/a", "/b"});
    std::string line =
        random() % 2 == 0
            ? absl::StrCat("0\t", random() % 7, "\t", name, "\t-1\t",
                           random() % 5, "\t", stamp())
            : absl::StrCat(
                  "1\t", random() % (is_apollo5 ? 5 : 12), "\t", name, "\t",
                  rarely() ? random() : lines / 3, "\t", stamp(),
                  is_apollo5 != rarely()
                      ? ""
                      : one_of({"\t-", "\t-", "\t", "\tr", "\tend of r",
                                "\tend of ", "\tend of -", "\tr "}));
    if (rarely()) {
      line.insert(random() % (line.size() + 1),
                  one_of({"0", "\t", " ", "\r", "\n", "-", "\xef\xbb\xbf",
                          TestTrace().Compact(), "\n" + stamp() + "\n"}));
    }
    if (random() % 3000 == 0) {
      line = std::string(600'000, '\0') + line;
    }
    text += line + (rarely() ? one_of({"", "\n", "\r\n", "\n \n"}) : newline);
  }
  text += rarely() ? "" : stamp() + newline;
  text.resize(text.size() - (rarely() ? random() % (text.size() / 8 + 1) : 0));

  std::string meta = "run_id: 'offset: 5' # offset: 6\r\n";
  for (int steps = random() % 4; steps > 0; --steps) {
    const uint64_t offset = random() % (text.size() * 9 / 8 + 1);
    absl::StrAppend(
        &meta, "clock_steps { before_ns: ", TestStamp(0),
        " step_ns: ", 1 + random() % 1000, " offset : ",
        rarely() ? absl::StrCat("0x", absl::Hex(offset)) : absl::StrCat(offset),
        " }\n");
  }
  return {text, rarely() ? one_of({"", meta + "{"}) : meta};
}

TEST(Convert, AnyTextComesBackByteForByteAndReadsTheSameInBetween) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const auto [text, meta] = RandomPart(seed);
    const TestDirectory original;
    original.Add("a", text, meta);
    const Converted compact(original.path(), kCompact);
    ASSERT_TRUE(FilesIn(Converted(compact.path(), kText).path()) ==
                FilesIn(original.path()));

    const Reading before({original.path()});
    const Reading after({compact.path()});
    ASSERT_EQ(after.error.empty(), before.error.empty()) << before.error;
    if (before.error.empty()) {
      const auto facts = [](const Reading& reading) {
        const FileTally& tally = reading.tally;
        const TraceFile& file = reading.file();
        return std::tuple(tally.events, tally.unknown_events, tally.bad_lines,
                          tally.first_bad_line, tally.step_back_line,
                          tally.damage.size(), tally.truncated, tally.closed,
                          tally.damaged_places, file.opening_ns,
                          file.first_event_ns, file.last_ns, file.closing_ns);
      };
      ASSERT_EQ(after.events, before.events);
      ASSERT_EQ(facts(after), facts(before));
    }
  }
}

// The samples were written by the first release with the compact format. Do not
// write them again: they show that the files of that release still open.
TEST(Convert, AStoredTraceOfVersion1ReadsAsItAlwaysHas) {
  const std::string stored = kTestData + "compact_version_1/";
  const std::string trace = stored + "cyber_perf_sample.trace";
  EXPECT_EQ(absl::StrJoin(Reading({trace}).events, "\n") + "\n",
            ReadFile(stored + "expected_events.txt"));
  EXPECT_EQ(
      ReadFile(Converted(trace, kText).path() + "/cyber_perf_sample.data"),
      ReadFile(stored + "expected_text.txt"));
  EXPECT_EQ(FilesIn(Converted(stored + "converted", kText).path()),
            FilesIn(stored + "original"));
}

// The same goes for this sample, from the first release that measured runs.
TEST(Convert, AStoredTraceWithUsagesReadsAsItAlwaysHas) {
  const std::string stored = kTestData + "compact_usages/";
  const std::string trace = stored + "cyber_perf_sample.trace";
  EXPECT_EQ(absl::StrJoin(Reading({trace}).events, "\n") + "\n",
            ReadFile(stored + "expected_events.txt"));
  const Converted text(trace, kText);
  EXPECT_EQ(Reading({text.path()}).tally.events, 8);
  EXPECT_THAT(
      text.result.warnings,
      testing::Contains(HasSubstr("times of 4 events and 1 stop are left")));
}

TestTrace TraceWithCauses() {
  TestTrace trace;
  trace.SetFormat(kCompact).Receive({"/a", 7, 1}, 1);
  trace.Send({"/b", 8, 1}, kSecond, {{{"/a", 7, 1}}});
  return trace.Send("/c", 1, 2 * kSecond).Close(3 * kSecond);
}

TEST(Convert, ARecordedTraceBecomesTheTextOfItsEventsWithItsStepsInPlace) {
  const TestTrace trace = TraceWithCauses();
  const std::vector<std::string> frames = trace.Frames();
  const auto meta_with = [](size_t offset) {
    return absl::StrCat("clock_steps { step_ns: 5 offset: ", offset, " }\n");
  };
  const TestDirectory recorded;
  recorded.Add("a", trace, meta_with(frames[0].size() + frames[1].size()));
  const Converted text(recorded.path(), kText);
  EXPECT_THAT(FilesIn(text.path()),
              ElementsAre(std::pair("cyber_perf_a.data", trace.Text()),
                          std::pair("cyber_perf_a.meta",
                                    meta_with(trace.Text().find("1\t0\t/b")))));
  EXPECT_THAT(text.result.warnings,
              ElementsAre(HasSubstr("those of 2 events and 1 send are left")));
}

TEST(Convert, ADamagedBlockIsABlindSpanInEitherFormat) {
  for (const int damaged : {2, 3}) {
    std::vector<std::string> frames = TraceWithCauses().Frames();
    frames[damaged].pop_back();
    const TestDirectory recorded;
    recorded.Add("a", kCompact, absl::StrJoin(frames, ""));
    const Converted text(recorded.path(), kText);
    EXPECT_THAT(text.result.warnings[0], HasSubstr("damaged in 1 place"));
    EXPECT_THAT(Warnings(ReportOn(recorded)),
                HasSubstr("skipped damaged or missing blocks in 1 place"));
    for (const Report& report : {ReportOn(recorded), ReportOn(text)}) {
      ASSERT_THAT(report.blind_spans(), SizeIs(1));
      const BlindSpan& blind = report.blind_spans(0);
      EXPECT_EQ(blind.cause(), BlindSpan::DAMAGED);
      EXPECT_LE(blind.begin_ns(), kTestEpochNs + (damaged - 1) * kSecond);
      EXPECT_GE(blind.end_ns(), kTestEpochNs + (damaged - 1) * kSecond);
    }
  }
}

TEST(Convert, KeepsSubfoldersAndWhatTellsOfMissingTraces) {
  const TestDirectory in;
  fs::create_directory(in.path() + "/sub");
  in.Write("sub/cyber_perf_a.data", TestTrace().Text());
  in.Add("b", TraceWithCauses());
  in.Add("empty", "");
  in.Write("cyber_perf_gone.meta", "part: 1");
  in.Write("cyber_perf_packed.data.xz", "");
  in.Write("notes.txt", "");
  const std::string out = in.path() + "/new/out";
  const Conversion result = Convert({in.path()}, kCompact, out).value();
  EXPECT_THAT(
      FilesIn(out),
      ElementsAre(std::pair("cyber_perf_b.trace", TraceWithCauses().Compact()),
                  Key("cyber_perf_empty.trace"), Key("cyber_perf_gone.meta"),
                  Key("sub/cyber_perf_a.trace")));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("empty.data: empty")));
  EXPECT_THAT(result.errors, ElementsAre(HasSubstr("unpack it first")));

  const auto once = FilesIn(in.path());
  EXPECT_EQ(Convert({in.path()}, kCompact, out).value().traces, 0);
  EXPECT_EQ(FilesIn(in.path()), once);
}

TEST(Convert, NeverChangesAFile) {
  const TestDirectory in;
  const std::string text = TestTrace().Send("/a", 1, 1).Text();
  in.Add("plain", text, "part: 0");
  in.Add("stepped", text, "clock_steps { offset: 20 }");
  auto files = FilesIn(in.path());

  // The .meta file of the second cannot serve both formats.
  const Conversion beside = Convert({in.path()}, kCompact, in.path()).value();
  EXPECT_THAT(beside.errors, ElementsAre(HasSubstr("stepped.meta exists")));
  ASSERT_TRUE(fs::remove(in.path() + "/cyber_perf_plain.trace"));
  EXPECT_EQ(FilesIn(in.path()), files);

  const TestDirectory out;
  out.Write("cyber_perf_plain.trace", "mine");
  out.Write("cyber_perf_stepped.meta", "mine");
  files = FilesIn(out.path());
  EXPECT_THAT(Convert({in.path()}, kCompact, out.path()).value().errors,
              SizeIs(2));
  EXPECT_EQ(FilesIn(out.path()), files);
}

TEST(Convert, RefusesWhatItCannotDo) {
  const TestDirectory in, other, out;
  const std::string trace = in.Add("a", TestTrace());
  const auto error = [&](const std::vector<std::string>& paths,
                         const std::string& directory) {
    const absl::StatusOr<Conversion> result = Convert(paths, kText, directory);
    return result.ok() ? absl::StrJoin(result->errors, "\n")
                       : std::string{result.status().message()};
  };
  EXPECT_THAT(error({other.path()}, out.path()), HasSubstr("found no cyber"));
  EXPECT_THAT(error({trace, "absent"}, out.path()), HasSubstr("No such file"));
  EXPECT_THAT(error({trace}, trace), HasSubstr("is not a directory"));
  EXPECT_THAT(error({trace}, trace + "/x"), HasSubstr("cannot write"));
  EXPECT_THAT(error({trace, other.Add("a", TestTrace())}, out.path()),
              HasSubstr("would both become"));
  EXPECT_THAT(error({in.Write("notes", "text\n")}, out.path()),
              HasSubstr("not a trace"));
  const std::string version_2(
      "\xf5\xc7\x1a\x00\x00\x00\x00\x0a\x04\x72\x02\x08\x02", 13);
  EXPECT_THAT(
      error({in.Add("b", kCompact, WithRightChecksums(version_2))}, out.path()),
      HasSubstr("needs a newer cyber_perf"));
  EXPECT_THAT(FilesIn(out.path()), IsEmpty());
  EXPECT_EQ(
      error({trace, trace, in.path() + "/./cyber_perf_a.data"}, out.path()),
      "");
}

}  // namespace
}  // namespace apollo::cyber::perf
