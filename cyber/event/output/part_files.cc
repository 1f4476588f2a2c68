#include "cyber/event/output/part_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr char kPrefix[] = "cyber_perf_";

// YYYY-MM-DD_HH-MM-SS.nnnnnnnnn. The C library's calendar takes a lock, which a
// forked child may find taken.
std::string FormatStamp(uint64_t wall_ns, int32_t utc_offset_s) {
  const int64_t seconds = std::max<int64_t>(
      static_cast<int64_t>(wall_ns / 1000000000) + utc_offset_s, 0);
  const auto time = static_cast<int>(seconds % 86400);
  auto day = static_cast<int>(seconds / 86400);
  int year = 1970;
  int month = 0;
  for (;;) {
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int lengths[] = {
        31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (day < lengths[month]) {
      break;
    }
    day -= lengths[month];
    month = (month + 1) % 12;
    year += month == 0;
  }
  char text[96];
  std::snprintf(text, sizeof(text), "%04d-%02d-%02d_%02d-%02d-%02d.%09d", year,
                month + 1, day + 1, time / 3600, time / 60 % 60, time % 60,
                static_cast<int>(wall_ns % 1000000000));
  return text;
}

bool Exchange(const std::string& a, const std::string& b) {
  constexpr unsigned kRenameExchange = 2;  // glibc has it only from 2.28.
  return syscall(SYS_renameat2, AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(),
                 kRenameExchange) == 0;
}

}  // namespace

PartPaths::PartPaths(const std::string& directory, const RunInfo& run,
                     uint64_t opened_ns)
    : stem_(directory + '/' + kPrefix +
            FormatStamp(opened_ns, run.utc_offset_s)) {}

std::vector<PartPaths> PartPaths::List(const std::string& directory) {
  std::vector<PartPaths> parts;
  for (const std::string& meta : ListFiles(directory, kPrefix, ".meta")) {
    parts.emplace_back();
    parts.back().stem_ = meta.substr(0, meta.rfind('.'));
  }
  return parts;
}

std::string PartPaths::spare() const {
  return (stem_ + ".spare").insert(stem_.rfind('/') + 1, ".");
}

bool PartPaths::Exist() const {
  return access(data().c_str(), F_OK) == 0 || access(meta().c_str(), F_OK) == 0;
}

void PartPaths::Remove() const {
  // The .meta file goes last: by it List() finds what a death left half done.
  unlink(data().c_str());
  unlink(spare().c_str());
  unlink(meta().c_str());
}

PartFiles PartFiles::Create(const PartPaths& paths, const std::string& meta) {
  PartFiles files;
  files.paths_ = paths;
  // Twice, for the file and its spare.
  if (files.SaveMeta(meta, false) && files.SaveMeta(meta, false)) {
    files.data_ = File(paths.data(), O_WRONLY | O_CREAT | O_EXCL);
  }
  const int cause = errno;
  if (!files.is_open() && cause != EEXIST) {
    paths.Remove();
  }
  errno = cause;
  return files;
}

PartFiles PartFiles::Reopen(const PartPaths& paths, uint64_t size) {
  PartFiles files;
  files.paths_ = paths;
  files.size_ = size;
  files.data_ = File(paths.data(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
  if (files.is_open() && !(files.IsInPlace() && files.data_.Truncate(size))) {
    files.data_ = File();
  }
  return files;
}

bool PartFiles::IsInPlace() const {
  struct stat ours;
  struct stat named;
  return fstat(data_.fd(), &ours) == 0 &&
         stat(paths_.data().c_str(), &named) == 0 &&
         ours.st_dev == named.st_dev && ours.st_ino == named.st_ino &&
         static_cast<uint64_t>(ours.st_size) >= size_;
}

size_t PartFiles::Append(Text lines) {
  if (has_half_line_ && !data_.Truncate(size_)) {
    return 0;
  }
  has_half_line_ = false;
  size_t kept = data_.WriteAt(size_, lines);
  if (kept < lines.size) {
    const int cause = errno;
    while (kept > 0 && lines.data[kept - 1] != '\n') {
      --kept;
    }
    has_half_line_ = !data_.Truncate(size_ + kept);
    errno = cause;
  }
  size_ += kept;
  return kept;
}

bool PartFiles::SaveMeta(std::string text, bool is_final) {
  const std::string spare = paths_.spare();
  const std::string meta = paths_.meta();
  // The two files change places, so each keeps its blocks. Where a filesystem
  // cannot do that, the next call makes a new spare.
  return WriteSpare(std::move(text), is_final) &&
         ((!is_final && Exchange(spare, meta)) ||
          std::rename(spare.c_str(), meta.c_str()) == 0);
}

bool PartFiles::WriteSpare(std::string text, bool is_final) const {
  const File spare(paths_.spare(), O_WRONLY | O_CREAT | O_NOFOLLOW);
  struct stat status;
  if (!spare.is_open() || fstat(spare.fd(), &status) != 0) {
    return false;
  }
  if (!is_final) {
    if (status.st_size == 0) {
      // Without it, a full disk fails only a .meta that outgrows its blocks.
      fallocate(spare.fd(), FALLOC_FL_KEEP_SIZE, 0, kMaxMetaBytes);
    }
    // Padded, because to shorten the file would free the reserve.
    text.resize(std::max<size_t>(text.size(), status.st_size), '\n');
  }
  return spare.WriteAt(0, {text.data(), text.size()}) == text.size() &&
         (!is_final || spare.Truncate(text.size()));
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
