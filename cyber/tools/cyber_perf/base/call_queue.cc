#include "cyber/tools/cyber_perf/base/call_queue.h"

namespace apollo::cyber::perf {

CallQueue::CallQueue() { BeginPage(); }

void CallQueue::BeginPage() {
  Page& page = pages_[page_];
  if (page.done.valid()) {
    page.done.get();
  }
  page.bytes.resize(kPageBytes);
  next_ = page.bytes.data();
  page_end_ = next_ + kPageBytes;
}

void CallQueue::HandOver() {
  Page& page = pages_[page_];
  page.done = thread_.Start([begin = page.bytes.data(), end = next_] {
    for (std::byte* at = begin; at != end;) {
      at = (*std::launder(reinterpret_cast<Maker*>(at)))(at);
    }
  });
  page_ = (page_ + 1) % pages_.size();
  BeginPage();
}

void CallQueue::Finish() {
  HandOver();
  for (size_t age = 0; age < pages_.size(); ++age) {
    if (Page& page = pages_[(page_ + age) % pages_.size()]; page.done.valid()) {
      page.done.get();
    }
  }
}

}  // namespace apollo::cyber::perf
