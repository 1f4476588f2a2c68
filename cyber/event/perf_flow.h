#ifndef CYBER_EVENT_PERF_FLOW_H_
#define CYBER_EVENT_PERF_FLOW_H_

// Records which messages led to which, so that the analyser need not guess.
// `tools/install --instrument` adds these calls to a fork. With any other
// transport, make them yourself:
//
//   TraceSend(id);                            // In the writer.
//   TraceDispatch(id);                        // In each reading process.
//   {
//     const CallbackScope scope(reader, id);  // Around each callback.
//     TraceUse(id_of_the_latest_pose);
//     TraceSend(id_of_the_output);            // It has these two causes.
//   }
//
// Each thread has its own "work at hand", whose causes these calls change and
// record. Any thread may make them, but no signal handler. All that they record
// are transport events. While those are not recorded, each call only tests a
// flag and allocates nothing. Causes from before a pause in recording are
// forgotten, because the calls that would have replaced them went unseen.
//
// In the compact format, a callback and a send also say how their work divided
// its time, which takes system calls now and then. See docs/recording.md.

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "cyber/event/buffer/work.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/event/perf_span.h"

namespace apollo {
namespace cyber {
namespace event {

// Returns whether the calls in this file do anything now. Like
// PerfEventCache::Instance(), the first call reads the config.
inline bool IsTracingFlow() {
  return PerfEventCache::Instance()->IsRecording(EventType::TRANS_EVENT);
}

namespace flow_internal {

// Like IsTracingFlow(), for calls that only pass causes on. There are none
// before the recorder exists, so these calls are no reason to open a trace.
inline bool MayHaveCauses() {
  const PerfEventCache* const cache = PerfEventCache::Instance(false);
  return cache != nullptr && cache->IsRecording(EventType::TRANS_EVENT);
}

// A coroutine's spans and timer calls are measured even without any causes.
inline bool MayHaveCoroutineState() {
  const PerfEventCache* const cache = PerfEventCache::Instance(false);
  return cache != nullptr && (cache->IsRecording(EventType::TRANS_EVENT) ||
                              cache->IsRecording(EventType::SCHED_EVENT));
}

// What a scope keeps until it ends. It is trivial, as Work is.
struct ScopeState {
  Work outer;
  // The account in which the scope has begun a stretch, or 0.
  uint32_t account;
  uint64_t began_ticks;  // It is set if a call has begun that stretch.
};

// These act on the calling thread's work. They are not inline, because a
// coroutine may change threads between two calls, and so must not keep the
// address of a thread_local. The Begin functions fill in `scope`.
void RecordSend(const MessageId& message);
void RecordDispatch(const MessageId& message);
void Use(const MessageId& message);
void BeginCallback(uint64_t reader_id, const MessageId& trigger,
                   ScopeState* scope);
void EndCallback(uint64_t reader_id, const MessageId& trigger,
                 const ScopeState& scope);
void BeginFreshWork(uint64_t task_id, ScopeState* scope);
void BeginInheritedWork(const Work& inherited, ScopeState* scope);
void EndWork(const ScopeState& scope);
void HandOver(Work* work);
bool IsWithinCall();
void ClearWork();
// Resume() returns the `outer` for Suspend(), or null if nothing is measured.
UsageAccount* Resume(Work* work, UsageAccount* account);
void Suspend(Work* work, const UsageAccount& account, UsageAccount* outer);

// Ends a scope that began while tracing was off. If it is on by now, the causes
// that the scope has gathered must not pass to the work that follows.
inline void EndUntracedScope() {
  if (MayHaveCauses()) {
    ClearWork();
  }
}

// Keeps the work that a scope has interrupted, and restores it at the end.
class OuterWork {
 public:
  // It leaves `state_` uninitialised, also under value initialisation.
  OuterWork() : is_saved_(false) {}
  ~OuterWork() { is_saved_ ? EndWork(state_) : EndUntracedScope(); }
  OuterWork(const OuterWork&) = delete;
  OuterWork& operator=(const OuterWork&) = delete;

