#ifndef CYBER_EVENT_OUTPUT_TRACE_WRITER_H_
#define CYBER_EVENT_OUTPUT_TRACE_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "cyber/event/buffer/journal.h"
#include "cyber/event/os/posix_file.h"
#include "cyber/event/output/drain.h"
#include "cyber/event/output/part_files.h"

namespace apollo {
namespace cyber {
namespace event {

// Keeps one run's trace on disk, as the journal describes it: starts a new part
// when the current one is full or has vanished, and after a failure tries again
// with the next lines. One thread at a time.
class TraceWriter final : public LineSink {
 public:
  using ErrorHandler = std::function<void(const std::string& message)>;

  // No .data file grows past `max_part_bytes`; 0 means no limit. `on_error`
  // hears of every failure.
  TraceWriter(Journal* journal, std::string directory, uint64_t max_part_bytes,
              ErrorHandler on_error);

  // Creates the current part, unless it is open and in place.
  bool Open();

  // Instead of Open(), continues where a dead process stopped.
  bool Resume();

  size_t Append(Text lines) override;

  // Brings the .meta file up to date, if the part is open.
  void SaveMeta();

  // Writes the closing stamp and the final .meta file.
  bool Close(PartStatus status);

 private:
  bool Finish(PartStatus status);
  bool Rotate();
  void ForgetPart();
  bool CreatePart(PartInfo* part, PartFiles* files);
  PartInfo NextPart() const;
  PartPaths PathsOf(uint64_t opened_ns) const;
  bool Fail(const char* what, const std::string& path) const;

  Journal* const journal_;
  Checkpoint& state_;
  const std::string directory_;
  const uint64_t max_part_bytes_;
  const ErrorHandler on_error_;

  File run_lock_;
  PartFiles files_;
  std::string saved_meta_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_TRACE_WRITER_H_
