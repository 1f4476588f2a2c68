#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_NEW_FILE_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_NEW_FILE_H_

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string_view>

#include "absl/status/status.h"

namespace apollo::cyber::perf {

// A file that appears whole or not at all. It is written under a hidden name,
// and removed again unless it is published.
class NewFile {
 public:
  // Creates the folders that are missing.
  explicit NewFile(std::filesystem::path path);
  ~NewFile();
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;

  void Append(std::string_view bytes);
  uint64_t size() const { return size_; }

  // Has the first failure so far, with the file's path.
  const absl::Status& status() const { return status_; }

  // Waits until the bytes are on the disk. Nothing may be appended after it.
  absl::Status Close();
  // Gives the closed file its name, unless another has that.
  absl::Status Publish();

 private:
  void Check(bool has_succeeded);

  const std::filesystem::path path_;
  std::filesystem::path hidden_path_;
  std::FILE* file_ = nullptr;
  uint64_t size_ = 0;
  absl::Status status_;
};

// Returns whether something has this name, if only a link that leads nowhere.
bool IsTaken(const std::filesystem::path& path);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_NEW_FILE_H_