  // Returns the place that the caller must save the work in.
  ScopeState* Save() {
    is_saved_ = true;
    return &state_;
  }

 private:
  bool is_saved_;
  ScopeState state_;
};

}  // namespace flow_internal

// Records TRANSMIT_BEGIN, with the causes of the work at hand, the task that
// began that work, and how long ago. The text format has no place for these.
inline void TraceSend(const MessageId& message) {
  if (IsTracingFlow()) {
    flow_internal::RecordSend(message);
  }
}

// Records DISPATCH: the message has reached this process. Call it once,
// however many readers the process has.
inline void TraceDispatch(const MessageId& message) {
  if (IsTracingFlow()) {
    flow_internal::RecordDispatch(message);
  }
}

// Notes that the work at hand rests on this message too, in place of any that
// it used before from the same channel. It records no event. Beyond kMaxCauses
// channels, a send only says that it omits some.
inline void TraceUse(const MessageId& message) {
  if (IsTracingFlow()) {
    flow_internal::Use(message);
  }
}

// Surrounds one callback of one reader, whose id is from TaskIdOf(). It records
// FETCH and CALLBACK now, and TRANS_END when it is destroyed. The callback is
// fresh work, whose only cause at first is `trigger`. All scopes may nest.
class CallbackScope {
 public:
  CallbackScope(uint64_t reader_id, const MessageId& trigger)
      : is_recorded_(IsTracingFlow()) {
    if (is_recorded_) {
      reader_id_ = reader_id;
      trigger_ = trigger;
      flow_internal::BeginCallback(reader_id, trigger, &state_);
    }
  }

  ~CallbackScope() {
    if (is_recorded_) {
      flow_internal::EndCallback(reader_id_, trigger_, state_);
    } else {
      flow_internal::EndUntracedScope();
    }
  }

  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;

 private:
  const bool is_recorded_;
  // These are set only if `is_recorded_`.
  uint64_t reader_id_;
  MessageId trigger_;
  flow_internal::ScopeState state_;
};

// Makes the rest of a scope fresh work with no causes, which the task `task_id`
// begins now. The id is from TaskIdOf(), or 0 for no task. Each call of a Timer
// has such a scope; give one to each cycle of a loop of your own.
class WorkScope {
 public:
  explicit WorkScope(uint64_t task_id) {
    if (task_id != 0 ? IsTracingFlow() : flow_internal::MayHaveCauses()) {
      flow_internal::BeginFreshWork(task_id, outer_.Save());
    }
  }

 private:
  flow_internal::OuterWork outer_;
};

// What some work rests on, with the task that began it and when. It is a value
// of about 900 bytes that never allocates. The default is nothing.
class Causes {
 public:
  Causes() { work_.Clear(); }
  Causes(const Causes& other) noexcept { work_.CopyFrom(other.work_); }
  Causes& operator=(const Causes& other) noexcept {
    work_.CopyFrom(other.work_);
    return *this;
  }

  // Returns those of the work at hand. A new thread has none.
  static Causes Current() {
    Causes causes;
    if (flow_internal::MayHaveCauses()) {
      flow_internal::HandOver(&causes.work_);
    }
    return causes;
  }

 private:
  friend class CauseScope;

  flow_internal::Work work_;
};

// Replaces the causes of the work at hand with a copy of `causes`, until the
// scope ends.
class CauseScope {
 public:
  explicit CauseScope(const Causes& causes) {
    if (flow_internal::MayHaveCauses()) {
      flow_internal::BeginInheritedWork(causes.work_, outer_.Save());
    }
  }

 private:
  flow_internal::OuterWork outer_;
};

namespace flow_internal {

template <typename Function>
class CausedFunction {
 public:
  explicit CausedFunction(Function function) : function_(std::move(function)) {}

