#include "cyber/tools/cyber_perf/trace/read_ahead.h"

#include <array>
#include <thread>

#include "cyber/base/bounded_queue.h"

namespace apollo::cyber::perf {

absl::Status ReadAhead(Merger* merger,
                       const std::function<void(const Batch&)>& consume) {
  // The batches circle between the two threads. A null one marks the end.
  std::array<Batch, 6> batches;
  base::BoundedQueue<Batch*> empty, filled;
  empty.Init(batches.size(), new base::BlockWaitStrategy());
  filled.Init(batches.size(), new base::BlockWaitStrategy());
  for (Batch& batch : batches) {
    empty.Enqueue(&batch);
  }

  absl::Status status;
  std::thread reader([&] {
    for (Batch* batch = nullptr; empty.WaitDequeue(&batch);
         filled.Enqueue(batch)) {
      status = merger->Next(batch);
      if (!status.ok() || batch->events.empty()) {
        break;
      }
    }
    filled.Enqueue(nullptr);
  });
  for (Batch* batch = nullptr; filled.WaitDequeue(&batch) && batch != nullptr;
       empty.Enqueue(batch)) {
    consume(*batch);
  }
  reader.join();
  return status;
}

}  // namespace apollo::cyber::perf
