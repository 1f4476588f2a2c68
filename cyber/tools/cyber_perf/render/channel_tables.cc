#include "cyber/tools/cyber_perf/render/channel_tables.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/findings.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// A brief report shows this many stages of each channel.
constexpr size_t kBriefStages = 3;

About AboutOf(const Channel& channel) {
  return {About::kChannel, channel.name()};
}

// This takes a Channel or a Reader, which have the same fields for receipts.
template <typename Receiver>
Cells ReceiptCells(const Report& report, const Receiver& of) {
  const bool is_timed = of.latency().count() > 0;
  return Cells{FormatCount(of.received()),
               is_timed || of.lost() > 0 ? FormatCount(of.lost()) : "-",
               CountIfAny(of.maybe_lost()),
               CountIfAny(of.unpaired()),
               CountIfAny(of.duplicates()),
               CountIfAny(of.history())} +
         Percentiles(of.latency()) +
         Cells{Cell(is_timed ? SeqAndTime(report, of.worst()) : "",
                    LinkToMessage(of.worst()))};
}

// Returns the stage with the highest maximum, and those with the highest means.
std::set<const Stage*> SlowestStages(const Channel& channel) {
  std::vector<const Stage*> stages(channel.stages().pointer_begin(),
                                   channel.stages().pointer_end());
  if (stages.size() > kBriefStages) {
    const auto by_max = [](const Stage* a, const Stage* b) {
      return a->latency().max_ns() < b->latency().max_ns();
    };
    const auto by_falling_mean = [](const Stage* a, const Stage* b) {
      return a->latency().mean_ns() > b->latency().mean_ns();
    };
    std::swap(stages[0], *absl::c_max_element(stages, by_max));
    std::sort(stages.begin() + 1, stages.end(), by_falling_mean);
    stages.resize(kBriefStages);
  }
  return {stages.begin(), stages.end()};
}

Badness BadnessOfRate(const Channel& channel) {
  const Distribution& period = channel.period();
  return std::max(
      BadnessOf(channel.silence()),
      Slowness(KeepsARate(channel) ? period.max_ns() - period.p50_ns() : 0));
}

}  // namespace

Section ChannelsSection(const Report& report, Detail detail) {
  Section section("Channels: latency from send to the reader's last stage",
                  "channel", Importance::kMain);
  section.detail_noun = "reader row";
  const ProcessIndex processes(report);
  section.Text("Channel")
      .Figure("Sent")
      .Figure("Received")
      .Fault("Lost")
      .Fault("Maybe lost");
  section.Fault("Unpaired").Fault("Duplicates").Figure("History");
  section.Times("Latency", "p50").Case("Worst");
  for (const Channel& channel : report.channels()) {
    section.AddRow(AboutOf(channel),
                   Cells{channel.name(), FormatCount(channel.sent())} +
                       ReceiptCells(report, channel),
                   BadnessOf(channel));
    if (detail == Detail::kFull || channel.readers_size() > 1 ||
        channel.lost() + channel.maybe_lost() > 0) {
      for (const Reader& reader : channel.readers()) {
        section.AddDetail(
            Cells{"  to " + processes.LabelOf(reader.path()), ""} +
                ReceiptCells(report, reader),
            BadnessOf(reader));
        // The row of an only reader repeats the channel's figures.
        section.rows.back().is_minor |= channel.readers_size() == 1;
      }
    }
  }
  return section;
}

Section StagesSection(const Report& report, Detail detail) {
  Section section("Stages", "stage", Importance::kSecondary);
  section.Name("Channel")
      .Text("Stage")
      .Figure("Time mean", "MEAN")
      .Times("Time", "p50");
  for (const Channel& channel : report.channels()) {
    const std::set<const Stage*> slowest = SlowestStages(channel);
    // One rank for all keeps a channel's stages together, and in their order.
    Badness badness;
    for (const Stage* stage : slowest) {
      badness = std::max(badness, Slowness(stage->latency().max_ns()));
    }
    for (const Stage& stage : channel.stages()) {
      if (detail == Detail::kBrief && slowest.count(&stage) == 0) {
        section.title = "Stages: the slowest of each channel";
        ++section.omitted;
        continue;
      }
      section.AddRow(AboutOf(channel),
                     Cells{channel.name(), stage.from() + " -> " + stage.to(),
                           FormatDuration(stage.latency().mean_ns())} +
                         Percentiles(stage.latency()),
                     badness);
    }
  }
  return section;
}

Section RatesSection(const Report& report, Detail detail) {
  Section section("Rates", "rate", Importance::kSecondary);
  section.Text("Channel").Figure("Rate").Times("Period").Figure("Writers");
  section.Fault("Unrecorded").Figure("Gaps").Case("Longest gaps", "LONGEST");
  const auto describe = [&](const Gap& gap) {
    return absl::StrCat(FormatDuration(gap.length_ns()), " after seq ",
                        gap.after_seq(), " at ",
                        RelativeTime(report, gap.at_ns()));
  };
  for (const Channel& channel : report.channels()) {
    if (channel.period().count() == 0) {
      continue;
    }
    section.AddRow(
        AboutOf(channel),
        Cells{channel.name(), FormatRate(channel.rate_hz())} +
            Percentiles(channel.period()) +
            Cells{channel.writers() > 1 ? FormatCount(channel.writers()) : "",
                  CountIfAny(channel.unrecorded_sends()),
                  FormatCount(channel.gap_count()),
                  channel.gaps().empty() ? "" : describe(channel.gaps(0))},
        BadnessOfRate(channel));
    for (int i = 1; i < channel.gaps_size() && detail == Detail::kFull; ++i) {
      section.AddDetail(Cells(section.columns.size() - 1) +
                        Cells{describe(channel.gaps(i))});
    }
  }
  return section;
}

}  // namespace apollo::cyber::perf