  template <typename... Args>
  auto operator()(Args&&... args) const -> decltype(std::ref(
      std::declval<Function&>())(std::forward<Args>(args)...)) {
    const CauseScope scope(causes_);
    // std::ref also calls pointers to members. C++14 has no std::invoke.
    return std::ref(function_)(std::forward<Args>(args)...);
  }

 private:
  // As in std::function, a const call may change the callable's own state.
  mutable Function function_;
  Causes causes_ = Causes::Current();
};

// The deleter of a pointer from WithId().
struct IdCarrier {
  // A deleter lives as long as any weak pointer, but the message must not.
  void operator()(const volatile void*) { original.reset(); }

  std::shared_ptr<const volatile void> original;
  MessageId id;
};

}  // namespace flow_internal

// Returns a callable that runs `function` with the causes that are current now.
// cyber::Async does this by itself.
//
//   std::thread worker(WithCauses([=] { Plan(obstacles); }));
template <typename Function>
flow_internal::CausedFunction<std::decay_t<Function>> WithCauses(
    Function&& function) {
  return flow_internal::CausedFunction<std::decay_t<Function>>(
      std::forward<Function>(function));
}

// Returns a pointer to the same message that carries `id` through any queue or
// cast, at the cost of one allocation. It replaces an id that `message` already
// carries. The message lives exactly as long as it would have, but use_count()
// and weak pointers see only the copies of the new pointer. While tracing is
// off, or if `message` is null, this returns `message` as it is.
template <typename T>
std::shared_ptr<T> WithId(const std::shared_ptr<T>& message,
                          const MessageId& id) {
  using flow_internal::IdCarrier;
  if (!IsTracingFlow() || message == nullptr) {
    return message;
  }
  const IdCarrier* const earlier = std::get_deleter<IdCarrier>(message);
  return std::shared_ptr<T>(
      message.get(), earlier != nullptr ? IdCarrier{earlier->original, id}
                                        : IdCarrier{message, id});
}

// Returns the id that WithId() gave to `message`, or null. It is valid as long
// as any copy of the pointer.
template <typename T>
const MessageId* IdOf(const std::shared_ptr<T>& message) {
  const auto* const carrier =
      std::get_deleter<flow_internal::IdCarrier>(message);
  return carrier == nullptr ? nullptr : &carrier->id;
}

// Calls TraceUse() if `message` carries an id.
template <typename T>
void TraceUseOf(const std::shared_ptr<T>& message) {
  if (IsTracingFlow()) {
    if (const MessageId* const id = IdOf(message)) {
      flow_internal::Use(*id);
    }
  }
}

// Holds a coroutine's work, and its use of time, while it is suspended. Make it
// a member of the coroutine.
class CoroutineCauses {
 public:
  CoroutineCauses() { work_.Clear(); }

 private:
  friend class ResumeScope;

  flow_internal::Work work_;
  UsageAccount account_ = {};
};

// Surrounds one resumption of a coroutine, on the stack of the thread that
// resumes it. The coroutine's causes and open scopes then follow it from thread
// to thread, and are hidden from whatever else those threads run. The time that
// it is suspended counts as neither on a CPU nor preempted.
class ResumeScope {
 public:
  explicit ResumeScope(CoroutineCauses* coroutine)
      : coroutine_(coroutine),
        has_swapped_(flow_internal::MayHaveCoroutineState()) {
    if (has_swapped_) {
      outer_ = flow_internal::Resume(&coroutine->work_, &coroutine->account_);
    }
  }

  // If tracing came on meanwhile, the thread holds what the coroutine has
  // gathered since. What it gets in exchange is from before the pause.
  ~ResumeScope() {
    if (has_swapped_ || flow_internal::MayHaveCauses()) {
      flow_internal::Suspend(&coroutine_->work_, coroutine_->account_, outer_);
    }
  }

  ResumeScope(const ResumeScope&) = delete;
  ResumeScope& operator=(const ResumeScope&) = delete;

 private:
  CoroutineCauses* const coroutine_;
  UsageAccount* outer_ = nullptr;
  const bool has_swapped_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PERF_FLOW_H_
