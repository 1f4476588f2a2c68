// From traces with wrong clocks to latencies, against the truth.

#include "cyber/tools/cyber_perf/clocks/align_machines.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>

#include "cyber/tools/cyber_perf/testing/test_network.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::HasSubstr;

constexpr int64_t kBarNs = 50 * kUs;
constexpr int64_t kHour = 3600 * kSecond;
constexpr TimeSpan kShortRun = {0, 10 * kSecond};

TestHost Main() { return {"main"}; }
TestHost Orin() { return {"orin", Drifting(37 * kSecond, 50)}; }

class Computers : public testing::TestWithParam<TraceFormat> {
 protected:
  // Adds a process on each of two hosts.
  void AddPair(const TestHost& second, TimeSpan life = kShortRun) {
    first_ = network_.AddProcess(Main(), life);
    second_ = network_.AddProcess(second, life);
  }
  void ConnectSlowly() {
    for (TestChannel channel : {TestChannel{"/out", first_, second_},
                                TestChannel{"/back", second_, first_}}) {
      channel.period_ns = 50 * kMs;
      network_.AddChannel(channel);
    }
  }

  void AddSilentChannel(TestChannel channel, TimeSpan silent) {
    channel.period_ns = 50 * kMs;
    channel.silent = silent;
    network_.AddChannel(channel);
  }
  int64_t UncertaintyOf(const std::string& name) const {
    const Channel& channel = Named(outcome_.report.channels(), name);
    EXPECT_FALSE(channel.has_latency_unseen());
    return channel.latency_uncertainty_ns();
  }

  const Report& Run() {
    network_.Write(directory_, GetParam());
    outcome_ = network_.Judge(directory_, options_).value();
    return outcome_.report;
  }
  void ExpectAllPairedWithin(int64_t error_ns) const {
    EXPECT_EQ(outcome_.paired, network_.delivered());
    EXPECT_LE(outcome_.worst_error_ns, error_ns);
  }
  uint64_t BytesRead() const {
    Catalog catalog = Catalog::FromPaths({directory_.path()}).value();
    return AlignMachines(options_.clock_offsets, &catalog).value().bytes_read;
  }
  std::string ErrorWith(const GivenOffsets& given) {
    options_.clock_offsets = given;
    return std::string{network_.Judge(directory_, options_).status().message()};
  }

  const TestDirectory directory_;
  TestNetwork network_;
  AnalysisOptions options_;
  TestNetwork::Outcome outcome_;
  int first_ = 0;
  int second_ = 0;
};

TEST_P(Computers, AreAlignedThoughTheirTimesDoNotOverlap) {
  AddPair(Orin());
  network_.Connect(first_, second_);
  const Report& report = Run();
  ExpectAllPairedWithin(kBarNs);
  EXPECT_EQ(report.recordings_size(), 1);
  EXPECT_EQ(report.origin_ns() / kMs, kTestEpochNs / kMs);
  EXPECT_TRUE(report.completeness().complete());
  ASSERT_EQ(report.clock_corrections_size(), 1);
  EXPECT_NEAR(report.clock_corrections(0).offset_ns(), 37 * kSecond, kBarNs);
  EXPECT_NEAR(report.clock_corrections(0).drift_ppm(), 50, 1);
  EXPECT_EQ(report.clock_pairs(0).tie(), ClockPair::ESTIMATED);
  EXPECT_NEAR(report.channels(0).latency_uncertainty_ns(), 210 * kUs, 10 * kUs);
  EXPECT_THAT(Warnings(report), HasSubstr("host orin was 37.0 s ahead of that "
                                          "of host main, and gained 50.0 ppm"));
  EXPECT_THAT(Warnings(report), HasSubstr("are taken to be alike"));
}

TEST_P(Computers, AreAlignedOverAnHourFromAPartOfItWhateverTheRange) {
  AddPair(Orin(), {0, kHour});
  network_.Connect(first_, second_);
  const Report whole = Run();
  ExpectAllPairedWithin(kBarNs);
  EXPECT_LT(BytesRead(), (whole.files(0).bytes() + whole.files(1).bytes()) / 3);
  options_.from = TimeBound{kTestEpochNs + kHour / 2, /*relative=*/false};
  options_.to = TimeBound{kHour / 2 + 2 * kSecond};
  const Report window = ReportOn(directory_, options_);
  EXPECT_NEAR(window.channels(0).latency().count(), 200, 1);
  EXPECT_EQ(window.clock_corrections(0).DebugString(),
            whole.clock_corrections(0).DebugString());
}

