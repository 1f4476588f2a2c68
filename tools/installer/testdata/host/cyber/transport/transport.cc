#include "cyber/transport/transport.h"

namespace apollo {
namespace cyber {
namespace transport {

void ShmDispatcher::AddListener(const Listener& listener) {
  adapter = [listener](const Frame& frame) {
    const MessageInfo& header = frame.header;
    listener(frame.payload, header);
  };
}

void ShmDispatcher::ThreadFunc() {
  Frame frame;
  if (!notifier->Listen(&frame)) {
    return;
  }
  ReadMessage(frame);
}

void ShmDispatcher::ReadMessage(const Frame& frame) {
  const uint64_t channel = frame.channel;
  OnMessage(channel, frame);
}

void SubListener::onNewDataMessage(const Frame& frame) {
  const uint64_t channel = frame.channel;
  callback_(channel, frame);
}

void RtpsDispatcher::AddListener(const Listener& listener) {
  subscriber.callback_ = [listener](uint64_t, const Frame& frame) {
    const MessageInfo& header = frame.header;
    listener(frame.payload, header);
  };
}

}  // namespace transport
}  // namespace cyber
}  // namespace apollo
