#ifndef CYBER_EVENT_USAGE_THREAD_TABLE_H_
#define CYBER_EVENT_USAGE_THREAD_TABLE_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cyber/event/usage/kernel_source.h"
#include "cyber/event/usage/thread_source.h"

namespace apollo {
namespace cyber {
namespace event {

// Holds what the measured threads of a process need from the kernel, and lets
// one other thread look at what they wait for. Each thread in the table holds a
// descriptor, so the table takes only so many that the program keeps enough of
// its own. Further threads are measured without. Thread-safe, and lock-free.
class ThreadTable {
 public:
  static constexpr size_t kMaxThreads = 256;
  // It takes at most one in this many of the descriptors that a process may
  // have.
  static constexpr size_t kDescriptorDivisor = 8;

  struct Entry {
    KernelSource source;
    WaitNote note;
    // The thread's number in /proc, or 0.
    std::atomic<uint32_t> thread_in_proc{0};
    // The release when a thread leaves pairs with the acquire in Enter(), and
    // hands on `source`.
    std::atomic<bool> is_taken{false};
    // A thread writes to its note at every boundary, so no two share a cache
    // line. C++14 cannot allocate an aligned type.
    char padding[88];
  };

  // `counts_cycles` is that of SystemTickClock.
  explicit ThreadTable(bool counts_cycles);

  // Returns the entry of the calling thread, until it passes that to Leave().
  Entry* Enter();
  void Leave(Entry* entry);

  // Notes what some of the threads wait for that have been in one interval of a
  // stretch since `before_ticks`. The next call goes on with other threads.
  void NoteWaits(uint64_t before_ticks);

  // Empties the table in a forked child. Async-signal-safe.
  void AfterForkInChild();

 private:
  const bool counts_cycles_;
  std::array<Entry, kMaxThreads> entries_;
  // All threads that find no room share this. Its source then has no state, and
  // nobody reads its note.
  Entry overflow_;
  size_t next_watched_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_USAGE_THREAD_TABLE_H_
