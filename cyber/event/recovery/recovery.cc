#include "cyber/event/recovery.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/buffer/shared_space.h"
#include "cyber/event/os/posix_file.h"
#include "cyber/event/output/drain.h"
#include "cyber/event/output/part_files.h"
#include "cyber/event/output/trace_writer.h"
#include "cyber/event/recovery/pool_check.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

enum class Action { kFind, kRecover, kRecoverElsewhere, kRecoverAndTidy };

// If a program crashes repeatedly while its disk is full, each crash leaves a
// pool that cannot be written out. Only this many are kept. They are the
// oldest, because the first crashes say the most about the cause.
constexpr size_t kMaxUnwritablePools = 3;

// A pool is stranded if its trace cannot be found. Stranded pools must leave
// the live ones this much room to grow, and take no more than this on any
// machine.
constexpr uint64_t kHeadroomBytes = 4 << 20;
constexpr uint64_t kMaxStrandedBytes = 256 << 20;

// Applies an Action to one pool file, on behalf of one trace directory.
class OrphanedPool {
 public:
  OrphanedPool(const std::string& path, std::string directory, Action action)
      : directory_(std::move(directory)), action_(action) {
    orphan_.buffer_path = path;
    memory_ = PoolMemory::OpenOrphan(path, &orphan_.error);
  }

  // Returns whether the caller should report this pool.
  bool Handle();

  const Orphan& orphan() const { return orphan_; }
  // Returns true if the pool is valid but its trace could not be written.
  bool write_failed() const { return write_failed_; }
  // Returns true if the pool is valid but was left alone for want of its trace.
  bool is_stranded() const { return is_stranded_; }
  // Returns the directory of a valid pool that was left alone because its trace
  // is there, or else "".
  const std::string& other_directory() const { return other_directory_; }
  uint64_t died_ns() const { return header().checkpoint().mapping.wall_ns; }

 private:
  const PoolHeader& header() const { return *memory_.view().header(); }
  const PartInfo& part() const { return header().checkpoint().part; }
  std::string TraceIn(const std::string& directory) const {
    return PartPaths(directory, header().run, header().format, part().opened_ns)
        .data();
  }

  bool IsTraceGone() const;
  void RejectAsDamaged(const std::string& damage);
  void FinishTrace();

  const std::string directory_;
  const Action action_;
  Orphan orphan_;
  PoolMemory memory_;
  bool write_failed_ = false;
  bool is_stranded_ = false;
  std::string other_directory_;
};

bool OrphanedPool::Handle() {
  const bool is_named_for_directory =
      PoolMemory::IsNamedFor(orphan_.buffer_path, directory_);
  if (!memory_.is_mapped()) {
    return is_named_for_directory && !orphan_.error.empty();
  }
  std::string damage = CheckHeader(memory_.view());
  if (damage.empty() && header().spent == PoolHeader::kSpent) {
    if (action_ != Action::kFind) {
      memory_.Unlink();
    }
    return false;
  }
  // A directory may have been renamed since the crash.
  const bool has_trace_here =
      damage.empty() && access(TraceIn(directory_).c_str(), F_OK) == 0;
  const bool takes_stranded = action_ == Action::kRecoverElsewhere;
  if (!is_named_for_directory && !has_trace_here) {
    is_stranded_ = damage.empty() && IsTraceGone();
    if (damage.empty() && !is_stranded_) {
      other_directory_ = header().run.directory;
    }
    if (!is_stranded_ || !takes_stranded) {
      return false;
    }
  }

  // Another recovery may change the pool until we hold the lock, so the header
  // is checked again afterwards.
  if (!memory_.LockForRecovery()) {
    return false;
  }
  damage = CheckHeader(memory_.view());
  if (damage.empty()) {
    orphan_.trace_path = TraceIn(directory_);
    orphan_.process_name = header().run.process_name;
    orphan_.pid = header().run.pid;
    if (!takes_stranded && part().size != 0 && IsMissing(orphan_.trace_path)) {
      is_stranded_ = true;
      orphan_.error = orphan_.buffer_path +
                      " is damaged, or its trace is gone: there is no " +
                      orphan_.trace_path +
                      ". `cyber_perf recover --out=DIR` can write it elsewhere";
      return action_ == Action::kRecover;
    }
    damage = CheckChunks(memory_.view(), &orphan_.events);
  }
  if (!damage.empty()) {
    RejectAsDamaged(damage);
  } else if (action_ != Action::kFind) {
    FinishTrace();
  }
  return true;
}

