#include "cyber/tools/cyber_perf/render/text_report.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using Lines = std::vector<std::string>;

std::string ShortText(const Report& report) {
  std::ostringstream out;
  PrintShortReport(report, {"--chain=/a,/b traces", "traces"}, out);
  return out.str();
}

std::string FullText(const Report& report) {
  std::ostringstream out;
  PrintFullReport(report, {}, out);
  return out.str();
}

// Returns the lines below a title, up to the next blank one.
Lines Below(const std::string& title, const std::string& text) {
  const size_t begin = text.find("\n\n" + title);
  if (begin == std::string::npos) {
    return {};
  }
  const Lines lines =
      absl::StrSplit(text.substr(begin, text.find("\n\n", begin + 1) - begin),
                     '\n', absl::SkipEmpty());
  return {lines.begin() + 1, lines.end()};
}

int64_t CountStarting(const std::string& start, const Lines& lines) {
  return absl::c_count_if(lines, [&](const std::string& line) {
    return absl::StartsWith(line, start);
  });
}

// Returns the number that `words` follow, or 0. The lines may be wrapped.
int64_t NumberBefore(const std::string& words, const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    absl::StrAppend(&text, " ", absl::StripAsciiWhitespace(line));
  }
  std::smatch match;
  return std::regex_search(text, match, std::regex(" ([0-9][0-9,]*) " + words))
             ? std::stoll(absl::StrReplaceAll(match.str(1), {{",", ""}}))
             : 0;
}

// Returns the rows of a table that the text shows or says it leaves out.
int64_t AccountedFor(const std::string& title, const std::string& row_start,
                     const std::string& noun, const std::string& text) {
  const Lines table = Below(title, text);
  if (table.empty()) {
    const Lines ending = Below("To see the rest", text);
    return NumberBefore(noun + "s?[,.]", ending);
  }
  return CountStarting(row_start, table) +
         (absl::StartsWith(table.back(), "  ... ")
              ? NumberBefore("more " + noun, {table.back()})
              : 0);
}

Distribution Times(int64_t max_ns) {
  Distribution times;
  times.set_count(100);
  times.set_max_ns(max_ns);
  return times;
}

// Makes reports in which any list may be empty, short or very long, whatever
// the others are.
class RandomReports {
 public:
  explicit RandomReports(uint64_t seed)
      : engine_(seed), limit_(Below(3) == 0 ? 4 : 160) {}

  Report Make() {
    report_.mutable_completeness()->set_text(Sentence());
    report_.set_selection(Sentence());
    AddProcesses(1 + Count());
    AddChannels(Count());
    AddTasks(Count());
    AddChains(Count() / 4, /*is_requested=*/Below(2) == 0);
    AddSentences();
    for (int i = Count(); i > 0; --i) {
      report_.add_recordings();
      report_.add_marks()->set_reason(Sentence());
      report_.add_clock_steps()->set_path(AnyPath());
    }
    for (int i = Count(); i > 0; --i) {
      report_.add_services()->set_name(Name("/service", i));
      report_.add_edges()->set_from(Name("/from", i));
      report_.add_processors()->set_path(AnyPath());
      report_.add_suggested_chains()->set_name(Name("/way", i));
    }
    return report_;
  }

 private:
  int Below(int limit) { return static_cast<int>(engine_() % limit); }
  int Count() { return Below(Below(2) == 0 ? 4 : limit_); }
  int Seldom() { return Below(8) == 0 ? 1 + Below(50) : 0; }
  std::string AnyPath() {
    return report_.processes(Below(report_.processes_size())).path();
  }

  std::string Name(const char* start, int number) {
    return absl::StrCat(start, number,
                        std::string(Below(20) == 0 ? 300 : 0, 'x'));
  }

  std::string Sentence() {
    std::string text = "Text";
    for (int words = Below(Below(10) == 0 ? 3 * limit_ : 30); words > 0;
         --words) {
      text += " sentence";
    }
    return text;
  }

  void AddProcesses(int count) {
    for (int i = 0; i < count; ++i) {
      Process* process = report_.add_processes();
      process->set_path(absl::StrCat("path", i));
      process->set_label(Name("module", i));
      process->set_stops(1);
      for (int parts = 1 + Below(3); parts > 0; --parts) {
        File* file = report_.add_files();
        file->set_process(process->path());
        file->set_dropped(Seldom());
      }
    }
  }

  void AddChannels(int count) {
    for (int i = 0; i < count; ++i) {
      Channel* channel = report_.add_channels();
      channel->set_name(Name("/channel", i));
      *channel->mutable_period() = Times(Below(1000));
      for (int readers = Below(Below(30) == 0 ? limit_ : 3); readers > 0;
           --readers) {
        Reader* reader = channel->add_readers();
        reader->set_path(AnyPath());
        reader->set_lost(Seldom());
        *reader->mutable_latency() = Times(Below(1000));
        channel->add_consumers()->add_paths(reader->path());
        *channel->add_stages()->mutable_latency() = Times(Below(1000));
      }
    }
  }

