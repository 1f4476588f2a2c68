#include "cyber/tools/cyber_perf/trace/unpacker.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/trace/foreign_formats.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kReadBytes = 128 << 10;

// A real trace shrinks some ten times. The allowance is for the zeros that a
// power cut leaves. docs/analysis_rules.md lists this limit.
constexpr uint64_t kMaxExpansion = 500;
constexpr uint64_t kExpansionAllowanceBytes = 64 << 20;

absl::Status LastError() {
  return Error(std::generic_category().message(errno));
}

// Appends the plain bytes of one input to a spool.
class Copier {
 public:
  Copier(int descriptor, const std::shared_ptr<Spool>& spool)
      : descriptor_(descriptor),
        spool_(*spool),
        copy_{spool, spool->size(), 0, std::nullopt} {}

  absl::StatusOr<Unpacked> Run() {
    CYBER_PERF_RETURN_IF_ERROR(ReadMore());
    const std::unique_ptr<Codec> codec = Codec::Decompressor(
        CompressionOfBytes(input_),
        [this](absl::string_view bytes) { return refusal_ = Keep(bytes); });
    while (!input_.empty()) {
      const absl::Status damage = codec->Add(input_);
      CYBER_PERF_RETURN_IF_ERROR(refusal_);
      if (!damage.ok()) {
        copy_.defect = {/*is_cut=*/false,
                        absl::StrCat("the compressed data is damaged (",
                                     damage.message(), ")")};
        return copy_;
      }
      CYBER_PERF_RETURN_IF_ERROR(ReadMore());
    }
    if (!codec->Finish().ok()) {
      copy_.defect = {/*is_cut=*/true, "the compressed data is cut short"};
    }
    return copy_;
  }

  const absl::Status& spool_status() const { return spool_status_; }

 private:
  // Replaces `input_` with the next bytes. There are none at the end.
  absl::Status ReadMore() {
    input_.resize(kReadBytes);
    size_t filled = 0;
    while (filled < kReadBytes) {
      const ssize_t count =
          read(descriptor_, &input_[filled], kReadBytes - filled);
      if (count > 0) {
        filled += count;
      } else if (count == 0) {
        break;
      } else if (errno != EINTR) {
        return LastError();
      }
    }
    input_.resize(filled);
    bytes_read_ += filled;
    return absl::OkStatus();
  }

  absl::Status Keep(absl::string_view bytes) {
    // A large tar archive is not unpacked only to be refused.
    if (head_.size() < kFormatMarkBytes) {
      absl::StrAppend(&head_, bytes.substr(0, kFormatMarkBytes));
      CYBER_PERF_RETURN_IF_ERROR(RefuseForeignFormats(head_));
    }
    copy_.size += bytes.size();
    if (copy_.size > kExpansionAllowanceBytes + kMaxExpansion * bytes_read_) {
      return Error("unpacks to more than the limit of ", kMaxExpansion,
                   " times its size; if it is a trace, unpack it first");
    }
    return spool_status_ = spool_.Append(bytes);
  }

  const int descriptor_;
  Spool& spool_;
  Unpacked copy_;
  std::string input_;
  std::string head_;
  uint64_t bytes_read_ = 0;
  absl::Status refusal_;
  absl::Status spool_status_;
};

}  // namespace

std::string InputPath(const std::string& argument) {
  return argument == "-" ? kStandardInput : argument;
}

bool IsPipe(const std::string& path) {
  struct stat status;
  return path == kStandardInput ||
         (stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
}

Unpacker& Unpacker::Shared() {
  static auto* const unpacker = new Unpacker;
  return *unpacker;
}

absl::StatusOr<Unpacked> Unpacker::OfArchive(const Version& version,
                                             int descriptor) {
  std::unique_lock lock(mutex_);
  if (const auto known = archives_.find(version); known != archives_.end()) {
    return known->second;
  }
  lock.unlock();
  absl::StatusOr<Unpacked> unpacked = Unpack(descriptor);
  lock.lock();
  return archives_.emplace(version, std::move(unpacked)).first->second;
}

void Unpacker::ReadPipe(const std::string& path) {
  if (OfPipe(path)) {
    return;
  }
  // A socket, as some shells and sshd give, cannot be opened by its name.
  const int descriptor = path == kStandardInput
                             ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  absl::StatusOr<Unpacked> unpacked;
  if (descriptor < 0) {
    unpacked = LastError();
  } else {
    unpacked = isatty(descriptor) != 0
                   ? Error("a terminal; pipe a trace into it, or name a file")
                   : Unpack(descriptor);
    close(descriptor);
  }
  const std::lock_guard lock(mutex_);
  pipes_.emplace(path, std::move(unpacked));
}

std::optional<absl::StatusOr<Unpacked>> Unpacker::OfPipe(
    const std::string& path) const {
  const std::lock_guard lock(mutex_);
  const auto known = pipes_.find(path);
  return known != pipes_.end() ? std::optional(known->second) : std::nullopt;
}

absl::Status Unpacker::spool_status() const {
  const std::lock_guard lock(mutex_);
  return spool_status_;
}

void Unpacker::ForgetArchives() {
  const std::lock_guard lock(mutex_);
  archives_.clear();
  idle_spools_.clear();
  spool_status_ = absl::OkStatus();
}

absl::StatusOr<Unpacked> Unpacker::Unpack(int descriptor) {
  const absl::StatusOr<std::shared_ptr<Spool>> spool = TakeSpool();
  CYBER_PERF_RETURN_IF_ERROR(spool.status());
  const uint64_t size_before = (*spool)->size();
  Copier copier(descriptor, *spool);
  absl::StatusOr<Unpacked> unpacked = copier.Run();
  if (!unpacked.ok()) {
    (*spool)->Truncate(size_before);
  }
  const std::lock_guard lock(mutex_);
  spool_status_.Update(copier.spool_status());
  idle_spools_.push_back(*spool);
  return unpacked;
}

absl::StatusOr<std::shared_ptr<Spool>> Unpacker::TakeSpool() {
  const std::lock_guard lock(mutex_);
  CYBER_PERF_RETURN_IF_ERROR(spool_status_);
  if (idle_spools_.empty()) {
    absl::StatusOr<std::shared_ptr<Spool>> created = Spool::Create();
    spool_status_ = created.status();
    return created;
  }
  std::shared_ptr<Spool> spool = std::move(idle_spools_.back());
  idle_spools_.pop_back();
  return spool;
}

}  // namespace apollo::cyber::perf
