#pragma once

// A request is handled, and its response delivered, on the client's thread.

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "cyber/transport/bus.h"

namespace apollo {
namespace cyber {

using transport::MessageInfo;
using transport::MessagePtr;
using transport::RoleAttributes;

class Service {
 public:
  Service(const std::string& node, const std::string& name)
      : request_receiver_(
            new transport::Endpoint(name + "__SRV__REQUEST", node)),
        responses_(new transport::Transmitter(name + "__SRV__RESPONSE")) {
    Init();
  }

 private:
  void Init() {
    request_receiver_->Listen([this](const MessagePtr&,
                                     const MessageInfo& header,
                                     const RoleAttributes& role) {
      static_cast<void>(role);
      Enqueue([&] { HandleRequest(header); });
    });
  }

  static void Enqueue(const std::function<void()>& job) { job(); }

  void HandleRequest(const MessageInfo& header) {
    const MessagePtr response = service_callback_();
    SendResponse({header.seq, responses_->id(), header.spare}, response);
  }

  void SendResponse(const MessageInfo& header, const MessagePtr& response) {
    responses_->Transmit(response, header);
  }

  const std::function<MessagePtr()> service_callback_ = [] {
    return std::make_shared<transport::Message>();
  };
  const std::unique_ptr<transport::Endpoint> request_receiver_;
  const std::unique_ptr<transport::Transmitter> responses_;
};

class Client {
 public:
  using Future = std::shared_future<MessagePtr>;
  using CallbackType = std::function<void(Future)>;

  explicit Client(const std::string& name)
      : requests_(new transport::Transmitter(name + "__SRV__REQUEST")) {
    Init(transport::Endpoint(name + "__SRV__RESPONSE"));
  }

  MessagePtr SendRequest() {
    const Future answer = AsyncSendRequest([](Future) {});
    return answer.get();
  }

  Future AsyncSendRequest(CallbackType&& done) {
    const MessageInfo header{++sent_, requests_->id(), requests_->id()};
    const auto request = std::make_shared<transport::Message>();
    Call& call = calls_[header.seq];
    call.done = std::forward<CallbackType>(done);
    requests_->Transmit(request, header);
    return call.answer;
  }

 private:
  struct Call {
    std::promise<MessagePtr> promise;
    Future answer = promise.get_future();
    CallbackType done;
  };

  void Init(const transport::Endpoint& responses) {
    responses.Listen([this](const MessagePtr& response,
                            const MessageInfo& header,
                            const RoleAttributes& role) {
      static_cast<void>(role);
      response_callback_(response, header);
    });
  }

  const transport::Tap response_callback_ = [this](const MessagePtr& response,
                                                   const MessageInfo& header) {
    if (header.spare.hash == requests_->id().hash) {
      Call& call = calls_[header.seq];
      call.promise.set_value(response);
      call.done(call.answer);
    }
  };
  const std::unique_ptr<transport::Transmitter> requests_;
  uint64_t sent_ = 0;
  std::map<uint64_t, Call> calls_;
};

}  // namespace cyber
}  // namespace apollo
