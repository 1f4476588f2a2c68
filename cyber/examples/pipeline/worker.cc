#include "cyber/examples/pipeline/worker.h"

#include <pthread.h>
#include <sched.h>

#include <future>
#include <memory>
#include <system_error>
#include <utility>

#include "glog/logging.h"

namespace apollo {
namespace cyber {
namespace examples {

Worker::Worker() {
  jobs_.Init(16, new base::BlockWaitStrategy());
  thread_ = std::thread([this] {
    for (std::function<void()> job; jobs_.WaitDequeue(&job) && job;) {
      job();
    }
  });
}

Worker::~Worker() {
  jobs_.WaitEnqueue(nullptr);
  thread_.join();
}

void Worker::Post(std::function<void()> job) {
  jobs_.WaitEnqueue(std::move(job));
}

void Worker::Finish() {
  const auto reached = std::make_shared<std::promise<void>>();
  const std::future<void> finished = reached->get_future();
  Post([reached] { reached->set_value(); });
  finished.wait();
}

void Worker::PinTo(int cpu) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(cpu, &cpus);
  const int error =
      pthread_setaffinity_np(thread_.native_handle(), sizeof(cpus), &cpus);
  LOG_IF(WARNING, error != 0) << "A thread cannot be pinned to CPU " << cpu
                              << ": " << std::generic_category().message(error);
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
