#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_UNPACKER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_UNPACKER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/archive_defect.h"
#include "cyber/tools/cyber_perf/trace/spool.h"

namespace apollo::cyber::perf {

// The name under which standard input is read, whatever kind of file it is.
constexpr char kStandardInput[] = "/dev/stdin";

// Returns kStandardInput for "-", and any other path as it is.
std::string InputPath(const std::string& argument);

// Returns whether `path` is standard input or a pipe.
bool IsPipe(const std::string& path);

// Where the plain bytes of a compressed file or of a pipe are kept.
struct Unpacked {
  std::shared_ptr<const Spool> spool;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::optional<ArchiveDefect> defect;
};

// Gives random access to what has none, by copying it once to a temporary file.
// Copies share those files, so there are only as many as threads unpack at
// once. It is thread-safe. Errors give the cause without the path.
class Unpacker {
 public:
  // The path of a file, its size and the time of its last change.
  using Version = std::tuple<std::string, uint64_t, int64_t>;

  // There is one for the process, because a command may look for its traces
  // several times, and a pipe can be read only once.
  static Unpacker& Shared();

  // Unpacks a compressed file, unless it has done so before. `descriptor` must
  // be at the file's start.
  absl::StatusOr<Unpacked> OfArchive(const Version& version, int descriptor);

  // Waits for the end of a pipe, compressed or not, unless it has read that
  // before. Two threads must not read one pipe at once.
  void ReadPipe(const std::string& path);
  // Returns nothing unless ReadPipe() was called for `path`.
  std::optional<absl::StatusOr<Unpacked>> OfPipe(const std::string& path) const;

  // An error once a temporary file could not be written. That is no fault of a
  // trace, and all further unpacking fails with it.
  absl::Status spool_status() const;

  // Frees the space of all archives that are not open, and clears that error.
  void ForgetArchives();

 private:
  absl::StatusOr<Unpacked> Unpack(int descriptor);
  absl::StatusOr<std::shared_ptr<Spool>> TakeSpool();

  mutable std::mutex mutex_;
  std::map<Version, absl::StatusOr<Unpacked>> archives_;
  std::map<std::string, absl::StatusOr<Unpacked>> pipes_;
  std::vector<std::shared_ptr<Spool>> idle_spools_;
  absl::Status spool_status_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_UNPACKER_H_
