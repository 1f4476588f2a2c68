// Compares Timer with asio and libuv. The callbacks read the clock themselves,
// so no figure relies on a contender's own statistics.

#include <malloc.h>
#include <sys/resource.h>
#include <uv.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <deque>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "asio/io_context.hpp"
#include "asio/post.hpp"
#include "asio/steady_timer.hpp"
#include "asio/thread_pool.hpp"

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/timing/sections.h"
#include "cyber/scheduler/scheduler_factory.h"
#include "cyber/timer/timer.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

using std::chrono::steady_clock;

// Describes timers with periods from 50 to 149 ms and evenly spread phases. A
// call is measured if it is due in a window that opens once all have started.
class Load {
 public:
  class Ticker {
   public:
    Ticker(const Load* load, Duration period) : load_(load), period_(period) {
      lateness_.reserve(kWindow / period + 1);
    }

    Duration period() const { return period_; }
    Time deadline() const { return deadline_; }

    void Start() { deadline_ = Time::MonoTime() + period_; }
    void Tick() {
      const Duration late = Time::MonoTime() - deadline_;
      if (deadline_ >= load_->opens_ && deadline_ < load_->closes_) {
        lateness_.push_back(Micros(late));
      }
      deadline_ += period_;
      ++calls_;
    }

   private:
    friend Load;

    const Load* const load_;
    const Duration period_;
    Time deadline_;
    Samples lateness_;
    int calls_ = 0;
  };

  enum Figure { kP50, kP99, kCpu };

  explicit Load(int count) {
    std::mt19937 random(1);
    for (int i = 0; i < count; ++i) {
      tickers_.emplace_back(this,
                            Duration::FromMilliseconds(50 + random() % 100));
    }
  }

  // Calls `start` to arm a timer for each ticker, all before the first is due.
  void StartEach(const std::function<void(Ticker*)>& start) {
    const Time began = Time::MonoTime();
    opens_ = began + Duration::FromMilliseconds(100);
    closes_ = opens_ + kWindow;
    for (size_t i = 0; i < tickers_.size(); ++i) {
      const Time turn =
          began + Duration::FromMilliseconds(40) * i / tickers_.size();
      while (Time::MonoTime() < turn) {
      }
      start(&tickers_[i]);
    }
    cpu_before_ = CpuTime();
  }

  // Returns the time until the window has closed and late calls have had time
  // to run.
  Duration TimeLeft() const {
    return closes_ + Duration::FromMilliseconds(150) - Time::MonoTime();
  }

  // Call this after all timers have stopped.
  std::vector<double> Figures() const {
    const Duration cpu = CpuTime() - cpu_before_;
    Samples lateness;
    int calls = 0;
    for (const Ticker& ticker : tickers_) {
      Require(ticker.deadline_ >= closes_, "every timer made every call");
      lateness.insert(lateness.end(), ticker.lateness_.begin(),
                      ticker.lateness_.end());
      calls += ticker.calls_;
    }
    Require(Percentile(lateness, 1e-9) >= 0, "no call was early");
    return {Median(lateness), Percentile(lateness, 0.99), Micros(cpu) / calls};
  }

 private:
  static constexpr Duration kWindow = Duration::FromMilliseconds(500);

  std::deque<Ticker> tickers_;
  Time opens_;
  Time closes_;
  Duration cpu_before_;
};

std::vector<double> RunOurs(int count) {
  Load load(count);
  std::deque<Timer> timers;
  load.StartEach([&](Load::Ticker* ticker) {
    timers.emplace_back(
        ticker->period(), [ticker] { ticker->Tick(); }, /*oneshot=*/false);
    ticker->Start();
    timers.back().Start();
  });
  load.TimeLeft().Sleep();
  timers.clear();
  return load.Figures();
}

// Waits for each deadline in turn, and passes the tick to `dispatch` to run.
template <typename Dispatch>
void Repeat(asio::steady_timer* timer, Load::Ticker* ticker,
            Dispatch dispatch) {
  timer->expires_at(ticker->deadline().ToChrono<steady_clock>());
  timer->async_wait([=](const asio::error_code&) {
    dispatch([=] {
      ticker->Tick();
      Repeat(timer, ticker, dispatch);
    });
  });
}

