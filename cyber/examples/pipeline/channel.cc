#include "cyber/examples/pipeline/channel.h"

#include <algorithm>
#include <utility>

#include "cyber/common/global_data.h"

namespace apollo {
namespace cyber {
namespace examples {

namespace {

using event::MessageId;
using event::TransPerf;

// Each channel here has one writer.
constexpr uint64_t kWriterId = 1;

// Records one of the stages that only show where a message's time went.
void Record(TransPerf stage, const MessageId& id) {
  event::PerfEventCache::Instance()->AddTransportEvent(stage, id.channel_id,
                                                       id.seq);
}

}  // namespace

Channel::Channel(const std::string& name,
                 const std::vector<Reader::Options>& readers)
    : last_written_{common::GlobalData::RegisterChannel(name), kWriterId, 0} {
  for (const Reader::Options& options : readers) {
    readers_.emplace_back(name, options);
  }
}

uint64_t Channel::Write(const Points& points) {
  ++last_written_.seq;
  const MessageId id = last_written_;
  event::TraceSend(id);
  const auto* first = reinterpret_cast<const char*>(points.data());
  std::vector<char> bytes(first, first + points.size() * sizeof(Point));
  Record(TransPerf::SERIALIZE, id);
  Record(TransPerf::SEND, id);
  dispatcher_.Post([this, id, sent = std::move(bytes)] { Dispatch(id, sent); });
  return id.seq;
}

void Channel::WaitFor(uint64_t seq) const {
  std::unique_lock lock(latest_mutex_);
  has_arrived_.wait(lock, [&] { return latest_.id.seq >= seq; });
}

std::shared_ptr<const Points> Channel::Latest() const {
  const std::lock_guard lock(latest_mutex_);
  if (latest_.points != nullptr) {
    event::TraceUse(latest_.id);
  }
  return latest_.points;
}

void Channel::Dispatch(const MessageId& id, const std::vector<char>& bytes) {
  Record(TransPerf::MESSAGE_ARRIVE, id);
  auto points = std::make_shared<Points>(bytes.size() / sizeof(Point));
  Record(TransPerf::OBTAIN, id);
  std::copy(bytes.begin(), bytes.end(),
            reinterpret_cast<char*>(points->data()));
  Record(TransPerf::DESERIALIZE, id);
  // These are recorded before a reader gets the message, or the reader's events
  // could have earlier stamps.
  event::TraceDispatch(id);
  Record(TransPerf::NOTIFY, id);
  const Message message{id, std::move(points)};
  for (Reader& reader : readers_) {
    reader.Deliver(message);
  }
  {
    const std::lock_guard lock(latest_mutex_);
    latest_ = message;
  }
  has_arrived_.notify_all();
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
