#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cyber/croutine/routine_factory.h"
#include "cyber/scheduler/scheduler_factory.h"
#include "cyber/transport/bus.h"

namespace apollo {
namespace cyber {

using event::PerfEventCache;
using event::TransPerf;
using transport::MessageInfo;
using transport::MessagePtr;
using transport::RoleAttributes;

// The messages of one channel that wait for one task, if it has any.
struct Inbox {
  croutine::Queue<transport::Message> queue;
  croutine::CRoutine* task = nullptr;
};

// As in a fork, each type that messages are read as has its own receivers.
template <typename Type>
class ReceiverManager {
 public:
  static ReceiverManager* Instance() {
    static ReceiverManager manager;
    return &manager;
  }

  void Subscribe(const std::string& channel, Inbox* inbox) {
    const transport::Endpoint reader(channel);
    auto& inboxes = inboxes_[reader.attributes().channel_id()];
    if (inboxes.empty()) {
      GetReceiver(reader);
    }
    inboxes.push_back(inbox);
  }

 private:
  void GetReceiver(const transport::Endpoint& reader);

  void Dispatch(uint64_t channel, const MessagePtr& message) {
    for (Inbox* inbox : inboxes_[channel]) {
      inbox->queue.push_back(message);
      if (inbox->task != nullptr) {
        scheduler::Instance()->NotifyTask(inbox->task);
      }
    }
  }

  std::map<uint64_t, std::vector<Inbox*>> inboxes_;
};

template <typename Type>
void ReceiverManager<Type>::GetReceiver(const transport::Endpoint& reader) {
  reader.Listen([](const MessagePtr& message, const MessageInfo& header,
                   const RoleAttributes& role) {
    PerfEventCache::Instance()->AddTransportEvent(
        TransPerf::DISPATCH, role.channel_id(), header.seq_num());
    Instance()->Dispatch(role.channel_id(), message);
  });
}

template <typename Type = transport::Message>
class Reader {
 public:
  using Callback = std::function<void(const MessagePtr&)>;

  Reader(const std::string& node, const std::string& channel,
         Callback callback = nullptr)
      : reader_func_(callback) {
    Init(node + "_" + channel);
    ReceiverManager<Type>::Instance()->Subscribe(channel, &inbox_);
  }

  void Observe() { observed_ = received_; }
  void ClearData() { observed_ = received_ = {}; }
  MessagePtr GetLatestObserved() const;
  MessagePtr GetOldestObserved() const;

 private:
  void Init(const std::string& name) {
    const auto take = [this](const MessagePtr& message) {
      received_.push_back(message);
      if (reader_func_) {
        reader_func_(message);
      }
    };
    const auto body = croutine::CreateRoutineFactory(take, &inbox_.queue);
    inbox_.task = scheduler::Instance()->CreateTask(body, name);
  }

  const Callback reader_func_;
  Inbox inbox_;
  std::vector<MessagePtr> received_;
  std::vector<MessagePtr> observed_;
};

template <typename Type>
MessagePtr Reader<Type>::GetLatestObserved() const {
  if (observed_.empty()) {
    return nullptr;
  }
  return observed_.back();
}

template <typename Type>
MessagePtr Reader<Type>::GetOldestObserved() const {
  return observed_.at(0);
}

}  // namespace cyber
}  // namespace apollo