// `waiters` threads run the timers. With `workers`, they hand each callback to
// a pool of that size, as Timer does; otherwise they call it themselves.
std::vector<double> RunAsio(int count, unsigned waiters, unsigned workers) {
  Load load(count);
  asio::thread_pool waiting(waiters);
  asio::thread_pool working(workers);
  std::deque<asio::steady_timer> timers;
  load.StartEach([&](Load::Ticker* ticker) {
    timers.emplace_back(waiting);
    ticker->Start();
    if (workers == 0) {
      Repeat(&timers.back(), ticker, [](auto call) { call(); });
    } else {
      Repeat(&timers.back(), ticker,
             [&working](auto call) { asio::post(working, call); });
    }
  });
  load.TimeLeft().Sleep();
  for (asio::thread_pool* pool : {&waiting, &working}) {
    pool->stop();
    pool->join();
  }
  return load.Figures();
}

// libuv counts whole milliseconds, and its own repetition drifts, so each wait
// is for the first millisecond that is not early.
void Repeat(uv_timer_t* timer) {
  const auto* ticker = static_cast<Load::Ticker*>(timer->data);
  const uint64_t now = uv_now(timer->loop);
  const uint64_t due = ticker->deadline().ToMillisecond() + 1;
  uv_timer_start(
      timer,
      [](uv_timer_t* fired) {
        static_cast<Load::Ticker*>(fired->data)->Tick();
        Repeat(fired);
      },
      due > now ? due - now : 0, 0);
}

std::vector<double> RunLibuv(int count) {
  Load load(count);
  uv_loop_t loop;
  uv_loop_init(&loop);
  std::deque<uv_timer_t> timers;
  load.StartEach([&](Load::Ticker* ticker) {
    uv_timer_init(&loop, &timers.emplace_back());
    timers.back().data = ticker;
    ticker->Start();
    Repeat(&timers.back());
  });
  while (load.TimeLeft() > Duration()) {
    uv_run(&loop, UV_RUN_ONCE);
  }
  for (uv_timer_t& timer : timers) {
    uv_close(reinterpret_cast<uv_handle_t*>(&timer), nullptr);
  }
  uv_run(&loop, UV_RUN_DEFAULT);
  Require(uv_loop_close(&loop) == 0, "libuv's loop closes");
  return load.Figures();
}

void PrintLoads(const std::vector<std::string>& names,
                const std::vector<std::vector<Samples>>& results) {
  Table table({"", "lateness p50, us", "p99, us", "CPU per call, us"});
  for (size_t i = 0; i < names.size(); ++i) {
    table.AddRow({names[i], Format(results[i][Load::kP50]),
                  Format(results[i][Load::kP99]),
                  Format(results[i][Load::kCpu])});
  }
  PrintMarkdown(table);
}

unsigned PoolSize() { return scheduler::Instance()->TaskPoolSize(); }

// These timers are due in one to two hours, so they only fill the heap.
class OurTimers {
 public:
  void Add(Duration delay) {
    timers_.emplace_back(
        delay, [] {}, /*oneshot=*/true);
  }
  void Start(size_t i) { timers_[i].Start(); }
  void Stop(size_t i) { timers_[i].Stop(); }
  bool FinishRestarts(size_t /*stops*/) { return timers_.back().IsStarted(); }

 private:
  std::deque<Timer> timers_;
};

// A cancelled wait of asio ends only when its handler has run. FinishRestarts()
// runs those handlers in batches, on this thread.
class AsioTimers {
 public:
  void Add(Duration delay) { timers_.emplace_back(context_, delay); }
  void Start(size_t i) {
    timers_[i].timer.expires_after(timers_[i].delay.ToChrono());
    timers_[i].timer.async_wait([](const asio::error_code&) {});
  }
  void Stop(size_t i) { timers_[i].timer.cancel(); }
  bool FinishRestarts(size_t stops) { return context_.poll() == stops; }

 private:
  struct Entry {
    Entry(asio::io_context& context, Duration wait)
        : timer(context), delay(wait) {}
    asio::steady_timer timer;
    Duration delay;
  };

  asio::io_context context_{1};
  std::deque<Entry> timers_;
};

template <typename Timers>
void Arm(Timers* timers, size_t count) {
  std::mt19937 random(1);
  for (size_t i = 0; i < count; ++i) {
    timers->Add(Duration::FromMilliseconds(3'600'000 + random() % 3'600'000));
    timers->Start(i);
  }
}

// Returns the nanoseconds to stop and restart one of `count` armed timers. The
// same 1,000 are restarted in each pass, like the timeouts of a server's busy
// connections.
template <typename Timers>
double TimeRestarts(Timers* timers, size_t count) {
  constexpr size_t kBusy = 1000;
  constexpr int kPasses = 50;
  const int64_t start = MonotonicNanoseconds();
  for (int pass = 0; pass < kPasses; ++pass) {
    for (size_t i = count - kBusy; i < count; ++i) {
      timers->Stop(i);
      timers->Start(i);
    }
    Require(timers->FinishRestarts(kBusy), "every timer was restarted");
  }
  return static_cast<double>(MonotonicNanoseconds() - start) / kPasses / kBusy;
}

