#ifndef CYBER_EVENT_OUTPUT_PART_FILES_H_
#define CYBER_EVENT_OUTPUT_PART_FILES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cyber/event/format/part_info.h"
#include "cyber/event/format/text_encoder.h"
#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

// The paths of one part of a trace.
class PartPaths {
 public:
  PartPaths() = default;
  PartPaths(const std::string& directory, const RunInfo& run,
            uint64_t opened_ns);

  // The parts in `directory` that have a .meta file.
  static std::vector<PartPaths> List(const std::string& directory);

  std::string data() const { return stem_ + ".data"; }
  std::string meta() const { return stem_ + ".meta"; }
  // A hidden file that holds room for the next .meta while the part is open.
  std::string spare() const;

  bool Exist() const;
  void Remove() const;

 private:
  std::string stem_;
};

// While a run writes in a directory it holds a lock on this byte of it. Unlike
// a process id, that means the same in every container.
inline uint64_t RunLockByte(uint64_t run_id) { return run_id >> 2; }

// The open files of one part. Failures leave their cause in errno.
class PartFiles {
 public:
  PartFiles() = default;

  // Makes the .meta file and then an empty .data file, or else neither.
  static PartFiles Create(const PartPaths& paths, const std::string& meta);
  // Cuts the .data file to `size`. Not open if it is shorter.
  static PartFiles Reopen(const PartPaths& paths, uint64_t size);

  bool is_open() const { return data_.is_open(); }
  const PartPaths& paths() const { return paths_; }
  uint64_t size() const { return size_; }

  // False once someone has deleted, replaced or shortened the .data file.
  bool IsInPlace() const;

  // Returns how many bytes it kept. No part of a line stays in the file.
  size_t Append(Text lines);

  // Replaces the .meta file atomically. After two calls this needs no new disk
  // space. The one that `is_final` gives the reserve back.
  bool SaveMeta(std::string text, bool is_final);

 private:
  bool WriteSpare(std::string text, bool is_final) const;

  PartPaths paths_;
  File data_;
  uint64_t size_ = 0;
  bool has_half_line_ = false;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_PART_FILES_H_