TEST_P(Computers, AreAlignedAfterABootInto1970) {
  AddPair({"orin", Drifting(20 * kSecond - kTestEpochNs, -30)});
  network_.Connect(first_, second_);
  Run();
  ExpectAllPairedWithin(kBarNs);
}

TEST_P(Computers, StayWithinTheUncertaintyIfTheWaysDiffer) {
  AddPair(Orin());
  network_.AddChannel({"/out", first_, second_, /*delay_ns=*/3 * kMs});
  network_.AddChannel({"/back", second_, first_, /*delay_ns=*/kUs});
  const int64_t uncertainty_ns = Run().clock_pairs(0).uncertainty_ns();
  ExpectAllPairedWithin(uncertainty_ns);
  EXPECT_GT(outcome_.worst_error_ns, uncertainty_ns * 9 / 10);
}

TEST_P(Computers, ThatPtpKeepsAreLeftAlone) {
  AddPair({"orin"});
  network_.AddChannel({"/out", first_, second_, /*delay_ns=*/3 * kMs});
  network_.AddChannel({"/back", second_, first_});
  const Report& report = Run();
  ExpectAllPairedWithin(0);
  EXPECT_EQ(report.clock_pairs(0).tie(), ClockPair::AGREEING);
  EXPECT_GE(report.clock_pairs(0).uncertainty_ns(), 3 * kMs);
  EXPECT_GT(BytesRead(), 0);

  options_.clock_offsets.others_agree = true;
  EXPECT_EQ(Run().clock_pairs(0).tie(), ClockPair::GIVEN);
  EXPECT_EQ(outcome_.report.channels(0).latency_uncertainty_ns(), 0);
  EXPECT_EQ(BytesRead(), 0);
}

TEST_P(Computers, NeedNoReadingIfThereIsOnlyOne) {
  AddPair(Main());
  network_.Connect(first_, second_);
  EXPECT_EQ(Warnings(Run()), "");
  EXPECT_EQ(BytesRead(), 0);
}

TEST_P(Computers, AreJoinedThroughOneAnother) {
  AddPair(Orin());
  const int third =
      network_.AddProcess({"xavier", Drifting(-kHour, -80)}, kShortRun);
  network_.Connect(first_, second_);
  network_.Connect(second_, third, "2");
  network_.AddChannel({"/around", third, first_});
  const Report& report = Run();
  ExpectAllPairedWithin(kBarNs);
  EXPECT_NEAR(Named(report.channels(), "/out2").latency_uncertainty_ns(),
              210 * kUs, 10 * kUs);
  EXPECT_NEAR(Named(report.channels(), "/around").latency_uncertainty_ns(),
              420 * kUs, 20 * kUs);
}

TEST_P(Computers, AreAlignedDespiteLossAndAQueueOnOneWay) {
  AddPair(Orin(), {0, 30 * kSecond});
  TestChannel out = {"/out", first_, second_};
  out.loss = 0.3;
  out.congested = {10 * kSecond, 25 * kSecond};
  out.queue_ns = 5 * kMs;
  network_.AddChannel(out);
  network_.AddChannel({"/back", second_, first_});
  EXPECT_EQ(Named(Run().channels(), "/out").lost(), network_.lost());
  ExpectAllPairedWithin(kBarNs);
}

TEST_P(Computers, AreAlignedThoughWritersRestartAndShareSeqs) {
  AddPair(Orin(), {0, 40 * kSecond});
  network_.AddChannel({"/back", second_, first_});
  for (const TimeSpan life :
       {TimeSpan{0, 19 * kSecond}, TimeSpan{20 * kSecond, 40 * kSecond}}) {
    TestChannel steady = {"/out", network_.AddProcess(Main(), life), second_};
    steady.send_jitter_ns = 0;
    network_.AddChannel(steady);
  }
  for (const int64_t begin_ns : {int64_t{0}, 103 * kMs}) {
    const int writer = network_.AddProcess(Main(), {begin_ns, 40 * kSecond});
    network_.AddChannel({"/tf", writer, second_});
  }
  Run();
  ExpectAllPairedWithin(kBarNs);
}

TEST_P(Computers, AreFollowedWhileNtpSlewsOne) {
  const auto slewed = [](int64_t ns) {
    const int64_t slewing_ns =
        std::clamp<int64_t>(ns - 1000 * kSecond, 0, 100 * kSecond);
    return Orin().offset(ns) - slewing_ns / 2000;
  };
  AddPair({"orin", slewed}, {0, kHour});
  ConnectSlowly();
  const Report& report = Run();
  ExpectAllPairedWithin(150 * kUs);
  EXPECT_TRUE(report.clock_corrections(0).drift_varies());
  EXPECT_GT(report.clock_pairs(0).uncertainty_ns(), outcome_.worst_error_ns);
  EXPECT_LT(report.clock_pairs(0).uncertainty_ns(), kMs);
}

