#include "cyber/base/bounded_queue.h"

#include <deque>
#include <future>
#include <random>
#include <stdexcept>
#include <vector>

#include "gtest/gtest.h"

namespace apollo {
namespace cyber {
namespace base {

namespace {

void RunOnThreads(int count, const std::function<void(int)>& body) {
  std::vector<std::thread> threads;
  for (int i = 0; i < count; ++i) {
    threads.emplace_back(body, i);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
}

// Runs `hook` between the queue's failed attempt and the wait, which is when a
// wake-up could be lost.
template <typename Strategy>
struct BeforeWait : Strategy {
  explicit BeforeWait(std::function<void()> action) : hook(std::move(action)) {}
  bool EmptyWait() override {
    hook();
    return Strategy::EmptyWait();
  }
  std::function<void()> hook;
};

TEST(BoundedQueueTest, AgreesWithADequeAtEveryCapacity) {
  std::mt19937 random(1);
  for (const uint64_t capacity : {0, 1, 2, 3, 4, 7, 8, 9, 100}) {
    BoundedQueue<int> queue;
    ASSERT_TRUE(queue.Init(capacity));
    std::deque<int> model;
    uint64_t dequeues = 0;
    for (int step = 0; step < 4000; ++step) {
      const bool is_filling = step / 500 % 2 == 0;
      if (random() % 4 < (is_filling ? 3U : 1U)) {
        ASSERT_EQ(queue.Enqueue(step), model.size() < capacity);
        model.push_back(step);
        model.resize(std::min<size_t>(model.size(), capacity));
      } else {
        int element = -1;
        ASSERT_EQ(queue.Dequeue(&element), !model.empty());
        if (!model.empty()) {
          ASSERT_EQ(element, model.front());
          model.pop_front();
          ++dequeues;
        }
      }
      ASSERT_EQ(queue.Size(), model.size());
      ASSERT_EQ(queue.Empty(), model.empty());
      ASSERT_EQ(queue.Head(), dequeues);
      ASSERT_EQ(queue.Tail(), dequeues + model.size() + 1);
      ASSERT_EQ(queue.Commit(), queue.Tail());
    }
  }
}

TEST(BoundedQueueTest, HasNoRoomBeforeInitOrAfterAFailedOne) {
  BoundedQueue<int> queue;
  int element = 0;
  EXPECT_FALSE(queue.Enqueue(1));
  EXPECT_FALSE(queue.Dequeue(&element));
  EXPECT_FALSE(queue.Init(UINT64_MAX));
  EXPECT_FALSE(queue.Enqueue(1));
  EXPECT_TRUE(queue.Init(1, nullptr));
  EXPECT_TRUE(queue.Enqueue(1));
}

TEST(BoundedQueueTest, LeavesARefusedMoveOnlyElementIntact) {
  BoundedQueue<std::unique_ptr<int>> queue;
  queue.Init(1, new TimeoutBlockWaitStrategy(1));
  ASSERT_TRUE(queue.Enqueue(std::make_unique<int>(1)));
  std::vector<std::unique_ptr<int>> elements(1);
  elements[0] = std::make_unique<int>(2);
  EXPECT_FALSE(queue.Enqueue(std::move(elements[0])));
  EXPECT_FALSE(queue.WaitEnqueue(std::move(elements[0])));
  ASSERT_NE(elements[0], nullptr);
  ASSERT_TRUE(queue.Dequeue(&elements[0]));
  EXPECT_EQ(*elements[0], 1);
}

TEST(BoundedQueueTest, KeepsNothingAlive) {
  struct CopyOnly {
    explicit CopyOnly(std::shared_ptr<int> held) : owned(std::move(held)) {}
    CopyOnly(const CopyOnly&) = default;
    CopyOnly& operator=(const CopyOnly&) = default;
    std::shared_ptr<int> owned;
  };
  const auto shared = std::make_shared<int>();
  {
    BoundedQueue<CopyOnly> queue;
    queue.Init(3);
    queue.Enqueue(CopyOnly(shared));
    queue.Enqueue(CopyOnly(shared));
    CopyOnly taken(nullptr);
    ASSERT_TRUE(queue.Dequeue(&taken));
    taken.owned.reset();
    EXPECT_EQ(shared.use_count(), 2);
  }
  EXPECT_EQ(shared.use_count(), 1);
}

TEST(BoundedQueueTest, AlignsItsElementsButNeedsNoAlignmentItself) {
  struct alignas(256) Aligned {
    Aligned() = default;
    Aligned(const Aligned&) : address(reinterpret_cast<uintptr_t>(this)) {}
    Aligned& operator=(const Aligned&) = default;
    uintptr_t address = 1;
  };
  static_assert(alignof(BoundedQueue<Aligned>) <= alignof(max_align_t), "");
  BoundedQueue<Aligned> queue;
  queue.Init(3);
  Aligned element;
  queue.Enqueue(element);
  queue.Dequeue(&element);
  EXPECT_EQ(element.address % 256, 0U);
}

// Runs `on_copy` while its Enqueue() is half done.
struct Hooked {
  explicit Hooked(int number, std::function<void()> hook = nullptr)
      : value(number), on_copy(std::move(hook)) {}
  Hooked(const Hooked& other) : value(other.value) {
    if (other.on_copy) {
      other.on_copy();
    }
  }
  Hooked& operator=(const Hooked&) = default;
  int value;
  std::function<void()> on_copy;
};

TEST(BoundedQueueTest, SurvivesAThrowingElement) {
  BoundedQueue<Hooked> queue;
  queue.Init(2);
  EXPECT_THROW(queue.Enqueue(Hooked(1, [] { throw std::range_error(""); })),
               std::range_error);
  EXPECT_TRUE(queue.Enqueue(Hooked(2)));
  Hooked element(0);
  ASSERT_TRUE(queue.Dequeue(&element));
  EXPECT_EQ(element.value, 2);
  EXPECT_TRUE(queue.Empty());
}

TEST(BoundedQueueTest, AHalfDoneEnqueueHoldsUpNoOtherProducer) {
  BoundedQueue<Hooked> queue;
  queue.Init(2);
  Hooked element(0);
  queue.Enqueue(Hooked(1, [&] {
    EXPECT_FALSE(queue.Dequeue(&element));
    EXPECT_TRUE(queue.Enqueue(Hooked(2)));
    EXPECT_EQ(queue.Tail(), 3U);
    EXPECT_EQ(queue.Commit(), 1U);
  }));
  EXPECT_EQ(queue.Commit(), 3U);
}

TEST(BoundedQueueTest, IsNeverFullOrEmptyTooSoon) {
  // Each thread puts one in and takes one out, so neither can ever fail.
  constexpr int kThreads = 4;
  BoundedQueue<int> queue;
  queue.Init(kThreads);
  std::atomic<int> failures{0};
  RunOnThreads(kThreads, [&](int token) {
    for (int i = 0; i < 30000; ++i) {
      failures += !queue.Enqueue(token);
      failures += !queue.Dequeue(&token);
    }
  });
  EXPECT_EQ(failures, 0);
}

TEST(BoundedQueueTest, BlockingThreadsPassEveryElementOnceAndInOrder) {
  constexpr int kPairs = 3;
  constexpr int kEach = 500;
  for (const uint64_t capacity : {1, 2, 50}) {
    BoundedQueue<std::unique_ptr<int>> queue;
    queue.Init(capacity, new BlockWaitStrategy());
    std::vector<std::atomic<int>> times_seen(kPairs * kEach);
    RunOnThreads(2 * kPairs, [&](int thread) {
      std::vector<int> last_from(kPairs, -1);
      for (int i = 0; i < kEach; ++i) {
        auto element = std::make_unique<int>(thread * kEach + i);
        if (thread < kPairs) {
          ASSERT_TRUE(queue.WaitEnqueue(std::move(element)));
        } else {
          ASSERT_TRUE(queue.WaitDequeue(&element));
          EXPECT_LT(std::exchange(last_from[*element / kEach], *element),
                    *element);
          ++times_seen[*element];
        }
      }
    });
    EXPECT_EQ(std::count(times_seen.begin(), times_seen.end(), 1),
              kPairs * kEach);
  }
}

template <typename Strategy>
class WakeUpTest : public testing::Test {
 protected:
  void InitWith(std::function<void()> before_wait) {
    queue_.Init(1, new BeforeWait<Strategy>(std::move(before_wait)));
  }

  BoundedQueue<int> queue_;
  int element_ = 0;
};

using Strategies =
    testing::Types<BlockWaitStrategy, TimeoutBlockWaitStrategy,
                   SleepWaitStrategy, YieldWaitStrategy, BusySpinWaitStrategy>;
TYPED_TEST_SUITE(WakeUpTest, Strategies);

TYPED_TEST(WakeUpTest, ConsumerSeesAnElementThatCameJustBeforeItsWait) {
  this->InitWith([this] { this->queue_.Enqueue(7); });
  EXPECT_TRUE(this->queue_.WaitDequeue(&this->element_));
  EXPECT_EQ(this->element_, 7);
}

TYPED_TEST(WakeUpTest, ProducerSeesRoomThatCameJustBeforeItsWait) {
  this->InitWith([this] { this->queue_.Dequeue(&this->element_); });
  this->queue_.Enqueue(1);
  EXPECT_TRUE(this->queue_.WaitEnqueue(2));
  EXPECT_EQ(this->element_, 1);
}

TYPED_TEST(WakeUpTest, ABreakJustBeforeTheWaitEndsAllFutureWaits) {
  this->InitWith([this] { this->queue_.BreakAllWait(); });
  EXPECT_FALSE(this->queue_.WaitDequeue(&this->element_));
  EXPECT_FALSE(this->queue_.WaitEnqueue(1));
  EXPECT_TRUE(this->queue_.Enqueue(1));
  EXPECT_FALSE(this->queue_.WaitDequeue(&this->element_));
  EXPECT_TRUE(this->queue_.Dequeue(&this->element_));
}

TEST(WaitStrategyTest, ABreakWakesBothSides) {
  // The strategy calls is_met() under the lock that BreakAllWait() takes, so a
  // thread that has been counted is asleep by the time of the break.
  struct CountingSleepers : BlockWaitStrategy {
    bool WaitFor(const Need& need) override {
      bool is_counted = false;
      const auto count_and_check = [&] {
        sleepers += !std::exchange(is_counted, true);
        return need.is_met();
      };
      return BlockWaitStrategy::WaitFor({need.is_room, count_and_check});
    }
    std::atomic<int> sleepers{0};
  };
  auto* strategy = new CountingSleepers();
  BoundedQueue<int> queue;
  queue.Init(0, strategy);
  RunOnThreads(5, [&](int thread) {
    if (thread > 0) {
      EXPECT_FALSE(thread % 2 ? queue.WaitEnqueue(1)
                              : queue.WaitDequeue(&thread));
      return;
    }
    while (strategy->sleepers < 4) {
      std::this_thread::yield();
    }
    queue.BreakAllWait();
  });
}

TEST(WaitStrategyTest, TheDefaultTimeoutIsDefined) {
  const auto start = std::chrono::steady_clock::now();
  EXPECT_FALSE(TimeoutBlockWaitStrategy().EmptyWait());
  EXPECT_GE(std::chrono::steady_clock::now() - start,
            std::chrono::milliseconds(100));
}

TEST(WaitStrategyTest, WithoutAQueueTheLongestTimeoutLastsUntilNotified) {
  TimeoutBlockWaitStrategy strategy(UINT64_MAX);
  auto woken =
      std::async(std::launch::async, [&] { return strategy.EmptyWait(); });
  while (woken.wait_for(std::chrono::milliseconds(1)) !=
         std::future_status::ready) {
    strategy.NotifyOne();
  }
  EXPECT_TRUE(woken.get());
}

TEST(WaitStrategyTest,
     ACustomStrategyIsNotifiedOfEachEnqueueAndDecidesOnRetries) {
  struct Counting : WaitStrategy {
    void NotifyOne() override { ++notifications; }
    bool EmptyWait() override { return ++waits < 3; }
    int notifications = 0;
    int waits = 0;
  };
  auto* strategy = new Counting();
  BoundedQueue<int> queue;
  queue.Init(2, strategy);
  queue.Enqueue(1);
  queue.Enqueue(2);
  EXPECT_FALSE(queue.WaitEnqueue(3));
  int element = 0;
  queue.Dequeue(&element);
  EXPECT_EQ(strategy->notifications, 2);
  EXPECT_EQ(strategy->waits, 3);
}

}  // namespace

}  // namespace base
}  // namespace cyber
}  // namespace apollo
