#ifndef CYBER_EVENT_TESTING_IN_MEMORY_RECORDER_H_
#define CYBER_EVENT_TESTING_IN_MEMORY_RECORDER_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/name_table.h"
#include "cyber/event/buffer/thread_writer.h"
#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/output/drain.h"
#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace event {

// The wall time at which the ticks of an InMemoryRecorder are zero.
constexpr uint64_t kStartNs = 1700000000000000000;

// These ids have unusual names. Any other id N is named taskN or /chN.
constexpr uint64_t kUnknownId = 900001;
constexpr uint64_t kControlCharactersId = 900002;
constexpr uint64_t kLongNameId = 900003;

inline std::string LookUp(RecordKind kind, uint64_t id) {
  switch (id) {
    case kUnknownId:
      return "";
    case kControlCharactersId:
      return "a\tb\nc";
    case kLongNameId:
      return std::string(5000, 'n');
    default:
      return (kind == RecordKind::kSched ? "task" : "/ch") + std::to_string(id);
  }
}

// Returns a DISPATCH event.
inline EventArgs Message(uint64_t channel, uint64_t seq,
                         uint64_t stamp_ns = 0) {
  return {RecordKind::kTransport, static_cast<int>(TransPerf::DISPATCH),
          channel, seq, stamp_ns};
}

// A pool and a drain that writes to a string, with no file and no IO thread.
// The test supplies the ticks, which are nanoseconds after kStartNs.
class InMemoryRecorder : public BatchSink {
 public:
  struct Line {
    std::string name;
    uint64_t seq;
    uint64_t ticks;
  };

  explicit InMemoryRecorder(size_t pages = 16,
                            std::chrono::nanoseconds max_wait = {},
                            TraceFormat format = TraceFormat::kText,
                            PoolBacking* backing = nullptr)
      : memory_(pages),
        pool(Formatted(&memory_, format)),
        chunks(pool, max_wait, &backlog, backing),
        names(new NameTable(pool, backing)),
        journal(pool),
        drain(pool, &journal, this) {}

  ThreadWriter NewWriter() {
    ThreadWriter writer;
    writer.Attach({&chunks, names.get(), LookUp});
    return writer;
  }

  void DrainUpTo(uint64_t ticks, int64_t step_ns = 0,
                 const ProcessStop* stop = nullptr) {
    drain.Pass(converter_.Advance({ticks, ticks, kStartNs + ticks + step_ns}),
               &chunks, stop);
  }

  // Parses `text`, which must hold only transport events.
  std::vector<Line> Lines() const {
    std::vector<Line> lines;
    std::istringstream in(text);
    std::string ignored;
    Line line;
    while (in >> ignored >> ignored >> line.name >> line.seq >> line.ticks >>
           ignored) {
      line.ticks -= kStartNs;
      lines.push_back(line);
    }
    return lines;
  }

  std::vector<uint64_t> Seqs() const {
    std::vector<uint64_t> seqs;
    for (const Line& line : Lines()) {
      seqs.push_back(line.seq);
    }
    return seqs;
  }

  uint64_t capacity() const { return pool.chunk_count() * Chunk::kCapacity; }
  uint64_t dropped() const { return journal.checkpoint().part.dropped; }

  bool Prepare(size_t) override { return !is_refusing; }

  size_t Append(Text batch) override {
    text.append(batch.data, batch.size);
    batch_ends.push_back(text.size());
    return batch.size;
  }

 private:
  static PoolView Formatted(std::vector<Chunk>* memory, TraceFormat format) {
    const PoolView view(memory->data(), memory->size() * sizeof(Chunk));
    view.Format({}, {}, format, {1, kStartNs + 1, 1.0});
    return view;
  }

  std::vector<Chunk> memory_;
  TickConverter converter_{{0, 0, kStartNs}, {1, 1, kStartNs + 1}};

 public:
  const PoolView pool;
  time_internal::Wakeup backlog;
  ChunkPool chunks;
  const std::unique_ptr<NameTable> names;
  Journal journal;
  Drain drain;
  std::string text;
  std::vector<size_t> batch_ends;
  bool is_refusing = false;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_IN_MEMORY_RECORDER_H_
