// This program passes through the probes of the scheduler and of the
// transports.

#include "cyber/common/global_data.h"
#include "cyber/scheduler/policy/policies.h"
#include "cyber/transport/transport.h"

namespace apollo {
namespace cyber {

using common::GlobalData;

template <typename Policy, typename Context>
void RunTask(const char* name, int processor, Context Policy::*context) {
  croutine::CRoutine task(GlobalData::RegisterTaskName(name), processor);
  Policy policy;
  policy.DispatchTask(&task);
  policy.NotifyProcessor(&task);
  (policy.*context).NextRoutine()->Resume();
}

void PassMessages() {
  const auto ignore = [](int, const transport::MessageInfo&) {};

  transport::Notifier notifier;
  transport::ShmDispatcher shm{&notifier, {}};
  shm.AddListener(ignore);
  transport::ShmTransmitter<int> shm_writer{
      {GlobalData::RegisterChannel("/shm")}, &notifier};
  shm_writer.Transmit(1, {7});
  shm.ThreadFunc();

  // This message is read from shared memory, but no reader here wants it.
  shm.adapter = [](const transport::Frame&) {};
  shm_writer.Transmit(1, {8});
  shm.ThreadFunc();

  transport::RtpsDispatcher rtps;
  rtps.AddListener(ignore);
  transport::RtpsTransmitter<int> rtps_writer{
      {GlobalData::RegisterChannel("/rtps")}, &rtps.subscriber};
  rtps_writer.Transmit(1, {9});
}

}  // namespace cyber
}  // namespace apollo

int main() {
  using namespace apollo::cyber;
  RunTask("classic", -1, &scheduler::SchedulerClassic::pool);
  RunTask("pooled", -1, &scheduler::SchedulerChoreography::pool);
  RunTask("pinned", 2, &scheduler::SchedulerChoreography::pinned);
  PassMessages();
}
