#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_FILE_READER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_FILE_READER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/decoder.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/file_tally.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/ledger.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// How far the reading of a file has got.
struct FileCursor {
  uint64_t offset = 0;
  bool finished = false;
};

// What the readers of all files share. Several threads may read files of
// different processes, if both maps have an entry for each file already.
struct ReadContext {
  // These two order nothing, so any memory order would do.
  std::atomic<uint64_t> bytes_read = 0;
  // How many more files may stay open between two reads.
  std::atomic<int64_t> spare_descriptors = InputFile::DescriptorsToSpare();
  // Both are by TraceFile::id.
  std::unordered_map<int, FileCursor> cursors;
  std::unordered_map<int, FileTally> tallies;
};

// Feeds a file to its decoder, a block at a time, from its cursor on. If that
// lies within a line or a frame, reading begins with the next.
class FileReader {
 public:
  FileReader(const TraceFile& file, SourceTable* sources, ReadContext* context);
  ~FileReader() { Close(); }

  // Appends the events of the next block. Returns false if the file has no more
  // for now. A failure to read is noted in the tally, and ends only this file;
  // the error is for a passed limit.
  absl::StatusOr<bool> Read(std::vector<Event>* events);

  // Gives up the file descriptor until the next Read().
  void Close();

  // Accounts for the end of the file, which will grow no more.
  void Finish();

  const TraceFile& file() const { return file_; }
  FileTally& tally() { return tally_; }

 private:
  absl::StatusOr<size_t> Decode(size_t size, Block* block,
                                std::vector<Event>* events);

  const TraceFile& file_;
  ReadContext& context_;
  FileCursor& cursor_;
  FileTally& tally_;
  const bool began_at_start_;
  Ledger ledger_;
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<InputFile> input_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_FILE_READER_H_
