#include "cyber/event/recovery.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/os/posix_file.h"
#include "cyber/event/output/drain.h"
#include "cyber/event/output/part_files.h"
#include "cyber/event/output/trace_writer.h"
#include "cyber/event/recovery/pool_check.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

enum class Action { kFind, kRecover, kRecoverAndTidy };

// Of a crash loop on a disk that takes nothing, the first crashes tell the
// most.
constexpr size_t kMaxStranded = 3;

bool IsMissing(const std::string& path) {
  return access(path.c_str(), F_OK) != 0 &&
         (errno == ENOENT || errno == ENOTDIR);
}

// One dead process's pool, and what to do with it for one directory.
class OrphanedPool {
 public:
  OrphanedPool(const std::string& path, std::string directory, Action action)
      : directory_(std::move(directory)), action_(action) {
    orphan_.buffer_path = path;
    memory_ = PoolMemory::Orphan(path, &orphan_.error);
  }

  // False if there is nothing to tell about this pool.
  bool Handle();

  const Orphan& orphan() const { return orphan_; }
  // Whether the pool is sound, but its trace could not be written.
  bool is_stranded() const { return is_stranded_; }

 private:
  const PoolHeader& header() const { return *memory_.view().header(); }
  const PartInfo& part() const {
    return header().checkpoints[header().epoch % 2].part;
  }
  std::string TraceIn(const std::string& directory) const {
    return PartPaths(directory, header().run, part().opened_ns).data();
  }

  bool IsTraceGone() const;
  void Refuse(const std::string& fault);
  void Salvage();

  const std::string directory_;
  const Action action_;
  Orphan orphan_;
  PoolMemory memory_;
  bool is_stranded_ = false;
};

bool OrphanedPool::Handle() {
  const bool is_named_for_directory =
      PoolMemory::IsNamedFor(orphan_.buffer_path, directory_);
  if (!memory_.is_mapped()) {
    return is_named_for_directory && !orphan_.error.empty();
  }
  std::string fault = CheckHeader(memory_.view());
  // A directory may have been renamed since the crash.
  const bool has_trace_here =
      fault.empty() && access(TraceIn(directory_).c_str(), F_OK) == 0;
  if (!is_named_for_directory && !has_trace_here) {
    if (action_ == Action::kRecoverAndTidy && fault.empty() && IsTraceGone() &&
        memory_.Claim()) {
      memory_.Unlink();
    }
    return false;
  }

  // Until this, another process may be changing the pool.
  if (!memory_.Claim()) {
    return false;
  }
  fault = CheckHeader(memory_.view());
  if (fault.empty()) {
    orphan_.trace_path = TraceIn(directory_);
    orphan_.process_name = header().run.process_name;
    orphan_.pid = header().run.pid;
    if (part().size != 0 && IsMissing(orphan_.trace_path)) {
      if (action_ == Action::kRecoverAndTidy) {
        memory_.Unlink();
      }
      orphan_.error = orphan_.buffer_path +
                      " is damaged, or its trace is gone: there is no " +
                      orphan_.trace_path;
      return action_ == Action::kRecover;
    }
    fault = CheckChunks(memory_.view(), &orphan_.events);
  }
  if (!fault.empty()) {
    Refuse(fault);
  } else if (action_ != Action::kFind) {
    Salvage();
  }
  return true;
}

bool OrphanedPool::IsTraceGone() const {
  const std::string directory = header().run.directory;
  return IsMissing(part().size == 0 ? directory : TraceIn(directory));
}

void OrphanedPool::Refuse(const std::string& fault) {
  orphan_.events = 0;
  orphan_.error = orphan_.buffer_path + ' ' + fault;
  if (action_ == Action::kRecoverAndTidy && !HasOtherVersion(memory_.view())) {
    memory_.Unlink();
    orphan_.error += "; it is removed";
  }
}

// The dead process's last pass, by the same code and the same journal.
void OrphanedPool::Salvage() {
  Journal journal(memory_.view());
  std::string error;
  TraceWriter writer(&journal, directory_, 0,
                     [&error](const std::string& message) { error = message; });
  Drain drain(memory_.view(), &journal, &writer);
  if (writer.Resume() && drain.Salvage() &&
      writer.Close(PartStatus::kRecovered)) {
    memory_.Unlink();
  } else {
    orphan_.error = error;
    is_stranded_ = true;
  }
  orphan_.trace_path = TraceIn(directory_);
}

std::vector<Orphan> HandleAll(const std::string& trace_directory,
                              const std::string& pool_directory,
                              Action action) {
  const std::string directory = ResolvePath(trace_directory);
  std::vector<Orphan> orphans;
  std::set<std::string> stranded;
  for (const std::string& path : PoolMemory::List(pool_directory)) {
    OrphanedPool pool(path, directory, action);
    if (pool.Handle()) {
      orphans.push_back(pool.orphan());
    }
    if (pool.is_stranded() && action == Action::kRecoverAndTidy) {
      stranded.insert(path);
    }
  }
  std::sort(orphans.begin(), orphans.end(),
            [](const Orphan& a, const Orphan& b) {
              return a.trace_path < b.trace_path;
            });
  size_t kept = 0;
  for (Orphan& orphan : orphans) {
    if (stranded.count(orphan.buffer_path) != 0 && ++kept > kMaxStranded) {
      unlink(orphan.buffer_path.c_str());
      orphan.error += "; its buffer is removed, lest shared memory fill up";
    }
  }
  return orphans;
}

}  // namespace

std::vector<Orphan> FindOrphans(const std::string& trace_directory,
                                const std::string& pool_directory) {
  return HandleAll(trace_directory, pool_directory, Action::kFind);
}

std::vector<Orphan> Recover(const std::string& trace_directory,
                            const std::string& pool_directory) {
  return HandleAll(trace_directory, pool_directory, Action::kRecover);
}

std::vector<Orphan> RecoverAndTidy(const std::string& trace_directory,
                                   const std::string& pool_directory) {
  return HandleAll(trace_directory, pool_directory, Action::kRecoverAndTidy);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
