#include "cyber/event/output/drain.h"

#include <algorithm>

#include "cyber/event/format/file_format.h"
#include "cyber/event/output/record_fields.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// A record that is further ahead of the newest clock sample than this cannot be
// new. It was stamped before the counter restarted.
constexpr double kMaxLeadNs = 10e9;

// A dead process's events are taken to lie within a year of its last
// checkpoint.
constexpr double kMaxRecoveryNs = 365 * 86400e9;

// The cap keeps the result within 64 bits whatever the rate is.
uint64_t ToTicks(double ns, const TickMapping& mapping) {
  return static_cast<uint64_t>(std::min(ns / mapping.ns_per_tick, 1e18));
}

// The recorder applies a clock step at the end of its segment, but a caller
// that reads the wall clock sees the step at once. If the caller's stamp
// differs from the recorder's by more than half of the step, this takes the
// step out of it.
uint64_t WithoutStep(uint64_t stamp_ns, uint64_t recorded_ns, int64_t step_ns) {
  const auto lead_ns = static_cast<int64_t>(stamp_ns - recorded_ns);
  const bool has_step =
      step_ns > 0 ? lead_ns > step_ns / 2 : lead_ns < step_ns / 2;
  return has_step ? stamp_ns - step_ns : stamp_ns;
}

// Returns the caller's stamp if there is one, and otherwise the recorder's.
uint64_t StampOf(const Record& record, uint64_t recorded_ns, int64_t step_ns) {
  return record.stamp_ns == 0
             ? recorded_ns
             : WithoutStep(record.stamp_ns, recorded_ns, step_ns);
}

}  // namespace

Drain::Drain(const PoolView& pool, Journal* journal, BatchSink* sink)
    : pool_(pool), journal_(journal), sink_(sink) {
  if (journal->format() == TraceFormat::kCompact) {
    compact_encoder_ = std::make_unique<CompactEncoder>();
  } else {
    text_encoder_ = std::make_unique<TextEncoder>();
  }
}

void Drain::Pass(const Segment& segment, ChunkPool* chunks,
                 const ProcessStop* stop) {
  for (Chunk* chunk : chunks->Collect()) {
    merger_.Add(chunk, 0);
  }
  // These drops belong to the current part, and the first write may end it.
  if (journal_->StagePoolDrops(journal_->checkpoint().mapping.wall_ns,
                               segment.end_ns())) {
    journal_->Commit();
  }

  const uint64_t max_lead = ToTicks(kMaxLeadNs, segment.after);
  stop_ = stop;
  merger_.Begin(stop != nullptr ? StopTicks(segment) : segment.after.ticks,
                max_lead);
  Batch batch;
  batch.end_ticks = segment.during.ticks;
  while (!batch.is_last) {
    const uint64_t begin_ticks = batch.end_ticks;
    batch = Encode(segment, begin_ticks, segment.after.ticks);
    const size_t kept = Write(&batch);
    // Any write may start a new part, so pauses advance with the batches.
    StagePauses(segment.during, begin_ticks,
                batch.is_last ? segment.after.ticks : batch.end_ticks,
                segment.after.ticks + max_lead);
    Stage(batch, kept, segment.during);
    if (batch.is_last) {
      journal_->StageSegmentEnd(segment);
    }
    journal_->Commit();
    for (Chunk* chunk : finished_) {
      chunks->Release(chunk);
    }
    if (!finished_.empty()) {
      chunks->AnnounceRoom();
    }
    if (stop != stop_) {
      stop = nullptr;
      merger_.Begin(segment.after.ticks, max_lead);
    }
  }
}

uint64_t Drain::StopTicks(const Segment& segment) const {
  const uint64_t ago =
      ToTicks(static_cast<double>(stop_->ended_ns_ago), segment.after);
  return segment.after.ticks -
         std::min(ago, segment.after.ticks - segment.during.ticks);
}

