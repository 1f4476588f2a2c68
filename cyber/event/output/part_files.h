#ifndef CYBER_EVENT_OUTPUT_PART_FILES_H_
#define CYBER_EVENT_OUTPUT_PART_FILES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cyber/event/format/file_format.h"
#include "cyber/event/format/part_info.h"
#include "cyber/event/format/text.h"
#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

// The paths of one part of a trace.
class PartPaths {
 public:
  PartPaths() = default;
  PartPaths(const std::string& directory, const RunInfo& run,
            TraceFormat format, uint64_t opened_ns);

  // Returns the parts in `directory`, also those without a .meta file. Their
  // format is unknown, so data() and format() mean nothing for them.
  static std::vector<PartPaths> List(const std::string& directory);

  const FileFormat& format() const { return FileFormat::Of(format_); }

  // The trace file, which has the events.
  std::string data() const { return stem_ + format().extension; }
  std::string meta() const { return stem_ + ".meta"; }
  // While the part is open, this hidden file reserves disk space for the next
  // version of the .meta file.
  std::string spare() const;

  // The two formats share the name of the .meta file, so these look at the
  // trace files of both.
  bool Exist() const;
  void Remove() const;
  // Returns the space that all files of the part take.
  uint64_t Bytes() const;
  // Returns when the trace file was last written, or 0 if there is none.
  uint64_t ModifiedNs() const;

 private:
  std::vector<std::string> TraceFiles() const;
  // The .meta file is the last.
  std::vector<std::string> AllFiles() const;

  std::string stem_;
  TraceFormat format_ = TraceFormat::kText;
};

// A run locks this byte of its trace directory while it is alive. Unlike a
// process id, the lock means the same in every container. The shift keeps the
// offset within the range that fcntl() accepts.
inline uint64_t RunLockByte(uint64_t run_id) { return run_id >> 2; }

// The open files of one part. A method that fails leaves the cause in errno.
class PartFiles {
 public:
  PartFiles() = default;

  // Creates the .meta file and then an empty trace file. On failure the result
  // is not open, and the files are removed unless the trace file already
  // existed.
  static PartFiles Create(const PartPaths& paths, const std::string& meta);
  // Opens an existing part and truncates its trace file to `size`. The result
  // is not open if the file is missing or shorter.
  static PartFiles Reopen(const PartPaths& paths, uint64_t size);

  bool is_open() const { return data_.is_open(); }
  bool has_meta() const { return meta_.is_open(); }
  const PartPaths& paths() const { return paths_; }
  uint64_t size() const { return size_; }

  // Opens the files again if the program has closed their descriptors.
  void ReopenIfLost();

  // Closes the trace file. The .meta file can still be saved.
  void AbandonData() { data_ = File(); }

  // Returns false if the trace file has been deleted, replaced or shortened.
  bool IsInPlace() const;

  // Returns how many bytes it kept. After a short write it truncates the file,
  // so that no partial event stays in it.
  size_t Append(Text bytes);

  // Gives the trace file this time of modification.
  void Backdate(uint64_t wall_ns) const;

  // Replaces the .meta file atomically. This works on a full disk, because
  // Create() has reserved the space. If `is_final`, it frees that reserve. If
  // the directory cannot be changed any more, as after setuid(), it overwrites
  // the file instead.
  bool SaveMeta(const std::string& text, bool is_final);

 private:
  PartPaths paths_;
  File data_;
  File meta_;
  uint64_t size_ = 0;
  // This is set while the truncation after a short write has yet to succeed.
  bool has_partial_event_ = false;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_PART_FILES_H_
