#include "cyber/tools/cyber_perf/base/workers.h"

#include <algorithm>

namespace apollo::cyber::perf {

Workers::Workers(size_t max_threads) {
  const size_t cores = std::thread::hardware_concurrency();
  while (threads_.size() < std::min(max_threads, cores)) {
    threads_.emplace_back([this] { Work(); });
  }
}

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  has_news_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

void Workers::Queue(std::packaged_task<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  has_news_.notify_one();
}

void Workers::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_news_.wait(lock, [this] { return is_closed_ || !jobs_.empty(); });
    if (is_closed_) {
      return;
    }
    std::packaged_task<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
}

}  // namespace apollo::cyber::perf