bool Drain::FinishAfterCrash() {
  std::vector<Chunk*> unwritten;
  for (uint32_t i = 0; i < pool_.chunk_count(); ++i) {
    Chunk* const chunk = &pool_.chunks()[i];
    if (journal_->Written(*chunk) < (chunk->committed & ~Chunk::kSealed)) {
      chunk->committed |= Chunk::kSealed;
      unwritten.push_back(chunk);
    }
  }
  std::sort(unwritten.begin(), unwritten.end(),
            [](Chunk* a, Chunk* b) { return a->sequence < b->sequence; });
  for (Chunk* chunk : unwritten) {
    merger_.Add(chunk, journal_->Written(*chunk));
  }

  // There is no later clock sample, so the last mapping is extrapolated.
  const TickMapping mapping = journal_->checkpoint().mapping;
  const uint64_t end_ticks = mapping.ticks + ToTicks(kMaxRecoveryNs, mapping);
  merger_.Begin(end_ticks, 0);
  Batch batch;
  batch.end_ticks = mapping.ticks;
  while (!batch.is_last) {
    batch = Encode({mapping, mapping, 0}, batch.end_ticks, end_ticks);
    const size_t kept = Write(&batch);
    if (kept < batch.encoded.bytes.size) {
      return false;
    }
    if (batch.is_last) {
      // Recovery does not rotate, so it can take all pauses at once. The
      // process was alive at the last of their edges, so the trace lasts until
      // then.
      batch.end_ticks =
          std::max(batch.end_ticks,
                   StagePauses(mapping, mapping.ticks, end_ticks, end_ticks));
    }
    Stage(batch, kept, mapping);
    if (batch.is_last) {
      journal_->StagePoolDrops(mapping.wall_ns,
                               journal_->checkpoint().mapping.wall_ns);
    }
    journal_->Commit();
  }
  return true;
}

Drain::Batch Drain::Encode(const Segment& segment, uint64_t begin_ticks,
                           uint64_t end_ticks) {
  return compact_encoder_ != nullptr
             ? EncodeWith(compact_encoder_.get(), segment, begin_ticks,
                          end_ticks)
             : EncodeWith(text_encoder_.get(), segment, begin_ticks, end_ticks);
}

template <typename Encoder>
Drain::Batch Drain::EncodeWith(Encoder* encoder, const Segment& segment,
                               uint64_t begin_ticks, uint64_t end_ticks) {
  auto builder = encoder->BeginBatch();
  const TickMapping mapping = segment.during;
  const int64_t step_ns = segment.step_ns;
  // Work may have begun long before the segment, whose own rate is too noisy to
  // reach back that far.
  const double long_run_ns_per_tick = segment.after.ns_per_tick;
  const char* const names = pool_.names();
  MessageFields causes[kMaxCauses];
  uint64_t ticks = begin_ticks;
  const Record* record = nullptr;
  while (!builder.is_full() && (record = merger_.Next()) != nullptr) {
    // Stamps must not decrease. If a record is older than one already written,
    // its call was still in progress then, so the later time is also correct.
    ticks = std::min(std::max(ticks, record->ticks), end_ticks);
    const uint64_t stamp_ns = mapping.WallNs(ticks);
    switch (record->kind) {
      case RecordKind::kSched:
        builder.Add(
            SchedFieldsOf(*record, names, StampOf(*record, stamp_ns, step_ns)));
        break;
      case RecordKind::kTransport:
        builder.Add(TransportFieldsOf(*record, names,
                                      StampOf(*record, stamp_ns, step_ns)));
        break;
      case RecordKind::kMark:
        marks_.push_back({stamp_ns, {record->text(), record->text_size()}});
        break;
      case RecordKind::kStage:
        builder.Add(StageFieldsOf(*record, names, stamp_ns));
        break;
      case RecordKind::kCallbackBegin:
        builder.Add(
            CallbackFieldsOf(*record, names, TransPerf::FETCH, stamp_ns));
        builder.Add(
            CallbackFieldsOf(*record, names, TransPerf::CALLBACK, stamp_ns));
        break;
      case RecordKind::kCallbackEnd:
        builder.Add(
            CallbackFieldsOf(*record, names, TransPerf::TRANS_END, stamp_ns));
        break;
      case RecordKind::kSend:
        builder.Add(SendFieldsOf(*record, names, stamp_ns, ticks,
                                 long_run_ns_per_tick, causes));
        break;
      case RecordKind::kBriefCallbackEnd:
      case RecordKind::kMeasuredCallbackEnd: {
        const ThreadUsage usage = UsageOf(*record, long_run_ns_per_tick);
        CallbackFields end =
            CallbackFieldsOf(*record, names, TransPerf::TRANS_END, stamp_ns);
        end.usage = &usage;
        builder.Add(end);
        break;
      }
      case RecordKind::kBriefSend:
      case RecordKind::kMeasuredSend:
      case RecordKind::kHandedOverSend: {
        ThreadUsage usage;
        Handover handover;
        SendFields send = SendFieldsOf(*record, names, stamp_ns, ticks,
                                       long_run_ns_per_tick, causes);
        AddMeasurements(*record, ticks, long_run_ns_per_tick, &usage, &handover,
                        &send);
        builder.Add(send);
        break;
      }
      case RecordKind::kRunEnd:
      case RecordKind::kBriefRunEnd:
        builder.Add(
            RunEndFieldsOf(*record, names, stamp_ns, long_run_ns_per_tick));
        break;
    }
  }
  if (record == nullptr && stop_ != nullptr) {
    // The round has ended with the stop. Another round takes the rest.
    ticks = std::max(ticks, StopTicks(segment));
    builder.Add(
        StopFields{mapping.WallNs(ticks), stop_->min_ns, stop_->max_ns});
    stop_ = nullptr;
    return {builder.Finish(), ticks, false};
  }
  return {builder.Finish(), ticks, record == nullptr};
}

