// This program passes messages in every way that --instrument follows, and
// fork_build_test.py says what its trace must hold. It aborts if a message
// lives too long or not long enough.

#include <atomic>
#include <memory>
#include <thread>
#include <utility>

#include "cyber/common/log.h"
#include "cyber/component/component.h"
#include "cyber/cyber.h"
#include "cyber/event/perf_flow.h"
#include "cyber/service/service.h"
#include "cyber/task/task.h"

namespace apollo {
namespace cyber {

using Writer = transport::Transmitter;

void Settle() { scheduler::Instance()->RunUntilIdle(); }

void Send(Writer* writer, int count = 1) {
  for (int i = 0; i < count; ++i) {
    writer->Transmit();
  }
  Settle();
}

void Fuse() {
  Writer trigger("/trigger"), b("/b"), other_b("/b"), c("/c"), d("/d");
  Writer fused("/fused");
  const auto proc = [&](auto&&...) { fused.Transmit(); };
  const Component one("one", proc, "/trigger");
  const Component two("two", proc, "/trigger", "/b");
  const Component three("three", proc, "/trigger", "/b", "/c");
  const Component four("four", proc, "/trigger", "/b", "/c", "/d");
  Send(&b, 1);
  Send(&other_b, 2);
  Send(&c, 3);
  Send(&d, 4);
  Send(&trigger);
}

void ObserveInCalls() {
  Writer pose("/pose"), tick("/tick"), plan("/plan"), command("/command");
  Reader<> poses("planning", "/pose");
  int cycle = 0;
  const Reader<> ticks("planning", "/tick", [&](const MessagePtr&) {
    poses.Observe();
    if (++cycle < 3) {
      cycle == 1 ? poses.GetLatestObserved() : poses.GetOldestObserved();
    }
    plan.Transmit();
  });
  Send(&pose, 2);
  Send(&tick, 3);

  std::atomic<bool> has_run{false};
  TimerComponent control;
  control.Initialize({"control", 1}, [&] {
    poses.GetLatestObserved();
    command.Transmit();
    has_run = true;
  });
  while (!has_run) {
    // The timer's thread may wake a pool task just before that goes to sleep.
    TaskManager::Instance()->WakeAll();
    Settle();
  }

  // Nothing tells the probes where a cycle of the user's own loop ends.
  Writer polled("/polled");
  {
    const event::WorkScope scope(0);
    poses.GetLatestObserved();
    polled.Transmit();
  }
  poses.GetLatestObserved();
  polled.Transmit();
}

void HandOver() {
  Writer job("/job"), done("/done"), threaded("/threaded");
  const Reader<> jobs("worker", "/job", [&](const MessagePtr&) {
    // The two jobs overlap, and each ends on another thread than it began on.
    Async([&] {
      Yield();
      done.Transmit();
    });
    std::thread(event::WithCauses([&] { threaded.Transmit(); })).join();
    std::thread([&] { threaded.Transmit(); }).join();
  });
  Send(&job, 2);
  Async([&] { done.Transmit(); });
  Settle();
}

void CallService() {
  Writer ask("/ask"), answered("/answered");
  const Service service("map", "/map");
  Client waiting("/map"), calling_back("/map");
  const Reader<> asks("router", "/ask", [&](const MessagePtr&) {
    calling_back.AsyncSendRequest([&](Client::Future) { answered.Transmit(); });
    answered.Transmit();
    waiting.SendRequest();
    answered.Transmit();
  });
  Send(&ask);
}

void KeepMessages() {
  struct Raw {};
  Writer kept("/kept");
  Reader<> typed("keeper", "/kept");
  Reader<Raw> raw("recorder", "/kept");
  bool is_alive = true;
  // As in an arena, the pointer does not own the message's memory.
  transport::Message in_arena;
  kept.Transmit(MessagePtr(&in_arena, [&](auto*) { is_alive = false; }));
  Settle();
  typed.Observe();
  const std::weak_ptr<transport::Message> weak = typed.GetLatestObserved();
  raw.ClearData();
  ACHECK(is_alive && weak.lock().get() == &in_arena);
  typed.ClearData();
  ACHECK(!is_alive);
}

void LoseIds() {
  Writer first("/first"), relay("/relay"), after("/after");
  Reader<> firsts("relay", "/first");
  const Reader<> relayed("end", "/relay",
                         [&](const MessagePtr&) { after.Transmit(); });
  Send(&first);
  firsts.Observe();
  // This pointer must not arrive under the id that it had on /first.
  PerfEventCache::Instance()->SetRecording(false);
  relay.Transmit(firsts.GetLatestObserved());
  PerfEventCache::Instance()->SetRecording(true);
  Settle();
  // Some transports do not name the sender.
  relay.Transmit(firsts.GetLatestObserved(), {0});
  Settle();
}

void WriteTwiceAtOnce() {
  Writer crowded("/crowded");
  crowded.Transmit();
  const auto write_many = [&] {
    for (int i = 0; i < 200; ++i) {
      crowded.Transmit();
    }
  };
  std::thread other(write_many);
  write_many();
  other.join();

  // A second write begins while the first is under way, as on another thread.
  Writer shared("/shared");
  bool has_interrupted = false;
  shared.Listen([&](auto&&...) {
    if (!std::exchange(has_interrupted, true)) {
      shared.Transmit();
    }
  });
  const Reader<> reader("racer", "/shared", [](const MessagePtr&) {});
  Send(&shared);
}

}  // namespace cyber
}  // namespace apollo

int main() {
  using namespace apollo::cyber;
  TaskManager::Instance();
  Fuse();
  ObserveInCalls();
  HandOver();
  CallService();
  KeepMessages();
  LoseIds();
  WriteTwiceAtOnce();
  TimingWheel::CleanUp();
}
