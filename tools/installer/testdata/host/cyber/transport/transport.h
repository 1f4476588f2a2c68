#pragma once

// These stand-ins for the shared-memory and RTPS transports hand a message
// straight to one listener.

#include <cstdint>
#include <functional>
#include <string>

namespace apollo {
namespace cyber {
namespace transport {

struct RoleAttributes {
  uint64_t channel_id() const { return channel; }
  const std::string& channel_name() const { return name; }
  const std::string& node_name() const { return node; }
  uint64_t channel;
  std::string name = "";
  std::string node = "";
};

struct Identity {
  uint64_t HashValue() const { return hash; }
  uint64_t hash;
};

struct MessageInfo {
  uint64_t seq_num() const { return seq; }
  void set_seq_num(uint64_t number) { seq = number; }
  const Identity& sender_id() const { return sender; }
  const Identity& spare_id() const { return spare; }
  uint64_t seq;
  Identity sender = {0};
  Identity spare = {0};
};

struct Frame {
  uint64_t channel;
  MessageInfo header;
  int payload;
};

using Listener = std::function<void(int, const MessageInfo&)>;

struct Notifier {
  void Notify(const Frame& frame) { last = frame; }
  bool Listen(Frame* frame) { return (*frame = last).channel != 0; }
  Frame last{};
};

struct ShmDispatcher {
  void AddListener(const Listener& listener);
  void ThreadFunc();
  void ReadMessage(const Frame& frame);
  void OnMessage(uint64_t, const Frame& frame) { adapter(frame); }
  Notifier* notifier;
  std::function<void(const Frame&)> adapter;
};

struct SubListener {
  void write(const Frame& frame) { onNewDataMessage(frame); }
  void onNewDataMessage(const Frame& frame);
  std::function<void(uint64_t, const Frame&)> callback_;
};

struct RtpsDispatcher {
  void AddListener(const Listener& listener);
  SubListener subscriber;
};

template <typename M>
bool SerializeToArray(const M& message, int* payload) {
  return (*payload = message) >= 0;
}

template <typename M>
struct ShmTransmitter {
  void Transmit(const M& message, const MessageInfo& header);
  RoleAttributes attr_;
  Notifier* notifier;
};

template <typename M>
struct RtpsTransmitter {
  void Transmit(const M& message, const MessageInfo& header);
  RoleAttributes attr_;
  SubListener* publisher;
};

template <typename M>
void ShmTransmitter<M>::Transmit(const M& message, const MessageInfo& header) {
  Frame frame{attr_.channel, header, 0};
  if (!SerializeToArray(message, &frame.payload)) {
    return;
  }
  notifier->Notify(frame);
}

template <typename M>
void RtpsTransmitter<M>::Transmit(const M& message, const MessageInfo& header) {
  Frame frame{attr_.channel, header, 0};
  SerializeToArray(message, &frame.payload);
  publisher->write(frame);
}

}  // namespace transport
}  // namespace cyber
}  // namespace apollo
