#ifndef CYBER_TOOLS_CYBER_PERF_BASE_WORKERS_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_WORKERS_H_

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace apollo::cyber::perf {

// A pool of threads that begin their jobs in the order in which they got them.
// Thread-safe.
class Workers {
 public:
  // Starts a thread for each core, but at most `max_threads`.
  explicit Workers(size_t max_threads);
  // Waits for the jobs that have begun, and drops the others.
  ~Workers();

  // Without any thread, the job runs when its result is asked for.
  template <typename Job>
  auto Start(Job job) -> std::future<decltype(job())> {
    if (threads_.empty()) {
      return std::async(std::launch::deferred, std::move(job));
    }
    std::packaged_task<decltype(job())()> task(std::move(job));
    auto result = task.get_future();
    Queue(std::packaged_task<void()>(std::move(task)));
    return result;
  }

 private:
  void Queue(std::packaged_task<void()> job);
  void Work();

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<std::packaged_task<void()>> jobs_;
  bool is_closed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_WORKERS_H_
