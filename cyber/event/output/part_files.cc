#include "cyber/event/output/part_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iterator>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr char kPrefix[] = "cyber_perf_";

// Returns YYYY-MM-DD_HH-MM-SS.nnnnnnnnn. It avoids the C library's calendar
// functions, which take a lock that a forked child may find held.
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

bool ExchangeFiles(const std::string& a, const std::string& b) {
  // glibc declares renameat2() and RENAME_EXCHANGE only from version 2.28.
  constexpr unsigned kRenameExchange = 2;
  return syscall(SYS_renameat2, AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(),
                 kRenameExchange) == 0;
}

}  // namespace

PartPaths::PartPaths(const std::string& directory, const RunInfo& run,
                     TraceFormat format, uint64_t opened_ns)
    : stem_(directory + '/' + kPrefix +
            FormatStamp(opened_ns, run.utc_offset_s)),
      format_(format) {}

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
  const auto has_file = [this](TraceFormat format) {
    return access((stem_ + FileFormat::Of(format).extension).c_str(), F_OK) ==
           0;
  };
  return access(meta().c_str(), F_OK) == 0 ||
         std::any_of(std::begin(kTraceFormats), std::end(kTraceFormats),
                     has_file);
}

void PartPaths::Remove() const {
  // The .meta file goes last, so that List() still finds the part if the
  // process dies in between.
  for (const TraceFormat format : kTraceFormats) {
    unlink((stem_ + FileFormat::Of(format).extension).c_str());
  }
  unlink(spare().c_str());
  unlink(meta().c_str());
}

PartFiles PartFiles::Create(const PartPaths& paths, const std::string& meta) {
  PartFiles files;
  files.paths_ = paths;
  // Saving twice reserves space for both the .meta file and its spare.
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

void PartFiles::ReplaceFinalMeta(const PartPaths& paths,
                                 const std::string& meta) {
  PartFiles files;
  files.paths_ = paths;
  if (!files.SaveMeta(meta, true)) {
    unlink(paths.spare().c_str());
  }
}

bool PartFiles::IsInPlace() const {
  struct stat ours;
  struct stat named;
  return fstat(data_.fd(), &ours) == 0 &&
         stat(paths_.data().c_str(), &named) == 0 &&
         ours.st_dev == named.st_dev && ours.st_ino == named.st_ino &&
         static_cast<uint64_t>(ours.st_size) >= size_;
}

size_t PartFiles::Append(Text bytes) {
  if (has_partial_event_ && !data_.Truncate(size_)) {
    return 0;
  }
  has_partial_event_ = false;
  size_t kept = data_.WriteAt(size_, bytes);
  if (kept < bytes.size) {
    const int cause = errno;
    kept = paths_.format().intact_prefix_size({bytes.data, kept});
    has_partial_event_ = !data_.Truncate(size_ + kept);
    errno = cause;
  }
  size_ += kept;
  return kept;
}

bool PartFiles::SaveMeta(std::string text, bool is_final) {
  const std::string spare = paths_.spare();
  const std::string meta = paths_.meta();
  // Exchanging the two files lets each keep its reserved blocks. If the
  // filesystem cannot do that, the spare is renamed and the next call makes a
  // new one.
  return WriteSpare(std::move(text), is_final) &&
         ((!is_final && ExchangeFiles(spare, meta)) ||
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
      // A failure here is tolerable: on a full disk, saving then fails only
      // when the text outgrows the blocks that the file already has.
      fallocate(spare.fd(), FALLOC_FL_KEEP_SIZE, 0, kMaxMetaBytes);
    }
    // Pad with blank lines, because truncating the file would free its reserve.
    text.resize(std::max<size_t>(text.size(), status.st_size), '\n');
  }
  return spare.WriteAt(0, {text.data(), text.size()}) == text.size() &&
         (!is_final || spare.Truncate(text.size()));
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
