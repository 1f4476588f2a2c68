// The part of ChannelTracker that puts its figures into the report.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/report/channel_tracker.h"
#include "cyber/tools/cyber_perf/report/report_writer.h"

namespace apollo::cyber::perf {

namespace {

// Fewer show no rhythm that could be said to stop.
constexpr int64_t kMinMessagesForSilence = 5;

// The channel's period is already filled in.
void AddReaderTo(Channel* channel, const ChannelReader& source,
                 int64_t last_sent_ns, const ReportWriter& writer) {
  const LossLedger::Totals totals = source.ledger.totals();
  if (source.figures.received + totals.lost + totals.maybe_lost == 0) {
    return;
  }
  Reader* reader = channel->add_readers();
  reader->set_path(writer.PathOf(source.process));
  reader->set_received(source.figures.received);
  reader->set_lost(totals.lost);
  reader->set_maybe_lost(totals.maybe_lost);
  reader->set_unpaired(totals.unpaired);
  writer.Fill(source.figures.latency, reader->mutable_latency());
  writer.Fill(source.figures.worst, reader->mutable_worst());
  if (source.ledger.missed_since() >= kMinMessagesForSilence &&
      totals.unpaired == 0) {
    if (const auto silence =
            writer.StallOf(source.process, source.ledger.last_received_ns(),
                           channel->period().max_ns(), last_sent_ns)) {
      *reader->mutable_silence() = *silence;
    }
  }

  channel->set_received(channel->received() + reader->received());
  channel->set_lost(channel->lost() + totals.lost);
  channel->set_maybe_lost(channel->maybe_lost() + totals.maybe_lost);
  channel->set_unpaired(channel->unpaired() + totals.unpaired);
}

}  // namespace

void ChannelTracker::Fill(ReportWriter* writer) const {
  Channel* channel = writer->report().add_channels();
  channel->set_name(name_);
  channel->set_sent(cadence_.count());
  channel->set_unrecorded_sends(writers_.skipped());
  channel->set_writers(
      static_cast<int32_t>(std::min<int64_t>(writers_.writers(), INT32_MAX)));
  channel->set_close_calls(figures_.close_calls);
  channel->set_negative_latencies(figures_.negative_latencies);

  FillCadence(*writer, channel);

  Histogram latency;
  WorstSample worst;
  for (const auto& reader : readers_) {
    AddReaderTo(channel, *reader, cadence_.last_ns(), *writer);
    latency.Add(reader->figures.latency);
    worst.Offer(reader->figures.worst);
  }
  std::sort(
      channel->mutable_readers()->pointer_begin(),
      channel->mutable_readers()->pointer_end(),
      [](const Reader* a, const Reader* b) { return a->path() < b->path(); });
  writer->Fill(latency, channel->mutable_latency());
  writer->Fill(worst, channel->mutable_worst());
  if (writer->detailed()) {
    writer->Fill(figures_.latency_over_time,
                 channel->mutable_latency_over_time());
  }

  for (int from = 0; from < kStageCount; ++from) {
    for (int to = from + 1; to < kStageCount; ++to) {
      if (const int place = figures_.stage_place[from][to]) {
        Stage* stage = channel->add_stages();
        stage->set_from(std::string(StageName(from)));
        stage->set_to(std::string(StageName(to)));
        writer->Fill(figures_.stages[place - 1].latency,
                     stage->mutable_latency());
      }
    }
  }
  Warn(*channel, writer);
}

void ChannelTracker::FillCadence(const ReportWriter& writer,
                                 Channel* channel) const {
  const Cadence* cadence = &cadence_;
  int process = last_sender_;
  for (const auto& reader : readers_) {
    if (!has_sends() && reader->cadence.count() > cadence->count()) {
      cadence = &reader->cadence;
      process = reader->process;
    }
  }
  cadence->Fill(writer, channel);
  if (cadence->count() >= kMinMessagesForSilence) {
    if (const auto silence = writer.StallOf(process, cadence->last_ns(),
                                            channel->period().max_ns())) {
      *channel->mutable_silence() = *silence;
    }
  }
}

void ChannelTracker::Warn(const Channel& channel, ReportWriter* writer) const {
  const auto warn = [&](WarningKind kind, int64_t count, absl::string_view noun,
                        absl::string_view rest) {
    if (count > 0) {
      writer->Warn(kind, name_, ": ", Counted(count, noun), rest);
    }
  };
  warn(WarningKind::kNegativeLatency, channel.negative_latencies(), "message",
       absl::StrCat(
           " had a negative latency, down to ",
           FormatDuration(channel.latency().min_ns()),
           ". The reader's clock is behind the writer's, so each of its "
           "latencies is too low by that skew."));
  warn(WarningKind::kUnrecordedSends, channel.unrecorded_sends(), "send",
       " left a gap in the writer's seq: the recorder dropped those events. "
       "They count as neither sent nor lost.");
  warn(WarningKind::kMaybeLost, channel.maybe_lost(), "message",
       " had no receipt where a reader's events were dropped or could not be "
       "paired. The trace cannot tell if they were lost.");
  warn(WarningKind::kCloseCalls, channel.close_calls(), "receipt",
       " fitted two sends of the same seq nearly as well, and took the nearer. "
       "Latencies may be swapped between writers.");
  warn(WarningKind::kRepeatedDispatch, figures_.repeated_dispatches, "receipt",
       " repeated one just before it, as when a process reads a channel as two "
       "types. Each message counts once.");
  warn(WarningKind::kStrayStages, figures_.stray_receipts, "message",
       " had late stages but no DISPATCH, which was dropped or lies outside "
       "the trace or the horizon. Those stages are ignored.");

  if (has_sends()) {
    warn(WarningKind::kUnpaired, channel.unpaired(), "receipt",
         absl::StrCat(
             " had no send within the horizon of ",
             FormatDuration(scope_.horizon_ns),
             freed_early_ ? ", or none still in memory" : "",
             ", and so no latency. The send was dropped or not traced, or "
             "--horizon is too short."));
    return;
  }
  int64_t skipped = 0;
  for (const auto& reader : readers_) {
    skipped = SaturatingAdd(skipped, reader->sequences.skipped());
  }
  warn(WarningKind::kWriterNotTraced, channel.unpaired(), "receipt",
       absl::StrCat(
           " but no send: the writer was not traced, so latency and loss "
           "are unknown.",
           skipped > 0 ? absl::StrCat(" The receipts skip ",
                                      Counted(skipped, "seq number"), ".")
                       : ""));
}

}  // namespace apollo::cyber::perf
