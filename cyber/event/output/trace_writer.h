#ifndef CYBER_EVENT_OUTPUT_TRACE_WRITER_H_
#define CYBER_EVENT_OUTPUT_TRACE_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "cyber/event/buffer/journal.h"
#include "cyber/event/format/file_format.h"
#include "cyber/event/os/posix_file.h"
#include "cyber/event/output/batch_sink.h"
#include "cyber/event/output/part_files.h"

namespace apollo {
namespace cyber {
namespace event {

// Writes one run's trace to disk, as a series of parts. It starts a new part
// when the current one is full or its file has been removed. After a failure it
// tries again with the next batch. Not thread-safe.
//
// A method that returns false has passed the reason to the error handler.
class TraceWriter final : public BatchSink {
 public:
  using ErrorHandler = std::function<void(const std::string& message)>;

  // A batch that would take the trace file past `max_part_bytes` starts a new
  // part; 0 means no limit. `on_error` is called for every failure.
  TraceWriter(Journal* journal, std::string directory, uint64_t max_part_bytes,
              ErrorHandler on_error);

  // Makes sure that the current part has its files. If they have been removed
  // or changed, it starts a new part.
  bool Open();

  // Opens again what the program has closed of our descriptors. One of them
  // tells other processes that this one is alive, so call it now and then.
  void ReopenIfLost();

  // Continues the trace of a dead process from its last checkpoint, in a new
  // part if the last is not in the directory. Call it instead of the first
  // Open().
  bool Resume();

  bool Prepare(size_t size) override;
  size_t Append(Text batch) override;

  // Brings the .meta file up to date.
  void SaveMeta();

  // Ends the trace file, and writes the final .meta file.
  bool Close(PartStatus status);

 private:
  const Checkpoint& checkpoint() const { return journal_->checkpoint(); }
  const FileFormat& format() const {
    return FileFormat::Of(journal_->format());
  }

  bool FinishPart(PartStatus status);
  bool Rotate();
  bool CreateCurrentPart();
  void LockRun();
  bool CreatePart(PartInfo* part, const PauseList& pauses, PartFiles* files);
  PartInfo NextPart() const;
  PauseList NextPauses() const;
  std::string CurrentMeta(PartStatus status) const;
  PartPaths PathsOf(uint64_t opened_ns) const;
  bool Fail(const char* what, const std::string& path) const;

  Journal* const journal_;
  const std::string directory_;
  const uint64_t max_part_bytes_;
  const ErrorHandler on_error_;

  File run_lock_;  // It holds the lock on RunLockByte().
  PartFiles files_;
  std::string saved_meta_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_TRACE_WRITER_H_
