#ifndef CYBER_EVENT_PERF_EVENT_H_
#define CYBER_EVENT_PERF_EVENT_H_

#include <cstdint>
#include <limits>
#include <sstream>
#include <string>

#include "cyber/common/global_data.h"
#include "cyber/common/macros.h"
#include "cyber/event/format/event.h"

namespace apollo {
namespace cyber {
namespace event {

// Represents one event as an object. PerfEventCache does not create these, but
// the lines that it writes equal their SerializeToString(). Not thread-safe.
class EventBase {
 public:
  virtual ~EventBase() = default;

  // Returns the event's line in a trace, without the newline. A name or an
  // adder is cut to 1024 bytes, and its control characters are written as \xNN.
  virtual std::string SerializeToString() = 0;

  void set_eid(int eid) { eid_ = eid; }
  void set_etype(int etype) { etype_ = etype; }
  void set_stamp(uint64_t stamp) { stamp_ = stamp; }

  // Each kind of event ignores the fields that it does not have.
  virtual void set_cr_id(uint64_t) {}
  virtual void set_cr_state(int) {}
  virtual void set_proc_id(int) {}
  virtual void set_fetch_res(int) {}
  virtual void set_msg_seq(uint64_t) {}
  virtual void set_channel_id(uint64_t) {}
  virtual void set_adder(const std::string&) {}

 protected:
  int etype_ = 0;
  int eid_ = 0;
  uint64_t stamp_ = 0;  // Wall-clock nanoseconds.
};

// Something that happened to a task. Its `eid` is a SchedPerf.
class SchedEvent : public EventBase {
 public:
  SchedEvent() { etype_ = static_cast<int>(EventType::SCHED_EVENT); }

  std::string SerializeToString() override;

  void set_cr_id(uint64_t cr_id) override { cr_id_ = cr_id; }
  void set_cr_state(int cr_state) override { cr_state_ = cr_state; }
  void set_proc_id(int proc_id) override { proc_id_ = proc_id; }

 private:
  uint64_t cr_id_ = 0;
  int cr_state_ = static_cast<int>(TaskState::FINISHED);
  int proc_id_ = 0;
};

// A stage that a message has reached. Its `eid` is a TransPerf.
class TransportEvent : public EventBase {
 public:
  TransportEvent() { etype_ = static_cast<int>(EventType::TRANS_EVENT); }

  std::string SerializeToString() override;

  void set_msg_seq(uint64_t msg_seq) override { msg_seq_ = msg_seq; }
  void set_channel_id(uint64_t id) override { channel_id_ = id; }
  void set_adder(const std::string& adder) override { adder_ = adder; }

  // Returns the name of the enumerator, or "" for TRANS_END and unknown values.
  static std::string ShowTransPerf(TransPerf stage);

 private:
  uint64_t msg_seq_ = 0;
  uint64_t channel_id_ = std::numeric_limits<uint64_t>::max();
  std::string adder_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PERF_EVENT_H_
