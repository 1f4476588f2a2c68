#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_INPUT_FILE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_INPUT_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/trace/archive_defect.h"

namespace apollo::cyber::perf {

class Spool;
struct Unpacked;

// Holds some bytes of a file. A decoder may load whole words, so kPadding more
// bytes after them are readable, and the first of those is zero.
class Block {
 public:
  static constexpr size_t kPadding = 8;

  explicit Block(size_t capacity) : buffer_(capacity + kPadding) {}

  // Holds a copy of `bytes`.
  explicit Block(std::string_view bytes)
      : buffer_(bytes.begin(), bytes.end()), size_(bytes.size()) {
    buffer_.resize(size_ + kPadding);
  }

  absl::string_view bytes() const { return {buffer_.data(), size_}; }
  std::string_view view() const { return {buffer_.data(), size_}; }

  // Whether the read gave fewer bytes than it could have.
  bool reaches_end() const { return reaches_end_; }

 private:
  friend class InputFile;

  std::vector<char> buffer_;
  size_t size_ = 0;
  bool reaches_end_ = false;
};

// A file, open for reading. If it is compressed, sizes and offsets are those of
// its plain bytes. All calls are thread-safe. Errors give the cause without the
// path.
class InputFile {
 public:
  // The first call for a compressed file unpacks it, and later ones are cheap.
  // It never waits for a pipe, and opens only one that InspectPipe() has read.
  static absl::StatusOr<std::unique_ptr<InputFile>> Open(
      const std::string& path);

  // Opens a regular file without unpacking it.
  static absl::StatusOr<std::unique_ptr<InputFile>> OpenAsStored(
      const std::string& path);

  // Returns how many files a reader may keep open and leave the program room.
  static int64_t DescriptorsToSpare();

  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  // These are as they were when the file was opened. The time is 0 for a
  // compressed file or a pipe.
  uint64_t size() const { return size_; }
  int64_t modified_ns() const { return modified_ns_; }

  // If it is set, the file has only what could be unpacked.
  const std::optional<ArchiveDefect>& defect() const { return defect_; }

  // Fills `block` from `offset` on, with at most `limit` bytes, unless the file
  // ends first. After an error, `block` has the bytes that could be read.
  absl::Status Read(uint64_t offset, Block* block,
                    size_t limit = SIZE_MAX) const;

 private:
  explicit InputFile(int descriptor) : descriptor_(descriptor) {}
  explicit InputFile(const Unpacked& unpacked);

  static absl::StatusOr<std::unique_ptr<InputFile>> Of(
      const absl::StatusOr<Unpacked>& unpacked);

  // If it is set, it owns the descriptor, and has the bytes from `begin_` on.
  const std::shared_ptr<const Spool> spool_;
  const int descriptor_;
  const uint64_t begin_ = 0;
  uint64_t size_ = 0;
  int64_t modified_ns_ = 0;
  const std::optional<ArchiveDefect> defect_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_INPUT_FILE_H_