  void AddTasks(int count) {
    for (int i = 0; i < count; ++i) {
      Task* task = report_.add_tasks();
      task->set_name(Name(Below(4) == 0 ? "/internal/task" : "/task", i));
      task->add_paths(AnyPath());
      task->set_runs(Below(3));
      task->set_activations(Below(2));
      *task->mutable_cpu_time() = Times(Below(1000));
    }
  }

  void AddChains(int count, bool is_requested) {
    for (int i = 0; i < count; ++i) {
      Chain* chain = report_.add_chains();
      chain->set_requested(is_requested ? "/a,/b" : "");
      for (int hops = 2 + Count() / 4; hops > 0; --hops) {
        chain->add_channels(Name("/hop", hops));
        *chain->add_hops()->mutable_work() = Times(Below(1000));
      }
    }
  }

  void AddSentences() {
    for (int i = Below(6); i > 0; --i) {
      Finding* finding = report_.add_findings();
      finding->set_text(Sentence());
      finding->set_command("cyber_perf explain traces");
    }
    for (int i = Count() / 4; i > 0; --i) {
      WarningGroup* group = report_.add_warning_groups();
      group->set_topic(absl::StrCat("the topic t", i, "t"));
      for (int texts = 1 + Below(Below(3) == 0 ? 15 : 2); texts > 0; --texts) {
        group->add_texts(absl::StrCat(group->topic(), " ", Sentence()));
        if (group->listed() < 10) {
          group->set_listed(group->listed() + 1);
          report_.add_warnings(*group->texts().rbegin());
        }
      }
    }
    for (int i = Count() / 8; i > 0; --i) {
      report_.add_notes(Sentence());
    }
  }

  std::mt19937_64 engine_;
  const int limit_;
  Report report_;
};

void ExpectAllAccountedFor(const Report& report, const std::string& text) {
  EXPECT_EQ(AccountedFor("Channels", "  /", "channel", text),
            report.channels_size());
  EXPECT_EQ(AccountedFor("Rates", "  /", "rate", text), report.channels_size());
  EXPECT_EQ(AccountedFor("Tasks", "  /", "task", text), report.tasks_size());
  EXPECT_EQ(AccountedFor("Files", "  module", "file", text),
            report.files_size());
  EXPECT_EQ(AccountedFor("Marks", "  +", "mark", text), report.marks_size());
  if (report.processes_size() > 1) {
    EXPECT_EQ(AccountedFor("Modules", "  module", "module", text),
              report.processes_size());
  }
  const Lines warnings = Below("Warnings", text);
  const Lines rest(absl::c_find_if(warnings,
                                   [](const std::string& line) {
                                     return absl::StartsWith(line, "  ... ");
                                   }),
                   warnings.end());
  for (const WarningGroup& group : report.warning_groups()) {
    EXPECT_EQ(CountStarting("  - " + group.topic(), warnings) +
                  NumberBefore("(more )?on " + group.topic(), rest),
              group.texts_size());
  }
  const Lines findings = Below("Findings", text);
  EXPECT_EQ(
      CountStarting("     $ ", findings) + NumberBefore("more$", findings),
      report.findings_size());
}

TEST(ShortReport, FitsAndCountsWhatItLeavesOutOfAnyReport) {
  int cut = 0;
  constexpr int kSeeds = 40;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const Report report = RandomReports(seed).Make();
    const std::string text = ShortText(report);
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", text));
    ASSERT_LE(absl::c_count(text, '\n'), 150);
    ExpectAllAccountedFor(report, text);
    if (absl::StrContains(text, "\nTo see the rest\n")) {
      ++cut;
      EXPECT_GT(absl::c_count(text, '\n'), 130);
      EXPECT_THAT(
          text,
          HasSubstr("$ cyber_perf report --verbose --chain=/a,/b traces\n"));
    }
  }
  EXPECT_GT(cut, kSeeds / 2);
  EXPECT_LT(cut, kSeeds);
}

TEST(FullReport, LeavesNothingOut) {
  for (int seed = 1; seed <= 5; ++seed) {
    const Report report = RandomReports(seed).Make();
    const std::string text = FullText(report);
    EXPECT_THAT(text, Not(HasSubstr("... and")));
    ExpectAllAccountedFor(report, text);
  }
}

// Channel i takes i nanoseconds.
Report WithChannels(int count) {
  Report report;
  report.add_processes()->set_path("p");
  for (int i = 0; i < count; ++i) {
    Channel* channel = report.add_channels();
    channel->set_name(absl::StrCat("/c", i));
    Reader* reader = channel->add_readers();
    reader->set_path("p");
    reader->set_received(100);
    *reader->mutable_latency() = Times(i);
  }
  return report;
}

