#include "cyber/event/usage/thread_table.h"

#include <sys/resource.h>

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// A look takes some 10 us.
constexpr int kMaxLooksPerCall = 8;

size_t Capacity() {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<rlim_t>(limit.rlim_cur / ThreadTable::kDescriptorDivisor,
                          ThreadTable::kMaxThreads);
}

}  // namespace

constexpr size_t ThreadTable::kMaxThreads;
constexpr size_t ThreadTable::kDescriptorDivisor;

ThreadTable::ThreadTable(bool counts_cycles) : counts_cycles_(counts_cycles) {
  overflow_.source.Open(counts_cycles, false);
}

ThreadTable::Entry* ThreadTable::Enter() {
  Entry* const end = entries_.data() + Capacity();
  Entry* entry = std::find_if(entries_.data(), end, [](Entry& candidate) {
    return !candidate.is_taken.load(std::memory_order_relaxed) &&
           !candidate.is_taken.exchange(true, std::memory_order_acquire);
  });
  if (entry == end) {
    entry = &overflow_;
  } else {
    entry->source.Open(counts_cycles_, true);
    entry->thread_in_proc.store(ThisThreadInProc(), std::memory_order_relaxed);
  }
  return entry;
}

void ThreadTable::Leave(Entry* entry) {
  if (entry != &overflow_) {
    entry->note.Enter(0);
    entry->thread_in_proc.store(0, std::memory_order_relaxed);
    entry->source.Close();
    entry->is_taken.store(false, std::memory_order_release);
  }
}

void ThreadTable::NoteWaits(uint64_t before_ticks) {
  int looks = 0;
  for (size_t i = 0; i < kMaxThreads && looks < kMaxLooksPerCall; ++i) {
    Entry& entry = entries_[next_watched_++ % kMaxThreads];
    const uint64_t interval = entry.note.interval();
    const uint32_t thread =
        entry.thread_in_proc.load(std::memory_order_relaxed);
    if (interval == 0 || interval > before_ticks || thread == 0) {
      continue;
    }
    ++looks;
    // If the thread has moved on meanwhile, it no longer asks about `interval`.
    BlockedOn cause = BlockedOn::UNKNOWN;
    if (FindWait(thread, &cause)) {
      entry.note.Leave(interval, cause);
    }
  }
}

void ThreadTable::AfterForkInChild() {
  for (Entry& entry : entries_) {
    Leave(&entry);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
