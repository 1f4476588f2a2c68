#include "cyber/event/perf_event.h"

#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

char* PutText(const std::string& text, char* out) {
  return PutEscaped(Clip({text.data(), text.size()}), out);
}

}  // namespace

std::string SchedEvent::SerializeToString() {
  char line[kMaxLineBytes];
  char* end = LineFormatter::PutHead(etype_, eid_, line);
  end = PutText(common::GlobalData::GetTaskNameById(cr_id_), end);
  end = LineFormatter().PutSchedTail(proc_id_, cr_state_, stamp_, end);
  return std::string(line, end);
}

std::string TransportEvent::SerializeToString() {
  char line[kMaxLineBytes];
  char* end = LineFormatter::PutHead(etype_, eid_, line);
  end = PutText(common::GlobalData::GetChannelById(channel_id_), end);
  end = LineFormatter().PutTransportTail(msg_seq_, stamp_, end);
  end = PutText(adder_, end);
  return std::string(line, end);
}

std::string TransportEvent::ShowTransPerf(TransPerf stage) {
  return stage == TransPerf::TRANS_END ? "" : StageName(stage);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