TEST(ShortReport, CutsNothingUntilTheLinesRunOut) {
  // Two lines open the report, and three the table.
  EXPECT_EQ(
      CountStarting("  /c", Below("Channels", ShortText(WithChannels(145)))),
      145);
  const std::string text = ShortText(WithChannels(146));
  EXPECT_EQ(absl::c_count(text, '\n'), 150);
  EXPECT_THAT(text, HasSubstr("\n  ... and 6 more channels\n"));
}

TEST(ShortReport, PutsStallsAndLossBeforeSlownessAmongTenThousand) {
  Report report = WithChannels(10'000);
  report.mutable_channels(5)->mutable_readers(0)->set_maybe_lost(90);
  report.mutable_channels(6)->mutable_readers(0)->set_lost(1);
  report.mutable_channels(7)->mutable_readers(0)->set_lost(2);
  report.mutable_channels(8)->mutable_silence()->set_length_ns(1);
  report.mutable_channels(8)->mutable_silence()->set_path("p");
  const std::string text = ShortText(report);
  Lines rows = Below("Channels", text);
  rows.resize(7);
  EXPECT_THAT(rows, ElementsAre(StartsWith("  CHANNEL "),
                                ContainsRegex("^  /c8 .* stalled$"),
                                StartsWith("  /c7 "), StartsWith("  /c6 "),
                                StartsWith("  /c5 "), StartsWith("  /c9999 "),
                                StartsWith("  /c9998 ")));
  EXPECT_THAT(text, HasSubstr("$ cyber_perf report --name=/c8 traces\n"));
}

TEST(ShortReport, CountsTheFaultsAmongTheRowsThatItLeavesOut) {
  Report report = WithChannels(300);
  for (int i = 0; i < 200; ++i) {
    report.mutable_channels(i)->mutable_readers(0)->set_lost(1);
  }
  EXPECT_THAT(ShortText(report),
              HasSubstr("... and 160 more channels (60 with a fault)\n"));
}

TEST(ShortReport, ShowsAllChannelsBeforeMoreStagesOrAnyEdge) {
  Report report = WithChannels(130);
  for (Channel& channel : *report.mutable_channels()) {
    channel.add_stages();
    report.add_edges()->set_from(channel.name());
  }
  const std::string text = ShortText(report);
  EXPECT_EQ(CountStarting("  /c", Below("Channels", text)), 130);
  EXPECT_THAT(text, HasSubstr("  No room was left for 130 edges.\n"));
}

TEST(ShortReport, HidesIdlePoolTasksOnlyBesideOthers) {
  Report report;
  report.add_tasks()->set_name("/internal/task0");
  EXPECT_THAT(ShortText(report), HasSubstr("\n  /internal/task0 "));
  report.add_tasks()->set_name("t");
  EXPECT_THAT(ShortText(report),
              HasSubstr("\n  ... and 1 more task (--verbose shows all)\n"));
}

TEST(ShortReport, ListsManyChainsWithTheWorstFirst) {
  Report report;
  for (int i = 0; i < 1000; ++i) {
    Chain* chain = report.add_chains();
    chain->set_requested("/a,/b");
    chain->add_channels(absl::StrCat("/c", i));
    *chain->mutable_latency() = Times(i);
  }
  const std::string text = ShortText(report);
  EXPECT_LE(absl::c_count(text, '\n'), 150);
  EXPECT_THAT(Below("Chains", text).at(1), HasSubstr(" /c999"));
  EXPECT_THAT(text, HasSubstr("\nChain /c999 "));
}

TEST(ShortReport, KeepsTheEndToEndTimesAndTheSlowestHopOfAChain) {
  Report report;
  Chain* chain = report.add_chains();
  *chain->mutable_reaction() = Times(1);
  for (int i = 0; i < 500; ++i) {
    Hop* hop = chain->add_hops();
    hop->set_to(absl::StrCat("/hop", i));
    *hop->mutable_latency() = Times(i == 400 ? 2 : 1);
  }
  EXPECT_THAT(ShortText(report),
              ContainsRegex("/hop400 [^\n]*\n  end to end: data age[^\n]*\n  "
                            "end to end: reaction"));
}

TEST(TextReport, CountsOrShowsTheWarningsBeyondTheTenthOfAKind) {
  TestTrace trace;
  for (int i = 10; i < 35; ++i) {
    trace.Receive(absl::StrCat("/c", i), 1, kMs);
  }
  Report report = ReportOn(trace);
  report.add_warnings("Recover it.");
  const std::string text = ShortText(report);
  EXPECT_THAT(text, HasSubstr("Warnings\n  - Recover it.\n  - /c10: "));
  EXPECT_THAT(text, HasSubstr("... and 15 more on untraced writers"));
  EXPECT_EQ(CountStarting("  - /c", Below("Warnings", FullText(report))), 25);
}

}  // namespace
}  // namespace apollo::cyber::perf