TEST_P(Computers, AreFollowedWhileTheDriftWanders) {
  const auto wandering = [](int64_t ns) {
    return Orin().offset(ns) +
           std::llround(2e6 * std::sin(static_cast<double>(ns) / 20e9));
  };
  AddPair({"orin", wandering}, {0, 120 * kSecond});
  network_.Connect(first_, second_);
  Run();
  ExpectAllPairedWithin(kBarNs);
}

// The clock gains and loses again, which looks like a delay that does so.
TEST_P(Computers, AllowForASlewWhileNothingGoesBack) {
  // The hour is only sampled.
  for (const int64_t length_ns : {60 * kSecond, kHour}) {
    const int64_t sixth_ns = length_ns / 6;
    for (const TimeSpan silent :
         {TimeSpan{0, 4 * sixth_ns}, TimeSpan{sixth_ns, length_ns},
          TimeSpan{sixth_ns, 4 * sixth_ns}}) {
      SCOPED_TRACE(absl::StrCat(silent.begin_ns, " to ", silent.end_ns));
      const auto slewed = [&](int64_t ns) {
        const int64_t into_ns =
            std::min(ns - 2 * sixth_ns, 3 * sixth_ns - ns) / 2500;
        return Orin().offset(ns) + std::max<int64_t>(into_ns, 0);
      };
      network_ = TestNetwork();
      AddPair({"orin", slewed}, {0, length_ns});
      AddSilentChannel({"/out", first_, second_}, {});
      AddSilentChannel({"/back", second_, first_}, silent);
      Run();
      EXPECT_GT(outcome_.worst_error_ns, kMs);
      EXPECT_GT(UncertaintyOf("/out"), outcome_.worst_error_ns);
      EXPECT_LT(UncertaintyOf("/out"), silent.length_ns() / 900);
    }
  }
}

TEST_P(Computers, KeepACloseBoundThoughTrafficBeginsLateOrChangesItsPath) {
  AddPair(Orin(), {0, kHour});
  AddSilentChannel({"/out", first_, second_}, {0, 20 * kSecond});
  AddSilentChannel({"/back", second_, first_, 300 * kUs}, {0, 20 * kSecond});
  const int other = network_.AddProcess(Orin(), {0, kHour});
  AddSilentChannel({"/fast", other, first_, 100 * kUs}, {0, kHour / 8});
  Run();
  EXPECT_LT(UncertaintyOf("/out"), 400 * kUs);
  ExpectAllPairedWithin(UncertaintyOf("/out"));
}

TEST_P(Computers, GetNoDriftFromWaysThatFollowEachOther) {
  for (const int64_t turn_ns : {kSecond, 5 * kSecond}) {
    for (const int64_t overlap_ns : {-200 * kMs, 100 * kMs}) {
      SCOPED_TRACE(absl::StrCat(turn_ns, " with ", overlap_ns));
      network_ = TestNetwork();
      AddPair(Orin());
      AddSilentChannel({"/out", first_, second_}, {0, turn_ns - overlap_ns});
      AddSilentChannel({"/back", second_, first_}, {turn_ns, kHour});
      const Report& report = Run();
      ASSERT_EQ(report.clock_corrections_size(), 1);
      EXPECT_EQ(report.clock_corrections(0).tie(), ClockPair::LINED_UP);
      EXPECT_NEAR(report.clock_corrections(0).drift_ppm(), 50, 5);
    }
  }
}

TEST_P(Computers, ThatAgreeAreNotMovedForASlowChannel) {
  for (const bool goes_back : {true, false}) {
    network_ = TestNetwork();
    AddPair({"orin"});
    network_.AddChannel({"/out", first_, second_});
    network_.AddChannel({"/slow", goes_back ? second_ : first_,
                         goes_back ? first_ : second_, 1500 * kMs, 50 * kUs,
                         /*period_ns=*/5 * kMs});
    const Report& report = Run();
    EXPECT_EQ(report.clock_corrections_size(), 0);
    EXPECT_EQ(report.clock_pairs(0).tie(),
              goes_back ? ClockPair::AGREEING : ClockPair::UNKNOWN);
    ExpectAllPairedWithin(0);
  }
}

