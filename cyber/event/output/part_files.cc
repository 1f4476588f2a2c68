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
#include <set>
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

// Without permission to look, it is enough that the file still has some name.
bool IsAt(const File& file, const std::string& path) {
  struct stat ours;
  struct stat named;
  if (fstat(file.fd(), &ours) != 0) {
    return false;
  }
  return stat(path.c_str(), &named) == 0
             ? ours.st_dev == named.st_dev && ours.st_ino == named.st_ino
             : errno == EACCES && ours.st_nlink > 0;
}

bool OverwriteMeta(const File& file, std::string text, bool is_final) {
  struct stat status;
  if (fstat(file.fd(), &status) != 0) {
    return false;
  }
  if (!is_final) {
    if (status.st_size == 0) {
      // A failure here is tolerable: on a full disk, saving then fails only
      // when the text outgrows the blocks that the file already has.
      fallocate(file.fd(), FALLOC_FL_KEEP_SIZE, 0, kMaxMetaBytes);
    }
    // Pad with blank lines, because truncating the file would free its reserve.
    text.resize(std::max<size_t>(text.size(), status.st_size), '\n');
  }
  return file.WriteAt(0, {text.data(), text.size()}) == text.size() &&
         (!is_final || file.Truncate(text.size()));
}

File OpenExisting(const std::string& path) {
  return File(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
}

}  // namespace

PartPaths::PartPaths(const std::string& directory, const RunInfo& run,
                     TraceFormat format, uint64_t opened_ns)
    : stem_(directory + '/' + kPrefix +
            FormatStamp(opened_ns, run.utc_offset_s)),
      format_(format) {}

std::vector<PartPaths> PartPaths::List(const std::string& directory) {
  std::set<std::string> stems;
  for (const std::string& path : ListFiles(directory, kPrefix, "")) {
    const size_t dot = std::min(path.rfind('.'), path.size());
    const auto has_extension = [&](TraceFormat format) {
      return path.substr(dot) == FileFormat::Of(format).extension;
    };
    if (path.substr(dot) == ".meta" ||
        std::any_of(std::begin(kTraceFormats), std::end(kTraceFormats),
                    has_extension)) {
      stems.insert(path.substr(0, dot));
    }
  }
  std::vector<PartPaths> parts;
  for (const std::string& stem : stems) {
    parts.emplace_back();
    parts.back().stem_ = stem;
  }
  return parts;
}

std::string PartPaths::spare() const {
  return (stem_ + ".spare").insert(stem_.rfind('/') + 1, ".");
}

std::vector<std::string> PartPaths::TraceFiles() const {
  std::vector<std::string> paths;
  for (const TraceFormat format : kTraceFormats) {
    paths.push_back(stem_ + FileFormat::Of(format).extension);
  }
  return paths;
}

std::vector<std::string> PartPaths::AllFiles() const {
  std::vector<std::string> paths = TraceFiles();
  paths.insert(paths.end(), {spare(), meta()});
  return paths;
}

bool PartPaths::Exist() const {
  const std::vector<std::string> paths = AllFiles();
  return std::any_of(paths.begin(), paths.end(), [](const std::string& path) {
    return access(path.c_str(), F_OK) == 0;
  });
}

void PartPaths::Remove() const {
  // If the process dies in between, the .meta file still says whose the part
  // is.
  for (const std::string& path : AllFiles()) {
    unlink(path.c_str());
  }
}

uint64_t PartPaths::Bytes() const {
  uint64_t bytes = 0;
  for (const std::string& path : AllFiles()) {
    const FileStatus file = StatusOf(path);
    bytes += std::max(file.size, file.allocated_bytes);
  }
  return bytes;
}

uint64_t PartPaths::ModifiedNs() const {
  uint64_t latest_ns = 0;
  for (const std::string& path : TraceFiles()) {
    latest_ns = std::max(latest_ns, StatusOf(path).modified_ns);
  }
  return latest_ns;
}

PartFiles PartFiles::Create(const PartPaths& paths, const std::string& meta) {
  PartFiles files;
  files.paths_ = paths;
  // Saving twice reserves space for both the .meta file and its spare.
  if (files.SaveMeta(meta, false) && files.SaveMeta(meta, false)) {
    files.data_ = File(paths.data(), O_WRONLY | O_CREAT | O_EXCL);
  }
  const int cause = errno;
  if (!files.is_open()) {
    files = PartFiles();
    if (cause != EEXIST) {
      paths.Remove();
    }
  }
  errno = cause;
  return files;
}

PartFiles PartFiles::Reopen(const PartPaths& paths, uint64_t size) {
  PartFiles files;
  files.paths_ = paths;
  files.size_ = size;
  files.data_ = OpenExisting(paths.data());
  if (files.is_open() && !(files.IsInPlace() && files.data_.Truncate(size))) {
    files.data_ = File();
  }
  return files;
}

void PartFiles::ReopenIfLost() {
  // Both are let go first, because a new descriptor may get a lost one's
  // number.
  const bool is_data_lost = data_.ForgetIfLost();
  const bool is_meta_lost = meta_.ForgetIfLost();
  if (is_data_lost) {
    data_ = OpenExisting(paths_.data());
  }
  if (is_meta_lost) {
    meta_ = OpenExisting(paths_.meta());
  }
}

bool PartFiles::IsInPlace() const {
  struct stat status;
  return IsAt(data_, paths_.data()) && fstat(data_.fd(), &status) == 0 &&
         static_cast<uint64_t>(status.st_size) >= size_;
}

size_t PartFiles::Append(Text bytes) {
  if (has_partial_event_ && !data_.Truncate(size_)) {
    return 0;
  }
  has_partial_event_ = false;
  size_t kept = data_.WriteAt(size_, bytes);
  if (kept < bytes.size && errno == EBADF) {
    ReopenIfLost();
    kept = data_.WriteAt(size_, bytes);
  }
  if (kept < bytes.size) {
    const int cause = errno;
    kept = paths_.format().intact_prefix_size({bytes.data, kept});
    has_partial_event_ = !data_.Truncate(size_ + kept);
    errno = cause;
  }
  size_ += kept;
  return kept;
}

void PartFiles::Backdate(uint64_t wall_ns) const {
  timespec times[2] = {{0, UTIME_OMIT}, {}};
  times[1].tv_sec = static_cast<time_t>(wall_ns / 1000000000);
  times[1].tv_nsec = static_cast<int64_t>(wall_ns % 1000000000);
  futimens(data_.fd(), times);
}

bool PartFiles::SaveMeta(const std::string& text, bool is_final) {
  const std::string spare_path = paths_.spare();
  const std::string meta_path = paths_.meta();
  // A part that was moved or deleted as a whole does not come back.
  const bool is_gone = !is_open() && has_meta() && !IsAt(meta_, meta_path);
  File spare =
      is_gone ? File() : File(spare_path, O_WRONLY | O_CREAT | O_NOFOLLOW);
  if (spare.is_open()) {
    if (!OverwriteMeta(spare, text, is_final)) {
      return false;
    }
    // Exchanging the two files lets each keep its reserved blocks. If the
    // filesystem cannot do that, the spare is renamed and the next call makes a
    // new one.
    if ((!is_final && ExchangeFiles(spare_path, meta_path)) ||
        std::rename(spare_path.c_str(), meta_path.c_str()) == 0) {
      meta_ = std::move(spare);
      return true;
    }
  }
  if (!has_meta()) {
    return false;
  }
  if (is_final) {
    unlink(spare_path.c_str());
  }
  return OverwriteMeta(meta_, text, is_final);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
