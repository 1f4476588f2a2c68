#pragma once

// This stand-in for the hybrid transport delivers on the writer's thread.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "cyber/common/global_data.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/transport/transport.h"

namespace apollo {
namespace cyber {
namespace transport {

using event::PerfEventCache;
using event::TransPerf;

struct Message {};
using MessagePtr = std::shared_ptr<Message>;
using Tap = std::function<void(const MessagePtr&, const MessageInfo&)>;

inline std::vector<Tap>& TapsOf(uint64_t channel) {
  static std::map<uint64_t, std::vector<Tap>> taps;
  return taps[channel];
}

class Endpoint {
 public:
  explicit Endpoint(const std::string& channel, const std::string& node = "")
      : attr_{common::GlobalData::RegisterChannel(channel), channel, node} {}

  const RoleAttributes& attributes() const { return attr_; }

  template <typename Listener>
  void Listen(Listener listener) const {
    TapsOf(attr_.channel)
        .push_back([listener, role = attr_](const MessagePtr& message,
                                            const MessageInfo& info) {
          listener(message, info, role);
        });
  }

 protected:
  RoleAttributes attr_;
};

class Transmitter : public Endpoint {
 public:
  explicit Transmitter(const std::string& channel) : Endpoint(channel) {
    static uint64_t writers = 0;
    header_.sender.hash = ++writers;
  }

  const Identity& id() const { return header_.sender; }

  void Transmit(const MessagePtr& message = std::make_shared<Message>()) {
    header_.set_seq_num(NextSeqNum());
    PerfEventCache::Instance()->AddTransportEvent(
        TransPerf::TRANSMIT_BEGIN, attr_.channel_id(), header_.seq_num());
    Transmit(message, header_);
  }

  void Transmit(const MessagePtr& message, const MessageInfo& info) const {
    for (const Tap& tap : TapsOf(attr_.channel)) {
      tap(message, info);
    }
  }

 private:
  // This widens the race that a fork's counter has.
  uint64_t NextSeqNum() {
    const uint64_t next = sent_ + 1;
    std::this_thread::yield();
    return sent_ = next;
  }

  uint64_t sent_ = 0;
  MessageInfo header_{0};
};

}  // namespace transport
}  // namespace cyber
}  // namespace apollo