bool OrphanedPool::IsTraceGone() const {
  const std::string directory = header().run.directory;
  return IsMissing(part().size == 0 ? directory : TraceIn(directory));
}

void OrphanedPool::RejectAsDamaged(const std::string& damage) {
  orphan_.events = 0;
  orphan_.error = orphan_.buffer_path + ' ' + damage;
  if (action_ == Action::kRecoverAndTidy && !HasOtherVersion(memory_.view())) {
    memory_.Unlink();
    orphan_.error += "; it is removed";
  }
}

// Does the dead process's last pass, with the same code as a live recorder. The
// journal therefore makes it safe for this process to die too.
void OrphanedPool::FinishTrace() {
  Journal journal(memory_.view());
  journal.UndoStagedProgress(memory_.view());
  std::string error;
  TraceWriter writer(&journal, directory_, 0,
                     [&error](const std::string& message) { error = message; });
  Drain drain(memory_.view(), &journal, &writer);
  if (writer.Resume() && drain.FinishAfterCrash() &&
      writer.Close(PartStatus::kRecovered)) {
    memory_.Unlink();
  } else {
    orphan_.error = error;
    write_failed_ = true;
  }
  orphan_.trace_path = TraceIn(directory_);
}

// While space is short, this recovers the pools of other directories, and then
// removes the oldest of the stranded ones. It reports those in `orphans`.
void MakeRoom(const std::string& pool_directory,
              const std::set<std::string>& other_directories,
              const std::multimap<uint64_t, std::string>& stranded_by_age,
              std::vector<Orphan>* orphans) {
  uint64_t stranded_bytes = 0;
  for (const auto& pool : stranded_by_age) {
    stranded_bytes += StatusOf(pool.second).allocated_bytes;
  }
  const SharedSpace space(pool_directory);
  const auto is_short = [&space] {
    return !space.HasRoomFor(kHeadroomBytes, PoolBacking::Need::kBurst);
  };
  for (const std::string& directory : other_directories) {
    if (is_short()) {
      Recover(directory, pool_directory);
    }
  }
  for (const auto& pool : stranded_by_age) {
    if (stranded_bytes <= kMaxStrandedBytes && !is_short()) {
      return;
    }
    Orphan removed;
    removed.buffer_path = pool.second;
    removed.error = pool.second +
                    " is removed, because its trace cannot be found and shared "
                    "memory is short";
    stranded_bytes -= StatusOf(pool.second).allocated_bytes;
    if (unlink(pool.second.c_str()) == 0) {
      orphans->push_back(removed);
    }
  }
}

std::vector<Orphan> HandleAll(const std::string& trace_directory,
                              const std::string& pool_directory,
                              Action action) {
  const std::string directory = ResolvePath(trace_directory);
  std::vector<Orphan> orphans;
  std::set<std::string> unwritable;
  std::multimap<uint64_t, std::string> stranded_by_age;
  std::set<std::string> other_directories;
  for (const std::string& path : PoolMemory::List(pool_directory)) {
    OrphanedPool pool(path, directory, action);
    if (pool.Handle()) {
      orphans.push_back(pool.orphan());
    }
    if (pool.write_failed() && action == Action::kRecoverAndTidy) {
      unwritable.insert(path);
    }
    if (pool.is_stranded() && action == Action::kRecoverAndTidy) {
      stranded_by_age.emplace(pool.died_ns(), path);
    }
    if (!pool.other_directory().empty() && action == Action::kRecoverAndTidy) {
      other_directories.insert(pool.other_directory());
    }
  }
  std::sort(orphans.begin(), orphans.end(),
            [](const Orphan& a, const Orphan& b) {
              return a.trace_path < b.trace_path;
            });
  size_t kept = 0;
  for (Orphan& orphan : orphans) {
    if (unwritable.count(orphan.buffer_path) != 0 &&
        ++kept > kMaxUnwritablePools) {
      unlink(orphan.buffer_path.c_str());
      orphan.error += "; its buffer is removed, lest shared memory fill up";
    }
  }
  if (!stranded_by_age.empty() || !other_directories.empty()) {
    MakeRoom(pool_directory, other_directories, stranded_by_age, &orphans);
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

std::vector<Orphan> RecoverElsewhere(const std::string& out_directory,
                                     const std::string& pool_directory) {
  return HandleAll(out_directory, pool_directory, Action::kRecoverElsewhere);
}

std::vector<Orphan> RecoverAndTidy(const std::string& trace_directory,
                                   const std::string& pool_directory) {
  return HandleAll(trace_directory, pool_directory, Action::kRecoverAndTidy);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