template <typename Timers>
double BytesPerTimer(size_t count) {
  const auto allocated = [] {
    return mallinfo2().uordblks + mallinfo2().hblkhd;
  };
  const double before = allocated();
  Timers timers;
  Arm(&timers, count);
  return (allocated() - before) / count;
}

// Returns how often all other threads have been switched out.
int64_t SwitchesOfOtherThreads() {
  rusage all;
  rusage own;
  getrusage(RUSAGE_THREAD, &own);
  getrusage(RUSAGE_SELF, &all);
  return all.ru_nvcsw + all.ru_nivcsw - own.ru_nvcsw - own.ru_nivcsw;
}

double WakeupsPerSecond(Duration period) {
  Timer timer(
      period, [] {}, /*oneshot=*/false);
  timer.Start();
  Duration::FromMilliseconds(200).Sleep();
  const int64_t before = SwitchesOfOtherThreads();
  Duration::FromSeconds(2).Sleep();
  return static_cast<double>(SwitchesOfOtherThreads() - before) / 2;
}

}  // namespace

void TimerLateness() {
  constexpr int kCount = 1000;
  const std::vector<std::string> names = {
      "Timer", "asio, callbacks posted to a pool", "libuv, callbacks inline",
      "asio, a pool that also waits", "asio, callbacks inline"};
  const auto results =
      AlternateFigures(9, {[] { return RunOurs(kCount); },
                           [] { return RunAsio(kCount, 1, PoolSize()); },
                           [] { return RunLibuv(kCount); },
                           [] { return RunAsio(kCount, PoolSize(), 0); },
                           [] { return RunAsio(kCount, 1, 0); }});
  PrintLoads(names, results);
  // The last two contenders hand nothing to another thread, which Timer must,
  // so no bar compares it with them.
  for (const int peer : {1, 2}) {
    for (const auto figure : {Load::kP50, Load::kP99}) {
      PrintBar((figure == Load::kP50 ? "p50, Timer / " : "p99, Timer / ") +
                   names[peer],
               Ratio(results[0][figure], results[peer][figure]), AtMost(1));
    }
  }
}

void TimerGrowth() {
  const auto results = AlternateFigures(
      5, {[] { return RunOurs(1000); }, [] { return RunOurs(10'000); },
          [] { return RunAsio(10'000, 1, PoolSize()); }});
  PrintLoads({"Timer, 1,000", "Timer, 10,000",
              "asio, callbacks posted to a pool, 10,000"},
             results);
  PrintBar("CPU per call, 10,000 timers / 1,000",
           Ratio(results[1][Load::kCpu], results[0][Load::kCpu]), AtMost(1));

  Table memory({"timers armed", "Timer, bytes each", "asio, bytes each"});
  for (const size_t count : {10'000, 100'000}) {
    memory.AddRow({std::to_string(count),
                   Format(BytesPerTimer<OurTimers>(count)),
                   Format(BytesPerTimer<AsioTimers>(count))});
  }
  PrintMarkdown(memory);
}

void StartAndStop() {
  Table table({"timers armed", "Timer", "asio"});
  std::vector<std::vector<Samples>> results;
  for (const size_t count : {1000, 10'000, 100'000, 1'000'000}) {
    OurTimers ours;
    AsioTimers asio_timers;
    Arm(&ours, count);
    Arm(&asio_timers, count);
    results.push_back(
        Alternate(15, {[&] { return TimeRestarts(&ours, count); },
                       [&] { return TimeRestarts(&asio_timers, count); }}));
    table.AddRow({std::to_string(count), Format(results.back()[0]),
                  Format(results.back()[1])});
  }
  PrintMarkdown(table);
  PrintBar("100,000 armed, Timer / asio", Ratio(results[2][0], results[2][1]),
           AtMost(1));
  PrintBar("1,000,000 armed / 1,000, beside the ratio of their logarithms",
           Ratio(results[3][0], results[0][0]),
           AtMost(std::log(1e6) / std::log(1e3)));
}

void IdleWakeups() {
  const double idle = WakeupsPerSecond(Duration::FromSeconds(60));
  const double ticking = WakeupsPerSecond(Duration::FromMilliseconds(2));
  Require(ticking > 0, "wake-ups are counted");
  Table table({"one timer, with a period of", "wake-ups a second"});
  table.AddRow({"60 s", Format(idle)});
  table.AddRow({"2 ms, to show that they are counted", Format(ticking)});
  PrintMarkdown(table);
  PrintBar("wake-ups a second", {idle}, AtMost(0));
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
