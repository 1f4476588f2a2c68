#include "cyber/event/output/trace_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

bool AppendAll(const std::string& bytes, PartFiles* files) {
  return files->Append({bytes.data(), bytes.size()}) == bytes.size();
}

}  // namespace

TraceWriter::TraceWriter(Journal* journal, std::string directory,
                         uint64_t max_part_bytes, ErrorHandler on_error)
    : journal_(journal),
      directory_(std::move(directory)),
      max_part_bytes_(max_part_bytes),
      on_error_(std::move(on_error)) {}

bool TraceWriter::Open() {
  if (checkpoint().part.size == 0) {
    return CreateCurrentPart();
  }
  if (files_.IsInPlace()) {
    return true;
  }
  ReopenIfLost();
  if (files_.IsInPlace()) {
    return true;
  }
  if (files_.is_open()) {
    on_error_(files_.paths().data() + " was removed or changed");
    // Closing a removed file frees its space, which the new part may need.
    files_.AbandonData();
  }
  return Rotate();
}

void TraceWriter::ReopenIfLost() {
  const bool is_lock_lost = run_lock_.ForgetIfLost();
  files_.ReopenIfLost();
  if (is_lock_lost) {
    LockRun();
  }
}

bool TraceWriter::Resume() {
  if (checkpoint().creating_ns != 0) {
    PathsOf(checkpoint().creating_ns).Remove();
  }
  if (checkpoint().part.size == 0) {
    return Open();
  }
  const PartPaths paths = PathsOf(checkpoint().part.opened_ns);
  struct stat status;
  if (stat(paths.data().c_str(), &status) == 0
          ? static_cast<uint64_t>(status.st_size) < checkpoint().part.size
          : errno == ENOENT) {
    // Committed events are not here, so the rest goes into a new part.
    unlink(paths.spare().c_str());
    return Rotate();
  }
  files_ = PartFiles::Reopen(paths, checkpoint().part.size);
  return files_.is_open() || Fail("cannot open", paths.data());
}

bool TraceWriter::Prepare(size_t size) {
  if (!Open()) {
    return false;
  }
  const bool fits =
      max_part_bytes_ == 0 ||
      files_.size() + size + format().max_closing_bytes <= max_part_bytes_;
  return fits || Rotate();
}

size_t TraceWriter::Append(Text batch) {
  const size_t kept = files_.Append(batch);
  if (kept < batch.size) {
    Fail("cannot write", files_.paths().data());
  }
  return kept;
}

void TraceWriter::SaveMeta() {
  std::string meta = CurrentMeta(PartStatus::kOpen);
  // Without a trace file, the .meta file still counts what is dropped.
  if (meta == saved_meta_ || (!Open() && !files_.has_meta())) {
    return;
  }
  // Open() may have begun another part.
  meta = CurrentMeta(PartStatus::kOpen);
  if (files_.SaveMeta(meta, false)) {
    saved_meta_ = std::move(meta);
  } else {
    Fail("cannot write", files_.paths().meta());
  }
}

bool TraceWriter::Close(PartStatus status) {
  const bool finished = (Open() || files_.has_meta()) && FinishPart(status);
  run_lock_ = File();
  return finished;
}

bool TraceWriter::FinishPart(PartStatus status) {
  const uint64_t end_ns = checkpoint().mapping.wall_ns;
  const bool ended =
      files_.is_open() && (AppendAll(format().closing(end_ns), &files_) ||
                           Fail("cannot write", files_.paths().data()));
  if (status == PartStatus::kRecovered) {
    files_.Backdate(end_ns);  // Rotation goes by when the process died.
  }
  const bool saved = files_.SaveMeta(CurrentMeta(status), true) ||
                     Fail("cannot write", files_.paths().meta());
  files_ = PartFiles();
  return ended && saved;
}

// The new part is created before the old one is finished. If that fails, the
// old .meta file goes on counting dropped events.
bool TraceWriter::Rotate() {
  PartInfo part = NextPart();
  const PauseList pauses = NextPauses();
  PartFiles files;
  if (!CreatePart(&part, pauses, &files)) {
    return false;
  }
  if (files_.is_open() || files_.has_meta()) {
    FinishPart(PartStatus::kContinued);
  }
  files_ = std::move(files);
  journal_->CommitNewPart(part, pauses);
  return true;
}

bool TraceWriter::CreateCurrentPart() {
  PartInfo part = checkpoint().part;
  const PauseList pauses = journal_->pauses();
  if (!CreatePart(&part, pauses, &files_)) {
    return false;
  }
  journal_->CommitNewPart(part, pauses);
  return true;
}

// Creates the files of `part` as a valid, empty trace, and fills in its size.
// On failure it leaves no files. The caller commits the part.
bool TraceWriter::CreatePart(PartInfo* part, const PauseList& pauses,
                             PartFiles* files) {
  if (!MakeDirectories(directory_)) {
    return Fail("cannot create", directory_);
  }
  LockRun();

  while (PathsOf(part->opened_ns).Exist()) {
    ++part->opened_ns;
  }
  journal_->CommitCreatingPart(part->opened_ns);

  const PartPaths paths = PathsOf(part->opened_ns);
  PartFiles created =
      PartFiles::Create(paths, FormatMeta(journal_->run(), journal_->machine(),
                                          *part, pauses, PartStatus::kOpen));
  if (!created.is_open()) {
    return Fail("cannot create", paths.data());
  }
  if (!AppendAll(format().opening(part->opened_ns), &created)) {
    Fail("cannot write", paths.data());
    paths.Remove();
    return false;
  }
  part->size = created.size();
  *files = std::move(created);
  return true;
}

// The directory may have been replaced, so this opens it anew.
void TraceWriter::LockRun() {
  run_lock_.ForgetIfLost();
  File directory(directory_, O_RDONLY | O_DIRECTORY);
  if (directory.LockShared(RunLockByte(journal_->run().run_id))) {
    run_lock_ = std::move(directory);
  }
}

PartInfo TraceWriter::NextPart() const {
  PartInfo part = {};
  part.opened_ns = checkpoint().mapping.wall_ns;
  part.number = checkpoint().part.number + 1;
  return part;
}

// A pause that is in progress goes on from the start of the next part.
PauseList TraceWriter::NextPauses() const {
  PauseList pauses = {};
  if (journal_->pauses().is_paused()) {
    pauses.Begin(checkpoint().mapping.wall_ns);
  }
  return pauses;
}

std::string TraceWriter::CurrentMeta(PartStatus status) const {
  return FormatMeta(journal_->run(), journal_->machine(), checkpoint().part,
                    journal_->pauses(), status);
}

PartPaths TraceWriter::PathsOf(uint64_t opened_ns) const {
  return PartPaths(directory_, journal_->run(), journal_->format(), opened_ns);
}

bool TraceWriter::Fail(const char* what, const std::string& path) const {
  on_error_(DescribeErrno(what, path));
  return false;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
