#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_SPOOL_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_SPOOL_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// A temporary file under $TMPDIR, or else /tmp. It has no name, so it is gone
// however the program ends. One thread at a time may change it, while any may
// read what is there. Errors name the directory and say what to do.
class Spool {
 public:
  static absl::StatusOr<std::shared_ptr<Spool>> Create();

  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  // Fails rather than take the last of the disk, which a recorder may need.
  absl::Status Append(absl::string_view bytes);
  // Gives back the space of the bytes from `size` on.
  void Truncate(uint64_t size);

  uint64_t size() const { return size_; }
  int descriptor() const { return descriptor_; }

 private:
  Spool(std::string directory, int descriptor)
      : directory_(std::move(directory)), descriptor_(descriptor) {}

  const std::string directory_;
  const int descriptor_;
  uint64_t size_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_SPOOL_H_
