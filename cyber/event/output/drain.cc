#include "cyber/event/output/drain.h"

#include <algorithm>
#include <tuple>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Large enough to make light of the system call, small enough to stay in cache.
constexpr size_t kBatchBytes = 128 * 1024;

// No thread's counter is this far ahead of a sample that was just taken.
constexpr double kMaxLeadNs = 10e9;

// How far past its last checkpoint a dead process's events can lie.
constexpr double kMaxSalvageNs = 365 * 86400e9;

uint64_t ToTicks(double ns, const TickLine& line) {
  return static_cast<uint64_t>(std::min(ns / line.ns_per_tick, 1e18));
}

// A step counts from the end of its segment, but a caller that reads the wall
// clock sees it at once. Takes it out of a stamp that evidently has it.
uint64_t BeforeStep(uint64_t stamp_ns, uint64_t recorded_ns, int64_t step_ns) {
  const auto lead_ns = static_cast<int64_t>(stamp_ns - recorded_ns);
  const bool has_step =
      step_ns > 0 ? lead_ns > step_ns / 2 : lead_ns < step_ns / 2;
  return has_step ? stamp_ns - step_ns : stamp_ns;
}

const char* TextOf(const Record& record) {
  return reinterpret_cast<const char*>(&record + 1);
}

}  // namespace

Drain::Drain(const PoolView& pool, Journal* journal, LineSink* sink)
    : pool_(pool),
      journal_(journal),
      sink_(sink),
      text_(kBatchBytes + kMaxLineBytes) {}

void Drain::Pass(const Segment& segment, ChunkPool* chunks) {
  for (Chunk* chunk : chunks->Collect()) {
    merger_.Add(chunk, 0);
  }
  Checkpoint& state = journal_->state();
  const uint64_t end_ns = segment.next.wall_ns - segment.step_ns;
  CountPoolDrops(state.line.wall_ns, end_ns);

  merger_.Begin(segment.next.ticks, ToTicks(kMaxLeadNs, segment.next));
  Batch batch;
  batch.end_ticks = segment.line.ticks;
  while (!batch.is_last) {
    batch = Format(segment.line, segment.step_ns, batch.end_ticks,
                   segment.next.ticks);
    Account(batch, Write(batch), segment.line);
    if (batch.is_last) {
      state.line = segment.next;
      if (segment.step_ns != 0) {
        state.part.clock_steps.Add({end_ns, segment.step_ns, state.part.size});
      }
    }
    journal_->Commit();
    for (Chunk* chunk : finished_) {
      chunks->Release(chunk);
    }
    if (!finished_.empty()) {
      chunks->AnnounceRoom();
    }
  }
}

bool Drain::Salvage() {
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

  const TickLine line = journal_->state().line;
  const uint64_t end_ticks = line.ticks + ToTicks(kMaxSalvageNs, line);
  merger_.Begin(end_ticks, 0);
  Batch batch;
  batch.end_ticks = line.ticks;
  while (!batch.is_last) {
    batch = Format(line, 0, batch.end_ticks, end_ticks);
    if (Write(batch) < batch.size) {
      return false;
    }
    Account(batch, batch.size, line);
    if (batch.is_last) {
      CountPoolDrops(line.wall_ns, journal_->state().line.wall_ns);
    }
    journal_->Commit();
  }
  return true;
}

Drain::Batch Drain::Format(const TickLine& line, int64_t step_ns,
                           uint64_t begin_ticks, uint64_t end_ticks) {
  char* const begin = text_.data();
  char* out = begin;
  uint64_t lines = 0;
  uint64_t ticks = begin_ticks;
  const Record* record = nullptr;
  while (out < begin + kBatchBytes && (record = merger_.Next()) != nullptr) {
    // Time never runs backwards. A record from before what is already written
    // was still in the making then, so the later stamp is within its call too.
    ticks = std::min(std::max(ticks, record->ticks), end_ticks);
    uint64_t stamp_ns = line.WallNs(ticks);
    if (record->stamp_ns != 0) {
      stamp_ns = BeforeStep(record->stamp_ns, stamp_ns, step_ns);
    }
    if (record->kind == RecordKind::kMark) {
      marks_.push_back({stamp_ns, {TextOf(*record), record->text_size()}});
    } else {
      out = PutLine(*record, stamp_ns, out);
      ++lines;
    }
  }
  return {static_cast<size_t>(out - begin), lines, ticks, record == nullptr};
}

inline char* Drain::PutLine(const Record& record, uint64_t stamp_ns,
                            char* out) {
  const NameRef name = record.name;
  out =
      LineFormatter::PutHead(static_cast<int>(record.kind), record.event, out);
  out = name.is_inline()
            ? PutEscaped({TextOf(record), name.size()}, out)
            : PutPlain({pool_.names() + name.offset(), name.size()}, out);
  if (record.kind == RecordKind::kSched) {
    out = formatter_.PutSchedTail(record.processor(), record.state(), stamp_ns,
                                  out);
  } else {
    out = formatter_.PutTransportTail(record.payload, stamp_ns, out);
    if (record.adder_size == Record::kNoAdder) {
      *out++ = '-';
    } else {
      out = PutEscaped(
          {TextOf(record) + record.inline_name_size(), record.adder_size}, out);
    }
  }
  *out++ = '\n';
  return out;
}

size_t Drain::Write(const Batch& batch) {
  return batch.size == 0 ? 0 : sink_->Append({text_.data(), batch.size});
}

// Comes after the write, since the sink may start a new part and commit that.
void Drain::Account(const Batch& batch, size_t kept, const TickLine& line) {
  const uint64_t lost =
      std::count(text_.data() + kept, text_.data() + batch.size, '\n');
  const uint64_t end_ns = line.WallNs(batch.end_ticks);
  Checkpoint& state = journal_->state();
  state.part.written += batch.lines - lost;
  state.part.AddDrop({state.line.wall_ns, end_ns, lost});
  for (const PendingMark& mark : marks_) {
    state.part.AddMark(mark.stamp_ns, mark.reason);
  }
  marks_.clear();
  state.line.ticks = batch.end_ticks;
  state.line.wall_ns = end_ns;
  finished_.clear();
  merger_.Stage(journal_, &finished_);
  written_.fetch_add(batch.lines - lost, std::memory_order_relaxed);
  refused_.fetch_add(lost, std::memory_order_relaxed);
}

void Drain::CountPoolDrops(uint64_t begin_ns, uint64_t end_ns) {
  Checkpoint& state = journal_->state();
  const uint64_t dropped =
      pool_.header()->dropped.load(std::memory_order_relaxed);
  state.part.AddDrop({begin_ns, end_ns, dropped - state.drops_counted});
  state.drops_counted = dropped;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
