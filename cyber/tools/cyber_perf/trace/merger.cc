#include "cyber/tools/cyber_perf/trace/merger.h"

#include <algorithm>
#include <array>
#include <thread>

#include "absl/algorithm/container.h"

#include "cyber/base/bounded_queue.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/recorded_usage.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kBatchEvents = 16384;

// A file's first event need not have its earliest stamp.
constexpr int64_t kOpenEarlyNs = 100'000'000;

// One thread pairs the events, and this many decode faster than it does.
constexpr size_t kMaxDecoders = 8;

}  // namespace

Merger::Merger(const Catalog& catalog, Growth growth, const Excerpt* excerpt)
    : catalog_(catalog),
      growth_(growth),
      excerpt_(excerpt),
      decoders_(growth == Growth::kNone
                    ? std::min(catalog.processes().size(), kMaxDecoders)
                    : 0) {}

void Merger::Start() {
  const auto& processes = catalog_.processes();
  for (size_t index = 0; index < processes.size(); ++index) {
    for (const TraceFile& part : processes[index].parts) {
      context_.cursors.try_emplace(part.id);
      context_.tallies.try_emplace(part.id);
    }
    if (index == inputs_.size()) {
      Input& input = inputs_.emplace_back(
          processes[index], static_cast<int>(index), growth_, &context_);
      if (excerpt_ != nullptr) {
        input.stream.Confine(excerpt_->span, excerpt_->prologues[index]);
      }
    }
    may_have_stops_ |= HasCompactPart(processes[index]);
    const int64_t begin_ns =
        SpanOnTimeline(processes[index].parts.front()).begin_ns;
    heads_.push_back({begin_ns - kOpenEarlyNs, &inputs_[index]});
  }
  absl::c_stable_sort(heads_, [](const Head& a, const Head& b) {
    return a.stamp_ns < b.stamp_ns;
  });
  for (size_t i = 0; i < std::min(heads_.size(), 4 * kMaxDecoders); ++i) {
    DecodeAhead(heads_[i].input);
  }
}

// What a crowded table accepts depends on the registry, which only this thread
// may read.
void Merger::DecodeAhead(Input* input) {
  if (registry_.has_all_variants()) {
    input->sources.RefuseFurtherVariants();
  }
  if (input->sources.is_crowded()) {
    input->sources.AcceptNamesOf(&registry_);
  } else if (growth_ == Growth::kNone) {
    input->upcoming = decoders_.Start([input] { return input->stream.Next(); });
  }
}

absl::Status Merger::Refill(Input* input) {
  const absl::StatusOr<absl::Span<const Event>> events =
      input->upcoming.valid() ? input->upcoming.get() : input->stream.Next();
  CYBER_PERF_RETURN_IF_ERROR(events.status());
  if (const absl::Status status =
          registry_.Adopt(input->sources, &input->indexes);
      !status.ok()) {
    return Error(input->process.path, ": ", status.message());
  }
  input->next = events->begin();
  input->end = events->end();
  if (events->empty()) {
    input->stream.Release();
  } else {
    DecodeAhead(input);
  }
  return absl::OkStatus();
}

absl::Status Merger::Next(Batch* batch) {
  if (!started_) {
    Start();
  }
  // A batch does not end between an event and its notes.
  constexpr size_t kMaxNotes = 1 + event::kMaxCauses + RecordedUsage::kMaxNotes;
  batch->events.resize(kBatchEvents + kMaxNotes);
  Event* out = batch->events.data();
  Event* const full = out + kBatchEvents;
  while ((out < full || out[-1].is_note()) && !heads_.empty()) {
    Input& input = *heads_.front().input;
    // A process's events often come several in a row, and need no sifting then.
    int64_t until_ns = INT64_MAX;
    for (size_t child = 1; child < std::min<size_t>(heads_.size(), 3);
         ++child) {
      until_ns = std::min(until_ns, heads_[child].stamp_ns);
    }
    const uint32_t* const indexes = input.indexes.data();
    const Event* next = input.next;
    for (const Event* const end = input.end; next != end;) {
      // The CPU's own prefetcher cannot follow dozens of inputs at once.
      __builtin_prefetch(next + std::min<ptrdiff_t>(24, end - next));
      *out = *next;
      out++->source = indexes[next++->source];
      if (out >= full || next == end || next->stamp_ns > until_ns) {
        break;
      }
    }
    input.next = next;
    if (input.next == input.end) {
      CYBER_PERF_RETURN_IF_ERROR(Refill(&input));
    }
    if (input.next != input.end) {
      ReplaceFirst({input.next->stamp_ns, &input});
      continue;
    }
    const Head last = heads_.back();
    heads_.pop_back();
    if (!heads_.empty()) {
      ReplaceFirst(last);
    }
  }
  batch->events.resize(out - batch->events.data());
  started_ = !batch->events.empty();

  const std::vector<Source>& sources = registry_.sources();
  batch->new_sources.assign(
      sources.begin() + static_cast<ptrdiff_t>(sources_announced_),
      sources.end());
  sources_announced_ = sources.size();
  batch->may_have_stops = may_have_stops_;
  batch->bytes_read = context_.bytes_read;
  return absl::OkStatus();
}

inline void Merger::ReplaceFirst(Head head) {
  Head* const heap = heads_.data();
  const size_t size = heads_.size();
  size_t hole = 0;
  for (size_t child = 1; child < size; child = 2 * hole + 1) {
    // This avoids a branch, since the CPU cannot predict the earlier child.
    child +=
        heap[std::min(child + 1, size - 1)].stamp_ns < heap[child].stamp_ns;
    if (head.stamp_ns <= heap[child].stamp_ns) {
      break;
    }
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = head;
}

FileTally Merger::TallyOf(const TraceFile& file) const {
  const auto found = context_.tallies.find(file.id);
  FileTally tally =
      found != context_.tallies.end() ? found->second : FileTally();
  if (excerpt_ != nullptr && !tally.read_from_start_to_end) {
    tally.events =
        file.meta ? file.meta->written.value_or(tally.events) : tally.events;
    tally.closed = file.closing_ns.has_value();
  }
  return tally;
}

void Merger::Forget(const TraceFile& file) {
  context_.cursors.erase(file.id);
  context_.tallies.erase(file.id);
}

absl::Status ReadAhead(Merger* merger,
                       const std::function<void(const Batch&)>& consume) {
  // The batches circle between the two threads. A null one marks the end; it
  // has room, because the reader then holds one batch back.
  std::array<Batch, 6> batches;
  base::BoundedQueue<Batch*> empty, filled;
  empty.Init(batches.size(), new base::BlockWaitStrategy());
  filled.Init(batches.size(), new base::BlockWaitStrategy());
  for (Batch& batch : batches) {
    empty.Enqueue(&batch);
  }

  absl::Status status;
  std::thread reader([&] {
    for (Batch* batch = nullptr; empty.WaitDequeue(&batch);
         filled.Enqueue(batch)) {
      status = merger->Next(batch);
      if (!status.ok() || batch->events.empty()) {
        break;
      }
    }
    filled.Enqueue(nullptr);
  });
  for (Batch* batch = nullptr; filled.WaitDequeue(&batch) && batch != nullptr;
       empty.Enqueue(batch)) {
    consume(*batch);
  }
  reader.join();
  return status;
}

}  // namespace apollo::cyber::perf
