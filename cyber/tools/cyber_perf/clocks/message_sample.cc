#include "cyber/tools/cyber_perf/clocks/message_sample.h"

#include <algorithm>
#include <climits>
#include <tuple>

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

namespace {

constexpr uint64_t kTextBytesPerCompactByte = 10;
// Finding a span takes a few blocks, and the rest are for the span itself.
constexpr int kMaxBlocksPerRead = 12;

// A longer jump is not loss, but another writer or another stretch.
constexpr uint64_t kLongestSeqStep = 32;
constexpr size_t kShortestRun = 8;

uint64_t BlockBytesOf(const TraceFile& part) {
  return part.format == TraceFormat::kText ? 256 << 10 : 32 << 10;
}

}  // namespace

std::vector<SeqRun> MessageStream::Runs() const {
  std::vector<SeqRun> runs;
  for (size_t begin = 0, end = 1; end <= passages.size(); ++end) {
    if (end < passages.size() && passages[end].seq > passages[end - 1].seq &&
        passages[end].seq - passages[end - 1].seq <= kLongestSeqStep) {
      continue;
    }
    // Either end may be the message of another writer that broke the run.
    if (end - begin >= kShortestRun) {
      runs.emplace_back(&passages[begin + 1], end - begin - 2);
    }
    begin = end;
  }
  return runs;
}

uint64_t MessageSample::TextBytesOf(const TraceProcess& process) {
  uint64_t bytes = 0;
  for (const TraceFile& part : process.parts) {
    bytes += part.size *
             (part.format == TraceFormat::kText ? 1 : kTextBytesPerCompactByte);
  }
  return bytes;
}

void MessageSample::ReadAll(int process) {
  for (const TraceFile& part : catalog_.processes()[process].parts) {
    ReadPart(process, part, {0, kMaxStampNs}, INT_MAX);
  }
  SortStreamsOf(process);
}

void MessageSample::Read(int process, TimeSpan span) {
  const uint64_t bytes_before = bytes_read();
  for (const TraceFile& part : catalog_.processes()[process].parts) {
    ReadPart(process, part, span, kMaxBlocksPerRead);
  }
  if (bytes_read() > bytes_before) {
    SortStreamsOf(process);
  }
}

void MessageSample::ReadPart(int process, const TraceFile& part, TimeSpan span,
                             int blocks) {
  span = span.Within(SpanOnTimeline(part));
  Stretches& known = stretches_[part.id];
  std::optional<FileReader> reader;
  for (; blocks > 0 && part.has_stamps; --blocks) {
    const std::optional<uint64_t> offset = NextOffset(part, known, &span);
    if (!offset) {
      return;
    }
    known[*offset] = ReadBlock(process, part, *offset, &reader);
  }
}

std::optional<uint64_t> MessageSample::NextOffset(const TraceFile& part,
                                                  const Stretches& known,
                                                  TimeSpan* span) {
  const TimeSpan whole = SpanOnTimeline(part);
  // What is wanted lies between the end of one stretch and the next stretch.
  uint64_t low_offset = 0;
  int64_t low_ns = whole.begin_ns;
  uint64_t high_offset = part.size;
  int64_t high_ns = whole.end_ns;
  for (const auto& [offset, stretch] : known) {
    if (offset > low_offset && stretch.span.begin_ns > span->begin_ns) {
      high_offset = offset;
      high_ns = std::min(high_ns, stretch.span.begin_ns);
      break;
    }
    low_offset = std::max(low_offset, stretch.end_offset);
    low_ns = std::max(low_ns, stretch.span.end_ns);
    span->begin_ns = std::max(span->begin_ns, low_ns);
  }
  if (span->empty() || low_offset >= high_offset) {
    return std::nullopt;
  }
  const uint64_t room = high_offset - low_offset;
  const auto ahead = static_cast<uint64_t>(
      Prorated(static_cast<int64_t>(room),
               std::min(span->begin_ns, high_ns) - low_ns, high_ns - low_ns));
  // To aim early costs less than to come back.
  const uint64_t lead = BlockBytesOf(part) / 4;
  return low_offset + (ahead > 3 * lead ? ahead - lead : 0);
}

MessageSample::Stretch MessageSample::ReadBlock(
    int process, const TraceFile& part, uint64_t offset,
    std::optional<FileReader>* reader) {
  FileCursor& cursor = context_.cursors[part.id];
  auto& [table, indexes] = sources_.try_emplace(process, process).first->second;
  if (!*reader || cursor.offset != offset) {
    reader->reset();
    cursor = {offset, /*finished=*/false};
    reader->emplace(part, &table, &context_);
  }
  events_.clear();
  bool has_more = true;
  while (has_more &&
         (events_.empty() || cursor.offset < offset + BlockBytesOf(part))) {
    has_more = (*reader)->Read(&events_).value_or(false);
  }
  if (!registry_.Adopt(table, &indexes).ok()) {
    return {UINT64_MAX, {}};
  }

  Stretch stretch = {has_more ? cursor.offset : UINT64_MAX, {}};
  for (Event& event : events_) {
    stretch.span.Cover({event.stamp_ns, event.stamp_ns});
    if (event.type == EventType::TRANS_EVENT && event.is_event()) {
      event.source = indexes[event.source];
      Keep(event);
    }
  }
  return stretch;
}

void MessageSample::Keep(const Event& event) {
  const TransPerf stage = event.stage();
  const bool is_sent = stage == TransPerf::TRANSMIT_BEGIN;
  if (!is_sent &&
      (stage < TransPerf::MESSAGE_ARRIVE || stage > TransPerf::NOTIFY)) {
    return;
  }
  const auto [entry, is_new] =
      stream_indexes_.try_emplace({event.source, is_sent}, streams_.size());
  if (is_new) {
    const Source& source = registry_.sources()[event.source];
    streams_.push_back(
        {source.process, source.name_index, source.writer_id, stage});
  }
  MessageStream& stream = streams_[entry->second];
  if (stage < stream.stage) {
    stream.stage = stage;
    stream.passages.clear();
  }
  if (stage == stream.stage) {
    stream.passages.push_back({event.stamp_ns, event.seq});
  }
}

// Stretches are read in any order, and may overlap.
void MessageSample::SortStreamsOf(int process) {
  const auto is_earlier = [](const Passage& a, const Passage& b) {
    return std::tie(a.stamp_ns, a.seq) < std::tie(b.stamp_ns, b.seq);
  };
  const auto is_same = [](const Passage& a, const Passage& b) {
    return a.stamp_ns == b.stamp_ns && a.seq == b.seq;
  };
  for (MessageStream& stream : streams_) {
    if (stream.process == process) {
      std::vector<Passage>& all = stream.passages;
      const auto unsorted =
          std::is_sorted_until(all.begin(), all.end(), is_earlier);
      std::stable_sort(unsorted, all.end(), is_earlier);
      std::inplace_merge(all.begin(), unsorted, all.end(), is_earlier);
      all.erase(std::unique(all.begin(), all.end(), is_same), all.end());
    }
  }
}

}  // namespace apollo::cyber::perf
