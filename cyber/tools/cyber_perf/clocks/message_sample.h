#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_MESSAGE_SAMPLE_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_MESSAGE_SAMPLE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/file_reader.h"
#include "cyber/tools/cyber_perf/trace/source_registry.h"

namespace apollo::cyber::perf {

// A send or a receipt.
struct Passage {
  int64_t stamp_ns;
  uint64_t seq;
};

// Passages whose seqs rise in small steps, so that they seem to be of one
// writer. There are always several.
using SeqRun = absl::Span<const Passage>;

// What one process sent, or received, on one channel and with one writer id.
struct MessageStream {
  bool is_sent() const { return stage == TransPerf::TRANSMIT_BEGIN; }
  bool MayShareWriterWith(const MessageStream& other) const {
    return channel == other.channel && (writer_id == other.writer_id ||
                                        writer_id == 0 || other.writer_id == 0);
  }

  // Writers that take turns with one another leave no runs. The result is valid
  // until the sample reads on.
  std::vector<SeqRun> Runs() const;

  int process;
  uint32_t channel;
  uint64_t writer_id;
  // Of a receipt's stages, only the earliest that the process records is kept.
  TransPerf stage;
  // These are in the order of time.
  std::vector<Passage> passages = {};
};

// The sends and receipts in some stretches of the traces. Times are on each
// machine's own clock, without its steps. What cannot be read is left out in
// silence, since the analysis itself reports it. Not thread-safe.
class MessageSample {
 public:
  // The catalog must outlive this. Its files must have no MachineClock yet.
  explicit MessageSample(const Catalog& catalog) : catalog_(catalog) {}

  // Returns how many bytes a process's trace would have as text, roughly.
  static uint64_t TextBytesOf(const TraceProcess& process);

  void ReadAll(int process);
  // Reads the blocks that hold `span` and are not known yet, up to a limit.
  void Read(int process, TimeSpan span);

  // A stream keeps its index.
  const std::vector<MessageStream>& streams() const { return streams_; }
  uint64_t bytes_read() const { return context_.bytes_read; }

 private:
  // A piece of a file that has been read.
  struct Stretch {
    uint64_t end_offset;
    TimeSpan span;
  };
  // The key is the offset at which a stretch begins.
  using Stretches = std::map<uint64_t, Stretch>;

  struct ProcessSources {
    explicit ProcessSources(int process) : table(process) {}

    SourceTable table;
    // For each of those, its index in the registry.
    std::vector<uint32_t> indexes;
  };

  void ReadPart(int process, const TraceFile& part, TimeSpan span, int blocks);
  // Returns where the first unread event from `span->begin_ns` on is expected,
  // and moves that beginning past what is known. Returns nothing if all of the
  // span is known.
  static std::optional<uint64_t> NextOffset(const TraceFile& part,
                                            const Stretches& known,
                                            TimeSpan* span);
  // Reads one block from `offset` on. `reader` is kept if it stands there.
  Stretch ReadBlock(int process, const TraceFile& part, uint64_t offset,
                    std::optional<FileReader>* reader);
  void Keep(const Event& event);
  void SortStreamsOf(int process);

  const Catalog& catalog_;
  ReadContext context_;
  std::map<int, ProcessSources> sources_;
  SourceRegistry registry_;
  std::vector<Event> events_;
  // This is by TraceFile::id.
  std::map<int, Stretches> stretches_;
  std::vector<MessageStream> streams_;
  // The key is a source, and whether it sends.
  absl::flat_hash_map<std::pair<uint32_t, bool>, size_t> stream_indexes_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_MESSAGE_SAMPLE_H_
