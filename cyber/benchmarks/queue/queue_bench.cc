// Measures the throughput of BoundedQueue and its peers. Every queue carries
// 64-bit integers, has room for 1,024, and allocates nothing while it is timed.
// A thread that finds its queue full or empty yields.

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "boost/lockfree/queue.hpp"
#include "concurrentqueue/concurrentqueue.h"

#include "cyber/base/bounded_queue.h"
#include "cyber/benchmarks/harness.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

constexpr size_t kCapacity = 1024;
constexpr uint64_t kItems = 1'600'000;
constexpr int kRounds = 9;

struct Shape {
  int producers;
  int consumers;
};

// Each contender is a queue with a Port type. Every thread uses the queue
// through a Port of its own.
template <typename Queue>
struct DirectPort {
  bool Push(uint64_t item) { return queue->Push(item); }
  bool Pop(uint64_t* item) { return queue->Pop(item); }
  Queue* queue;
};

struct Ours {
  using Port = DirectPort<Ours>;
  explicit Ours(Shape) { queue.Init(kCapacity); }
  bool Push(uint64_t item) { return queue.Enqueue(item); }
  bool Pop(uint64_t* item) { return queue.Dequeue(item); }
  base::BoundedQueue<uint64_t> queue;
};

// Uses moodycamel without tokens, so that its calls match BoundedQueue's. It is
// FIFO only for each producer, and its constructor reserves more room than the
// other queues have.
struct Moodycamel {
  using Port = DirectPort<Moodycamel>;
  explicit Moodycamel(Shape shape)
      : queue(kCapacity, shape.producers + shape.consumers, shape.producers) {}
  bool Push(uint64_t item) { return queue.try_enqueue(item); }
  bool Pop(uint64_t* item) { return queue.try_dequeue(*item); }
  moodycamel::ConcurrentQueue<uint64_t> queue;
};

// Uses moodycamel with a token for each thread, which is its fastest way to
// pass single items. A token keeps the blocks that it takes, so tokens would
// starve each other on a shared pool. Each producer therefore gets a full
// capacity of its own beforehand.
struct MoodycamelWithTokens {
  explicit MoodycamelWithTokens(Shape shape) : queue(0) {
    std::vector<uint64_t> items(kCapacity);
    for (int i = 0; i < shape.producers; ++i) {
      const auto& token = producers.emplace_back(queue);
      Require(
          token.valid() && queue.enqueue_bulk(token, items.begin(), kCapacity),
          "moodycamel made room");
      queue.try_dequeue_bulk(items.begin(), kCapacity);
    }
  }

  struct Port {
    explicit Port(MoodycamelWithTokens* shared)
        : owner(shared), consumer(shared->queue) {}
    bool Push(uint64_t item) {
      if (producer == nullptr) {
        producer = &owner->producers[owner->producers_taken++];
      }
      return owner->queue.try_enqueue(*producer, item);
    }
    bool Pop(uint64_t* item) {
      return owner->queue.try_dequeue(consumer, *item);
    }
    MoodycamelWithTokens* owner;
    moodycamel::ProducerToken* producer = nullptr;
    moodycamel::ConsumerToken consumer;
  };

  moodycamel::ConcurrentQueue<uint64_t> queue;
  std::deque<moodycamel::ProducerToken> producers;
  std::atomic<int> producers_taken{0};
};

struct Boost {
  using Port = DirectPort<Boost>;
  explicit Boost(Shape) {}
  bool Push(uint64_t item) { return queue.bounded_push(item); }
  bool Pop(uint64_t* item) { return queue.pop(*item); }
  boost::lockfree::queue<uint64_t, boost::lockfree::capacity<kCapacity>> queue;
};

struct MutexAndDeque {
  using Port = DirectPort<MutexAndDeque>;
  explicit MutexAndDeque(Shape) {}
  bool Push(uint64_t item) {
    std::lock_guard lock(mutex);
    if (items.size() == kCapacity) {
      return false;
    }
    items.push_back(item);
    return true;
  }
  bool Pop(uint64_t* item) {
    std::lock_guard lock(mutex);
    if (items.empty()) {
      return false;
    }
    *item = items.front();
    items.pop_front();
    return true;
  }
  std::mutex mutex;
  std::deque<uint64_t> items;
};

// Returns millions of items per second.
template <typename Queue>
double Throughput(Shape shape) {
  const auto queue = std::make_unique<Queue>(shape);
  std::atomic<uint64_t> sum{0};
  const auto produce = [&](int producer) {
    typename Queue::Port port{queue.get()};
    for (uint64_t item = producer; item < kItems; item += shape.producers) {
      while (!port.Push(item)) {
        std::this_thread::yield();
      }
    }
  };
  const auto consume = [&] {
    typename Queue::Port port{queue.get()};
    uint64_t own_sum = 0;
    for (uint64_t i = 0; i < kItems / shape.consumers; ++i) {
      uint64_t item = 0;
      while (!port.Pop(&item)) {
        std::this_thread::yield();
      }
      own_sum += item;
    }
    sum += own_sum;
  };

  const int64_t start = MonotonicNanoseconds();
  std::vector<std::thread> threads;
  for (int i = 0; i < shape.consumers; ++i) {
    threads.emplace_back(consume);
  }
  for (int i = 0; i < shape.producers; ++i) {
    threads.emplace_back(produce, i);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  const int64_t elapsed = MonotonicNanoseconds() - start;
  Require(sum == kItems * (kItems - 1) / 2, "every item arrived once");
  return 1e3 * kItems / elapsed;
}

void Queues() {
  const std::vector<std::string> names = {"BoundedQueue", "moodycamel",
                                          "moodycamel, tokens",
                                          "Boost.Lockfree", "mutex and deque"};
  std::vector<std::string> header = {"producers x consumers"};
  header.insert(header.end(), names.begin(), names.end());
  Table table(header);
  std::vector<std::function<void()>> bars;
  for (const Shape shape : {Shape{1, 1}, {2, 2}, {8, 2}, {80, 20}}) {
    const std::string label = std::to_string(shape.producers) + " x " +
                              std::to_string(shape.consumers);
    const auto results = Alternate(
        kRounds, {[&] { return Throughput<Ours>(shape); },
                  [&] { return Throughput<Moodycamel>(shape); },
                  [&] { return Throughput<MoodycamelWithTokens>(shape); },
                  [&] { return Throughput<Boost>(shape); },
                  [&] { return Throughput<MutexAndDeque>(shape); }});
    std::vector<std::string> row = {label};
    for (const Samples& result : results) {
      row.push_back(Format(result));
    }
    table.AddRow(row);
    // The last shape shows growth, and has no bar.
    for (size_t peer = 1; peer < names.size() && shape.producers <= 8; ++peer) {
      const bool is_moodycamel = peer <= 2;
      bars.emplace_back([=] {
        PrintBar(label + ", ours / " + names[peer],
                 Ratio(results[0], results[peer]),
                 AtLeast(is_moodycamel && shape.producers == 1 ? 1.5 : 1));
      });
    }
  }
  PrintMarkdown(table);
  for (const auto& print_bar : bars) {
    print_bar();
  }
}

}  // namespace

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

int main(int argc, char** argv) {
  namespace benchmarks = apollo::cyber::benchmarks;
  return benchmarks::RunSections(
      argc, argv,
      {{"queue", "Queue throughput, M items/s", benchmarks::Queues}});
}
