#include "cyber/examples/pipeline/channel.h"

#include <algorithm>
#include <utility>

#include "cyber/common/global_data.h"

namespace apollo {
namespace cyber {
namespace examples {

using common::GlobalData;
using event::PerfEventCache;
using event::SchedPerf;
using event::TaskState;
using event::TransPerf;

Channel::Channel(const std::string& name, const std::string& reader_node,
                 Callback callback)
    : channel_id_(GlobalData::RegisterChannel(name)),
      task_id_(GlobalData::RegisterTaskName(reader_node + "_" + name)),
      callback_(std::move(callback)) {
  constexpr uint64_t kDepth = 16;
  wire_.Init(kDepth, new base::BlockWaitStrategy());
  inbox_.Init(kDepth, new base::BlockWaitStrategy());
  RecordTask(SchedPerf::RT_CREATE, task_id_);
  dispatcher_ = std::thread(&Channel::Dispatch, this);
  reader_ = std::thread(&Channel::Read, this);
}

Channel::~Channel() {
  wire_.WaitEnqueue(std::nullopt);
  dispatcher_.join();
  inbox_.WaitEnqueue(std::nullopt);
  reader_.join();
}

void Channel::Write(const Points& points) {
  const uint64_t seq = ++last_seq_;
  Record(TransPerf::TRANSMIT_BEGIN, seq);
  const auto* bytes = reinterpret_cast<const char*>(points.data());
  Packet packet{seq, {bytes, bytes + points.size() * sizeof(Point)}};
  Record(TransPerf::SERIALIZE, seq);
  Record(TransPerf::SEND, seq);
  wire_.WaitEnqueue(std::move(packet));
}

void Channel::Dispatch() {
  for (std::optional<Packet> packet; wire_.WaitDequeue(&packet) && packet;) {
    const uint64_t seq = packet->seq;
    Record(TransPerf::MESSAGE_ARRIVE, seq);
    Message message{seq, Points(packet->bytes.size() / sizeof(Point))};
    Record(TransPerf::OBTAIN, seq);
    std::copy(packet->bytes.begin(), packet->bytes.end(),
              reinterpret_cast<char*>(message.points.data()));
    Record(TransPerf::DESERIALIZE, seq);
    Record(TransPerf::DISPATCH, seq);
    // These are recorded before the reader gets the message, or the reader's
    // events could have earlier stamps.
    RecordTask(SchedPerf::NOTIFY_IN, task_id_);
    Record(TransPerf::NOTIFY, seq);
    inbox_.WaitEnqueue(std::move(message));
  }
}

void Channel::Read() {
  const auto swap_in = [this] {
    RecordTask(SchedPerf::NEXT_RT, task_id_);
    RecordTask(SchedPerf::SWAP_IN, task_id_, TaskState::READY);
  };
  for (std::optional<Message> message;
       inbox_.WaitDequeue(&message) && message;) {
    swap_in();
    Record(TransPerf::FETCH, message->seq);
    Record(TransPerf::CALLBACK, message->seq);
    callback_(message->points);
    RecordTask(SchedPerf::SWAP_OUT, task_id_, TaskState::READY);
    // As in Cyber RT, the task runs once more, finds no message, and then
    // waits.
    if (inbox_.Empty()) {
      swap_in();
      RecordTask(SchedPerf::SWAP_OUT, task_id_, TaskState::DATA_WAIT);
    }
  }
}

void Channel::Record(TransPerf stage, uint64_t seq) const {
  PerfEventCache::Instance()->AddTransportEvent(stage, channel_id_, seq);
}

void RecordTask(SchedPerf what, uint64_t task_id, TaskState state) {
  PerfEventCache::Instance()->AddSchedEvent(what, task_id, /*proc_id=*/-1,
                                            static_cast<int>(state));
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
