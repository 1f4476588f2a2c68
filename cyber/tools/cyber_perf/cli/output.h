#ifndef CYBER_TOOLS_CYBER_PERF_CLI_OUTPUT_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_OUTPUT_H_

#include <array>
#include <memory>
#include <ostream>
#include <streambuf>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/compression.h"

namespace apollo::cyber::perf {

// Takes a command's result to standard output or to a file. An existing file
// keeps its contents until the first write. A new file is removed again if the
// command fails before that.
class Output : private std::streambuf {
 public:
  Output();
  ~Output() override;

  // This must come first. With an empty path or "-", the result goes to
  // standard output. A path that ends in .gz or .zst gets it compressed.
  absl::Status Open(const std::string& path);

  std::ostream& stream() { return stream_; }
  bool IsTerminal() const;

  // Writes what is buffered. Fails if this or any earlier write failed.
  absl::Status Close();

 private:
  int overflow(int c) override;
  int sync() override;
  absl::Status Write(absl::string_view bytes) const;

  std::string path_;
  int fd_;
  bool created_ = false;
  bool written_ = false;
  absl::Status status_;
  std::unique_ptr<Codec> compressor_;
  std::array<char, 1 << 16> buffer_;
  std::ostream stream_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_OUTPUT_H_
