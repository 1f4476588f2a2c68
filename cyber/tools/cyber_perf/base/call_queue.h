#ifndef CYBER_TOOLS_CYBER_PERF_BASE_CALL_QUEUE_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_CALL_QUEUE_H_

#include <array>
#include <cstddef>
#include <future>
#include <new>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/base/workers.h"

namespace apollo::cyber::perf {

// Has a second thread make calls, in the order in which they were posted. It is
// for millions of small ones a second: they are handed over by the thousand,
// and posting one neither locks nor allocates. Only one thread may use it.
class CallQueue {
 public:
  CallQueue();
  CallQueue(const CallQueue&) = delete;
  ~CallQueue() { Finish(); }

  // These wait if the other thread is far behind. The second builds an
  // aggregate in place, which saves copying a large one twice.
  template <typename Call>
  void Post(Call call) {
    Emplace<Call>(std::move(call));
  }
  template <typename Call, typename... Members>
  void Emplace(Members&&... members) {
    static_assert(alignof(Call) <= alignof(Maker) &&
                  kSizeOf<Call> < kPageBytes);
    if (page_end_ - next_ < kSizeOf<Call>) {
      HandOver();
    }
    std::byte* const at = std::exchange(next_, next_ + kSizeOf<Call>);
    new (at) Maker(&Make<Call>);
    new (at + sizeof(Maker)) Call{std::forward<Members>(members)...};
  }

  // Returns once all calls have been made. More may be posted afterwards.
  void Finish();

 private:
  static constexpr ptrdiff_t kPageBytes = 256 << 10;

  // This precedes each call in a page. It makes and destroys the call, and
  // returns where the next begins.
  using Maker = std::byte* (*)(std::byte* at);

  template <typename Call>
  static constexpr ptrdiff_t kSizeOf = (2 * sizeof(Maker) + sizeof(Call) - 1) /
                                       sizeof(Maker) * sizeof(Maker);

  template <typename Call>
  static std::byte* Make(std::byte* at) {
    Call* const call =
        std::launder(reinterpret_cast<Call*>(at + sizeof(Maker)));
    (*call)();
    call->~Call();
    return at + kSizeOf<Call>;
  }

  struct Page {
    std::vector<std::byte> bytes;
    // It is valid from when the page is handed over until it is used again.
    std::future<void> done;
  };

  void HandOver();
  void BeginPage();

  std::array<Page, 16> pages_;
  size_t page_ = 0;
  std::byte* next_ = nullptr;
  std::byte* page_end_ = nullptr;
  Workers thread_{1};
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_CALL_QUEUE_H_
