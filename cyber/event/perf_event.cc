#include "cyber/event/perf_event.h"

#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

Text Clipped(const std::string& text) {
  return Clip({text.data(), text.size()});
}

}  // namespace

std::string SchedEvent::SerializeToString() {
  const std::string name = common::GlobalData::GetTaskNameById(cr_id_);
  const EventName task = {Clipped(name), /*is_interned=*/false};
  return TextEncoder::ToLine(
      SchedFields{etype_, eid_, task, proc_id_, cr_state_, stamp_});
}

std::string TransportEvent::SerializeToString() {
  const std::string name = common::GlobalData::GetChannelById(channel_id_);
  const EventName channel = {Clipped(name), /*is_interned=*/false};
  return TextEncoder::ToLine(TransportFields{etype_, eid_, channel, msg_seq_,
                                             stamp_, /*has_adder=*/true,
                                             Clipped(adder_)});
}

std::string TransportEvent::ShowTransPerf(TransPerf stage) {
  return stage == TransPerf::TRANS_END ? "" : StageName(stage);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
