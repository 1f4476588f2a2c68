#include "cyber/tools/cyber_perf/trace/recorded_usage.h"

#include <utility>

namespace apollo::cyber::perf {

void RecordedUsage::AppendNotes(const Event& end,
                                std::vector<Event>* events) const {
  const auto add = [&](UsagePart part) -> Event& {
    Event& note = AppendNote(Role::kUsage, end, events);
    note.part = part;
    return note;
  };
  const auto add_time = [&](UsagePart part, uint64_t ns) {
    if (ns != 0) {
      add(part).length_ns = static_cast<int64_t>(ns);
    }
  };
  const auto add_usage = [&](const event::ThreadUsage& stretch) {
    add(UsagePart::kPlace).place = {stretch.thread, stretch.first_cpu,
                                    stretch.last_cpu};
    add_time(UsagePart::kCpu, stretch.cpu_ns);
    add_time(UsagePart::kPreempted, stretch.preempted_ns);
    add_time(UsagePart::kReady, stretch.ready_ns);
    if (stretch.major_faults != 0 || stretch.blocked_on != 0 ||
        stretch.is_undivided) {
      add(UsagePart::kBlocking).blocking = {
          stretch.major_faults, stretch.blocked_on, stretch.is_undivided};
    }
  };
  if (handover) {
    add_usage(handover->earlier);
    add(UsagePart::kHandoverWait).length_ns =
        static_cast<int64_t>(handover->waited_ns);
    add_time(UsagePart::kSinceHandover, handover->taken_ns);
  }
  add_usage(usage);
  add_time(UsagePart::kPeriod, period_ns);
}

void RecordedUsage::AddNote(const Event& note) {
  switch (note.part) {
    case UsagePart::kPlace:
      usage.thread = note.place.thread;
      usage.first_cpu = note.place.first_cpu;
      usage.last_cpu = note.place.last_cpu;
      break;
    case UsagePart::kCpu:
      usage.cpu_ns = note.length_ns;
      break;
    case UsagePart::kPreempted:
      usage.preempted_ns = note.length_ns;
      break;
    case UsagePart::kReady:
      usage.ready_ns = note.length_ns;
      break;
    case UsagePart::kBlocking:
      usage.major_faults = note.blocking.major_faults;
      usage.blocked_on = note.blocking.blocked_on;
      usage.is_undivided = note.blocking.is_undivided;
      break;
    case UsagePart::kHandoverWait:
      handover = {/*taken_ns=*/0, static_cast<uint64_t>(note.length_ns),
                  std::exchange(usage, {})};
      break;
    case UsagePart::kSinceHandover:
      if (handover) {
        handover->taken_ns = note.length_ns;
      }
      break;
    case UsagePart::kPeriod:
      period_ns = note.length_ns;
      break;
  }
}

}  // namespace apollo::cyber::perf
