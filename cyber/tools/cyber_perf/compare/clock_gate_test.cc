// `check` and `diff` on machines whose clocks are known only so well.

#include <sstream>
#include <string>

#include "cyber/tools/cyber_perf/compare/check.h"
#include "cyber/tools/cyber_perf/compare/diff.h"
#include "cyber/tools/cyber_perf/testing/test_network.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr TimeSpan kLife = {0, 5 * kSecond};

// /out goes to a host that is `offset_ns` ahead. /back, if it has a delay,
// returns from there.
void Record(const TestDirectory& directory, int64_t offset_ns, int64_t out_ns,
            int64_t back_ns = 0) {
  TestNetwork network;
  const int main = network.AddProcess({"main"}, kLife);
  const int orin = network.AddProcess({"orin", Drifting(offset_ns, 0)}, kLife);
  network.AddChannel({"/out", main, orin, out_ns, /*delay_jitter_ns=*/kUs});
  if (back_ns > 0) {
    network.AddChannel({"/back", orin, main, back_ns, /*delay_jitter_ns=*/kUs});
  }
  network.Write(directory, TraceFormat::kText);
}

class TwoComputers : public testing::Test {
 protected:
  std::string Check(const std::string& budget) {
    const TestDirectory elsewhere;
    std::ostringstream out;
    const auto rules = ReadBudget(elsewhere.Write("budget", budget));
    PrintVerdicts(CheckTraces(rules.value(), {directory_.path()}, {}, options_)
                      .value()
                      .verdicts,
                  /*with_held=*/true, out);
    return out.str();
  }
  std::string CheckLatency(const std::string& limit) {
    return Check("channel { name: '/out' latency { p50: '" + limit + "' } }");
  }

  // Returns how the median latency of /out differs from that in `directory_`.
  Change::Kind ChangeTo(const TestDirectory& after) {
    options_.detailed = true;
    for (const Change& change :
         Diff(ReportOn(directory_, options_), ReportOn(after, options_), 0.1)) {
      if (change.subject == "channel /out" && change.figure == "latency p50") {
        return change.kind;
      }
    }
    return Change::Kind::kSmall;
  }

  const TestDirectory directory_;
  AnalysisOptions options_;
};

TEST_F(TwoComputers, ALimitMustHoldOverTheWholeUncertainty) {
  // The estimate makes 2 ms of each way.
  Record(directory_, 37 * kSecond, 3 * kMs, kMs);
  EXPECT_THAT(CheckLatency("4.2ms"), StartsWith("held"));
  for (const char* limit : {"2.5ms", "1.5ms"}) {
    EXPECT_THAT(CheckLatency(limit),
                AllOf(StartsWith("UNSHOWN"), HasSubstr("+/- 2.0")));
  }
  options_.clock_offsets.hosts = {{"orin", 37 * kSecond}};
  EXPECT_THAT(CheckLatency("2.5ms"), StartsWith("BROKEN"));
  EXPECT_THAT(CheckLatency("3.1ms"), StartsWith("held"));
}

TEST_F(TwoComputers, ALimitIsBrokenIfNoOffsetCouldSaveIt) {
  TestNetwork network;
  const int main = network.AddProcess({"main"}, kLife);
  const int orin = network.AddProcess({"orin", Drifting(-kSecond, 50)}, kLife);
  network.Connect(main, orin, "_fast");
  network.AddChannel({"/out", main, orin, 5 * kMs});
  network.Write(directory_, TraceFormat::kCompact);
  EXPECT_THAT(CheckLatency("4.5ms"), StartsWith("BROKEN"));
}

TEST_F(TwoComputers, TrafficOneWayShowsLossButNoLatency) {
  // With the second offset, 3 ms look like a plausible 1 ms.
  for (const int64_t offset_ns : {37 * kSecond, -2 * kMs}) {
    Record(directory_, offset_ns, 3 * kMs);
    EXPECT_THAT(CheckLatency("2ms"),
                AllOf(StartsWith("UNSHOWN"), HasSubstr("--clock-offset")));
    EXPECT_THAT(Check("channel { name: '/out' max_lost: 0 min_rate_hz: 99 }"),
                HasSubstr("PASS"));
  }
}

TEST_F(TwoComputers, AChainIsAsUncertainAsTheClocksAtItsEnds) {
  TestTrace main;
  TestTrace orin(37 * kSecond);
  for (uint64_t seq = 1; seq <= 50; ++seq) {
    const auto at_ns = static_cast<int64_t>(seq) * 20 * kMs;
    const TestMessage scan = {"/scan", 1, seq};
    const TestMessage objects = {"/objects", 2, seq};
    const TestMessage plan = {"/plan", 3, seq};
    main.Send(scan, at_ns).Receive(objects, at_ns + 6 * kMs);
    orin.Receive(scan, at_ns + 37 * kSecond + kMs);
    orin.Send(objects, at_ns + 37 * kSecond + 5 * kMs, {{scan}});
    main.Send(plan, at_ns + 8 * kMs, {{objects}});
  }
  directory_.Add("a", main.SetFormat(TraceFormat::kCompact), "host: 'main'");
  directory_.Add("b", orin.SetFormat(TraceFormat::kCompact), "host: 'orin'");
  EXPECT_THAT(Check("chain { name: '/scan,/plan' latency { max: '8.1ms' } }"),
              StartsWith("held"));
  EXPECT_THAT(
      Check("chain { name: '/objects,/plan' latency { max: '3.5ms' } }"),
      AllOf(StartsWith("UNSHOWN"), HasSubstr("measured 3.00 ms +/- 1.")));
}

TEST_F(TwoComputers, DiffDoesNotBlameTheCodeForWhatClocksCouldExplain) {
  const TestDirectory after;
  Record(directory_, 0, kMs, kMs);
  Record(after, 500 * kUs, kMs, kMs);
  EXPECT_EQ(ChangeTo(after), Change::Kind::kDifferent);
  options_.clock_offsets.others_agree = true;
  EXPECT_EQ(ChangeTo(after), Change::Kind::kWorse);
}

}  // namespace

}  // namespace apollo::cyber::perf
