#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_INPUT_FILE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_INPUT_FILE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// Room for a block of a file, padded as the line parser needs.
class Block {
 public:
  explicit Block(size_t capacity);

 private:
  friend class InputFile;
  std::vector<char> bytes_;
};

// A regular file, open for reading.
class InputFile {
 public:
  // Never blocks, even on a pipe. Check `problem` afterwards.
  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  // Why opening or reading failed, or empty.
  const std::string& problem() const { return problem_; }

  // As they were at opening.
  uint64_t size() const { return size_; }
  int64_t modified_ns() const { return modified_ns_; }

  // Fills `block` from `offset` on, unless the file ends or fails first.
  absl::string_view Read(uint64_t offset, Block* block);

 private:
  int descriptor_;
  uint64_t size_ = 0;
  int64_t modified_ns_ = 0;
  std::string problem_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_INPUT_FILE_H_
