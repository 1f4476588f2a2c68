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

}  // namespace

void Merger::Start() {
  const auto& processes = catalog_.processes();
  for (size_t index = 0; index < processes.size(); ++index) {
    if (index == streams_.size()) {
      streams_.emplace_back(processes[index], static_cast<int>(index), growth_,
                            &context_);
    }
    may_have_stops_ |= HasCompactPart(processes[index]);
    const int64_t begin_ns =
        SpanOnTimeline(processes[index].parts.front()).begin_ns;
    heads_.push_back({begin_ns - kOpenEarlyNs, &streams_[index]});
  }
  absl::c_stable_sort(heads_, [](const Head& a, const Head& b) {
    return a.stamp_ns < b.stamp_ns;
  });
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
    ProcessStream* const stream = heads_.front().stream;
    if (!stream->empty()) {
      *out++ = stream->Take();
    }
    if (stream->empty()) {
      CYBER_PERF_RETURN_IF_ERROR(stream->Refill());
    }
    if (!stream->empty()) {
      ReplaceFirst({stream->front().stamp_ns, stream});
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

  const std::vector<Source>& sources = context_.sources.sources();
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
  const auto tally = context_.tallies.find(file.id);
  return tally != context_.tallies.end() ? tally->second : FileTally();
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