TEST_P(Computers, AreAlignedThoughTheWayBackIsSlow) {
  for (const int64_t length_ns : {10 * kSecond, kHour}) {
    network_ = TestNetwork();
    AddPair(Orin(), {0, length_ns});
    AddSilentChannel({"/out", first_, second_}, {});
    AddSilentChannel({"/back", second_, first_, 3 * kSecond}, {});
    EXPECT_EQ(Run().clock_pairs(0).tie(), ClockPair::ESTIMATED);
    EXPECT_NEAR(UncertaintyOf("/out"), 1500 * kMs, 20 * kMs);
    EXPECT_LE(outcome_.worst_error_ns, UncertaintyOf("/out"));
  }
}

TEST_P(Computers, HaveNoBoundAfterAStepThatWasNotNoted) {
  for (const int64_t step_ns : {-100 * kMs, 5 * kMs, 2 * kSecond}) {
    SCOPED_TRACE(step_ns);
    network_ = TestNetwork();
    AddPair({"orin", [=](int64_t ns) {
               return Orin().offset(ns) + (ns > 6 * kSecond ? step_ns : 0);
             }});
    network_.Connect(first_, second_);
    for (const Channel& channel : Run().channels()) {
      EXPECT_TRUE(channel.latency_unseen().distorts());
    }
  }
}

TEST_P(Computers, WithTrafficOneWayHaveLossAndSpreadButNoLatency) {
  AddPair(Orin());
  TestChannel out = {"/out", first_, second_, /*delay_ns=*/7 * kMs};
  out.loss = 0.1;
  network_.AddChannel(out);
  options_.causes =
      CauseOptions{"", Question{"/out", std::nullopt, std::nullopt}};
  const Report& report = Run();
  EXPECT_THAT(report.explanations(0).headline(), HasSubstr("which is unknown"));
  const Channel& channel = report.channels(0);
  EXPECT_EQ(report.clock_pairs(0).tie(), ClockPair::LINED_UP);
  EXPECT_EQ(channel.lost(), network_.lost());
  EXPECT_FALSE(channel.has_loss_unseen());
  EXPECT_EQ(channel.latency().count() + channel.readers(0).latency().count(),
            0);
  EXPECT_EQ(channel.stages_size(), 0);
  EXPECT_EQ(channel.latency_spread().count(), network_.delivered());
  EXPECT_NEAR(channel.latency_spread().mean_ns(), 50 * kUs, 10 * kUs);
  EXPECT_THAT(Warnings(report), HasSubstr("nothing shows how long they take"));
}

TEST_P(Computers, OfDifferentCarsAreNotTakenForPartners) {
  for (const int64_t send_jitter_ns : {int64_t{0}, 100 * kUs}) {
    SCOPED_TRACE(send_jitter_ns);
    network_ = TestNetwork();
    for (const int car : {1, 2, 3}) {
      const TimeSpan life = {car * kHour, car * kHour + 10 * kSecond};
      const std::string id = std::to_string(car);
      const int a =
          network_.AddProcess({"main", Main().offset, "a" + id}, life);
      const int b =
          network_.AddProcess({"orin", Orin().offset, "b" + id}, life);
      for (TestChannel channel :
           {TestChannel{"/out", a, b}, TestChannel{"/back", b, a},
            TestChannel{"/local", a, a}}) {
        channel.send_jitter_ns = send_jitter_ns;
        network_.AddChannel(channel);
      }
    }
    EXPECT_EQ(Run().recordings_size(), 3);
    EXPECT_EQ(outcome_.report.clock_corrections_size(), 3);
    ExpectAllPairedWithin(kBarNs);
  }
}

TEST_P(Computers, AreNotAlignedWithAnotherRunIfTheirPartnersTracesAreGone) {
  for (const int car : {0, 1}) {
    const TimeSpan life = {car * kHour, car * kHour + 20 * kSecond};
    const std::string id = std::to_string(car);
    const int a = network_.AddProcess({"main", Main().offset, "a" + id}, life);
    network_.Connect(
        a, network_.AddProcess({"orin", Orin().offset, "b" + id}, life));
  }
  network_.Write(directory_, GetParam());
  for (const char* stem : {"/cyber_perf_1", "/cyber_perf_2"}) {
    for (const char* extension : {ExtensionOf(GetParam()), ".meta"}) {
      std::filesystem::remove(directory_.path() + stem + extension);
    }
  }
  outcome_ = network_.Judge(directory_).value();
  EXPECT_EQ(outcome_.paired, 0);
  EXPECT_EQ(outcome_.report.clock_corrections_size(), 0);
}

