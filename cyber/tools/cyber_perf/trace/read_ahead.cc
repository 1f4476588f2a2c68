#include "cyber/tools/cyber_perf/trace/read_ahead.h"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "absl/status/status.h"

namespace apollo::cyber::perf {

absl::Status ReadAhead(Merger* merger,
                       const std::function<void(const Batch&)>& consume) {
  // Batch n is in slot n % size. The reader owns it until `filled` passes n,
  // and the consumer until `consumed` does.
  std::array<Batch, 6> slots;
  std::mutex mutex;
  std::condition_variable changed;
  size_t filled = 0;
  size_t consumed = 0;
  bool ended = false;
  absl::Status status;

  std::thread reader([&] {
    std::unique_lock<std::mutex> lock(mutex);
    while (!ended) {
      changed.wait(lock, [&] { return filled - consumed < slots.size(); });
      lock.unlock();
      Batch& batch = slots[filled % slots.size()];
      status = merger->Next(&batch);
      const bool more = status.ok() && !batch.events.empty();
      lock.lock();
      filled += more ? 1 : 0;
      ended = !more;
      changed.notify_one();
    }
  });

  std::unique_lock<std::mutex> lock(mutex);
  while (true) {
    changed.wait(lock, [&] { return consumed < filled || ended; });
    if (consumed == filled) {
      break;
    }
    lock.unlock();
    consume(slots[consumed % slots.size()]);
    lock.lock();
    ++consumed;
    changed.notify_one();
  }
  lock.unlock();
  reader.join();
  return status;
}

}  // namespace apollo::cyber::perf
