#include "cyber/tools/cyber_perf/trace/merger.h"

#include <algorithm>
#include <utility>

#include "cyber/tools/cyber_perf/trace/timeline.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kBatchEvents = 16384;

// A file's first line need not have its earliest stamp.
constexpr int64_t kOpenEarlyNs = 100'000'000;

}  // namespace

Merger::Merger(Catalog* catalog, Growth growth)
    : catalog_(*catalog), growth_(growth) {}

void Merger::Start() {
  auto& processes = catalog_.processes();
  for (size_t index = 0; index < processes.size(); ++index) {
    if (index == streams_.size()) {
      streams_.emplace_back(&processes[index], static_cast<int>(index), growth_,
                            &context_);
    }
    const int64_t begin_ns =
        SpanOnTimeline(processes[index].parts.front()).begin_ns;
    heads_.push_back({begin_ns - kOpenEarlyNs, &streams_[index]});
  }
  std::stable_sort(
      heads_.begin(), heads_.end(),
      [](const Head& a, const Head& b) { return a.stamp_ns < b.stamp_ns; });
}

bool Merger::Next(Batch* batch) {
  if (!started_) {
    Start();
  }
  batch->events.resize(kBatchEvents);
  Event* out = batch->events.data();
  Event* const full = out + kBatchEvents;
  while (out != full && !heads_.empty()) {
    ProcessStream* const stream = heads_.front().stream;
    if (!stream->empty()) {
      *out++ = stream->Take();
    }
    if (!stream->empty() || stream->Advance()) {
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

  const std::vector<Source>& sources = context_.sources.sources();
  started_ = !batch->events.empty() && refusal().empty();
  if (started_) {
    batch->new_sources.assign(
        sources.begin() + static_cast<ptrdiff_t>(sources_announced_),
        sources.end());
    sources_announced_ = sources.size();
    batch->bytes_read = context_.bytes_read;
  }
  return started_;
}

inline void Merger::ReplaceFirst(Head head) {
  Head* const heap = heads_.data();
  const size_t size = heads_.size();
  size_t hole = 0;
  for (size_t child = 1; child < size; child = 2 * hole + 1) {
    // Without a branch, since which child is earlier cannot be foreseen.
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

}  // namespace apollo::cyber::perf