TEST_P(Computers, DoNotVouchForAProcessWithoutAMetaFile) {
  // The second offset is too small to contradict a message.
  for (const int64_t offset_ns : {3 * kMs, 100 * kUs}) {
    network_ = TestNetwork();
    AddPair({"orin", Drifting(offset_ns, 0)});
    network_.Connect(first_, second_);
    const int bare =
        network_.AddProcess({"", Drifting(offset_ns, 0)}, kShortRun);
    network_.AddChannel({"/inside", second_, bare, 5 * kMs});
    network_.AddChannel({"/to_main", bare, first_, 5 * kMs});
    network_.AddChannel(
        {"/to_bare", bare, network_.AddProcess({""}, kShortRun), 5 * kMs});
    const Report& report = Run();
    for (const char* name : {"/inside", "/to_main", "/to_bare"}) {
      EXPECT_TRUE(Named(report.channels(), name).latency_unseen().distorts())
          << name << " at " << offset_ns;
    }
  }
  options_.clock_offsets.others_agree = true;
  EXPECT_FALSE(Named(Run().channels(), "/to_main").has_latency_unseen());
}

TEST_P(Computers, TakeAnOffsetByHand) {
  AddPair({"orin", Drifting(-37 * kSecond, 0), "0b5e55ed"});
  network_.AddChannel({"/out", first_, second_});
  for (const GivenOffsets::Host& host :
       {GivenOffsets::Host{"orin", -37 * kSecond},
        {"0b5e", -37 * kSecond},
        {"main", 37 * kSecond}}) {
    options_.clock_offsets.hosts = {host};
    EXPECT_FALSE(Run().channels(0).has_latency_unseen());
    ExpectAllPairedWithin(0);
    EXPECT_EQ(BytesRead(), 0);
  }
}

TEST_P(Computers, TakeAnOffsetForAFolderWithoutMetaFiles) {
  AddPair({"", Drifting(37 * kSecond, 0)});
  network_.AddChannel({"/out", first_, second_});
  options_.clock_offsets.hosts = {
      {std::filesystem::path(directory_.path()).filename(), 37 * kSecond}};
  Run();
  ExpectAllPairedWithin(0);
}

TEST_P(Computers, RefuseAHostThatIsUnknownAmbiguousOrRepeated) {
  AddPair({"orin", Orin().offset, "1111"});
  network_.AddProcess({"orin", Orin().offset, "2222"}, kShortRun);
  Run();
  EXPECT_THAT(ErrorWith({{{"orn", 1}}}),
              HasSubstr("no host 'orn'. They have host main, host orin"));
  EXPECT_THAT(
      ErrorWith({{{"orin", 1}}}),
      HasSubstr("fits host orin (machine 1111), host orin (machine 2222)"));
  EXPECT_THAT(ErrorWith({{{"main", 1}, {"main", 2}}}),
              HasSubstr("given twice for host main"));
}

INSTANTIATE_TEST_SUITE_P(BothFormats, Computers,
                         testing::Values(TraceFormat::kText,
                                         TraceFormat::kCompact));

TEST(SteppedComputers, AreAlignedOnceEachOnesStepIsOut) {
  const TestDirectory directory;
  const auto add = [&](const char* host, const char* out, const char* in,
                       int64_t offset_ns, int step_seq, int64_t step_ns) {
    TestTrace before(offset_ns);
    TestTrace after;
    for (int seq = 1; seq <= 100; ++seq) {
      const int64_t at_ns =
          offset_ns + seq * 10 * kMs + (seq > step_seq ? step_ns : 0);
      (seq > step_seq ? after : before)
          .Send(out, seq, at_ns)
          .Receive(in, seq, at_ns + kMs);
    }
    const std::string rest = after.Text();
    directory.Add(
        host, before.Text() + rest.substr(rest.find('\n') + 1),
        absl::StrCat("host: '", host, "' clock_steps { before_ns: ",
                     TestStamp(offset_ns + step_seq * 10 * kMs + 5 * kMs),
                     " step_ns: ", step_ns, " offset: ", before.Text().size(),
                     " }"));
  };
  add("main", "/out", "/back", 0, 30, -2 * kSecond);
  add("orin", "/back", "/out", 37 * kSecond, 60, 9 * kSecond);
  const Report report = ReportOn(directory);
  for (const Channel& channel : report.channels()) {
    EXPECT_EQ(channel.latency().count(), 100);
    EXPECT_NEAR(channel.latency().min_ns(), kMs, kUs);
    EXPECT_NEAR(channel.latency().max_ns(), kMs, kUs);
  }
  ASSERT_EQ(report.clock_steps_size(), 2);
  EXPECT_NEAR(report.clock_steps(1).at_ns() - report.origin_ns(), 605 * kMs,
              kUs);
}

}  // namespace

}  // namespace apollo::cyber::perf
