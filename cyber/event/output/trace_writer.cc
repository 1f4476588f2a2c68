#include "cyber/event/output/trace_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr size_t kMaxStampLineBytes = 21;

bool AppendStamp(uint64_t wall_ns, PartFiles* files) {
  const std::string line = std::to_string(wall_ns) + '\n';
  return files->Append({line.data(), line.size()}) == line.size();
}

}  // namespace

TraceWriter::TraceWriter(Journal* journal, std::string directory,
                         uint64_t max_part_bytes, ErrorHandler on_error)
    : journal_(journal),
      state_(journal->state()),
      directory_(std::move(directory)),
      max_part_bytes_(max_part_bytes),
      on_error_(std::move(on_error)) {}

bool TraceWriter::Open() {
  if (files_.is_open()) {
    if (files_.IsInPlace()) {
      return true;
    }
    on_error_(files_.paths().data() + " was removed or changed");
    ForgetPart();
  }
  PartInfo part = state_.part;
  if (!CreatePart(&part, &files_)) {
    return false;
  }
  state_.part = part;
  journal_->Commit();
  return true;
}

bool TraceWriter::Resume() {
  if (state_.creating_ns != 0) {
    PathsOf(state_.creating_ns).Remove();
    state_.creating_ns = 0;
  }
  if (state_.part.size == 0) {
    return Open();
  }
  const PartPaths paths = PathsOf(state_.part.opened_ns);
  struct stat status;
  if (stat(paths.data().c_str(), &status) == 0 &&
      static_cast<uint64_t>(status.st_size) < state_.part.size) {
    unlink(paths.spare().c_str());
    state_.part = NextPart();
    return Open();
  }
  files_ = PartFiles::Reopen(paths, state_.part.size);
  return files_.is_open() || Fail("cannot open", paths.data());
}

size_t TraceWriter::Append(Text lines) {
  if (!Open()) {
    return 0;
  }
  const bool is_full =
      max_part_bytes_ != 0 &&
      files_.size() + lines.size + kMaxStampLineBytes > max_part_bytes_;
  if (is_full && !Rotate()) {
    return 0;
  }
  const size_t kept = files_.Append(lines);
  if (kept < lines.size) {
    Fail("cannot write", files_.paths().data());
  }
  state_.part.size = files_.size();
  return kept;
}

void TraceWriter::SaveMeta() {
  std::string meta =
      FormatMeta(journal_->run(), state_.part, PartStatus::kOpen);
  if (meta == saved_meta_ || !Open()) {
    return;
  }
  // Open() may have begun another part.
  meta = FormatMeta(journal_->run(), state_.part, PartStatus::kOpen);
  if (files_.SaveMeta(meta, false)) {
    saved_meta_ = std::move(meta);
  } else {
    Fail("cannot write", files_.paths().meta());
  }
}

bool TraceWriter::Close(PartStatus status) {
  const bool finished = Open() && Finish(status);
  run_lock_ = File();
  return finished;
}

bool TraceWriter::Finish(PartStatus status) {
  const bool stamped = AppendStamp(state_.line.wall_ns, &files_) ||
                       Fail("cannot write", files_.paths().data());
  const bool saved =
      files_.SaveMeta(FormatMeta(journal_->run(), state_.part, status), true) ||
      Fail("cannot write", files_.paths().meta());
  files_ = PartFiles();
  return stamped && saved;
}

// The new part comes first: if the disk has no room for it, the old one still
// has the reserve in which to count the losses.
bool TraceWriter::Rotate() {
  PartInfo part = NextPart();
  PartFiles files;
  if (!CreatePart(&part, &files)) {
    return false;
  }
  Finish(PartStatus::kClosed);
  files_ = std::move(files);
  state_.part = part;
  journal_->Commit();
  return true;
}

void TraceWriter::ForgetPart() {
  files_.SaveMeta(FormatMeta(journal_->run(), state_.part, PartStatus::kClosed),
                  true);
  files_ = PartFiles();
  state_.part = NextPart();
  journal_->Commit();
}

// Leaves either a valid, empty trace or nothing. The caller commits the part.
bool TraceWriter::CreatePart(PartInfo* part, PartFiles* files) {
  if (!MakeDirectories(directory_)) {
    return Fail("cannot create", directory_);
  }
  File run_lock(directory_, O_RDONLY | O_DIRECTORY);
  run_lock.LockShared(RunLockByte(journal_->run().run_id));
  run_lock_ = std::move(run_lock);

  while (PathsOf(part->opened_ns).Exist()) {
    ++part->opened_ns;
  }
  state_.creating_ns = part->opened_ns;
  journal_->Commit();
  state_.creating_ns = 0;

  const PartPaths paths = PathsOf(part->opened_ns);
  PartFiles created = PartFiles::Create(
      paths, FormatMeta(journal_->run(), *part, PartStatus::kOpen));
  if (!created.is_open()) {
    return Fail("cannot create", paths.data());
  }
  if (!AppendStamp(part->opened_ns, &created)) {
    Fail("cannot write", paths.data());
    paths.Remove();
    return false;
  }
  part->size = created.size();
  *files = std::move(created);
  return true;
}

PartInfo TraceWriter::NextPart() const {
  PartInfo part = {};
  part.opened_ns = state_.line.wall_ns;
  part.number = state_.part.number + 1;
  return part;
}

PartPaths TraceWriter::PathsOf(uint64_t opened_ns) const {
  return PartPaths(directory_, journal_->run(), opened_ns);
}

bool TraceWriter::Fail(const char* what, const std::string& path) const {
  on_error_(DescribeErrno(what, path));
  return false;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