// A compact batch builds on the dictionary of those before it, which it can do
// only if they are in the same file.
size_t Drain::Write(Batch* batch) {
  EncodedBatch& encoded = batch->encoded;
  size_t kept = 0;
  if (encoded.bytes.size != 0 && sink_->Prepare(encoded.bytes.size)) {
    if (compact_encoder_ != nullptr &&
        journal_->checkpoint().part.written == 0) {
      encoded = compact_encoder_->Restate();
    }
    kept = sink_->Append(encoded.bytes);
  }
  if (compact_encoder_ != nullptr && kept < encoded.bytes.size) {
    compact_encoder_->Restart();
  }
  return kept;
}

uint64_t Drain::StagePauses(const TickMapping& mapping, uint64_t begin_ticks,
                            uint64_t end_ticks, uint64_t stale_ticks) {
  const PauseLog& log = pool_.header()->pause_log;
  uint64_t ticks = begin_ticks;
  PauseLog::Edge edge;
  while (log.Read(journal_->next_pause_edge(), &edge) &&
         (edge.ticks <= end_ticks || edge.ticks > stale_ticks)) {
    // A beginning may be moved up to `begin_ticks`. It was not in the log by
    // then, so recording was still on.
    ticks = std::min(std::max(ticks, edge.ticks), end_ticks);
    journal_->StagePauseEdge(edge, mapping.WallNs(ticks));
  }
  return ticks;
}

void Drain::Stage(const Batch& batch, size_t kept, const TickMapping& mapping) {
  const Text bytes = batch.encoded.bytes;
  const uint64_t refused =
      FileFormat::Of(journal_->format())
          .count_events({bytes.data + kept, bytes.size - kept});
  const uint64_t written = batch.encoded.events - refused;
  journal_->StageBatch({kept, written, refused, batch.end_ticks,
                        mapping.WallNs(batch.end_ticks)});
  for (const PendingMark& mark : marks_) {
    journal_->StageMark(mark.stamp_ns, mark.reason);
  }
  marks_.clear();
  finished_.clear();
  merger_.Stage(journal_, &finished_);
  written_.fetch_add(written, std::memory_order_relaxed);
  refused_.fetch_add(refused, std::memory_order_relaxed);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
