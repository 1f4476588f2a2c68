// These stand for the stock headers. Like those, they declare Time's functions
// without defining them, and they leave no stamp.

#pragma once

#include <iosfwd>

namespace apollo {
namespace cyber {

class Time {
 public:
  Time(const Time& other);
  static Time Now();
  unsigned long ToNanosecond() const;

 private:
  unsigned long count_;
};

struct Duration {
  explicit Duration(int count);
  void Sleep() const;
  long count;
};

std::ostream& operator<<(std::ostream& stream, const Time& time);
std::ostream& operator<<(std::ostream& stream, const Duration& duration);

struct Rate {
  explicit Rate(double hertz);
  void Sleep();
  long counts[3];
};

struct Clock {
  static double NowInSeconds();
};

struct Timer {
  Timer();
  void Start();
  long fields[10];
};

struct TaskManager {
  TaskManager();
};

namespace base {

struct SleepWaitStrategy {
  virtual bool EmptyWait() { return true; }
};

template <typename T>
struct BoundedQueue {
  bool Init(unsigned long /*size*/) {
    strategy = new SleepWaitStrategy;
    return true;
  }
  SleepWaitStrategy* volatile strategy;
};

}  // namespace base

namespace croutine {

struct CRoutine {
  explicit CRoutine(int id);
};

}  // namespace croutine

namespace event {

struct PerfEventCache {
  static PerfEventCache* Instance(bool create = true) {
    static PerfEventCache* instance = nullptr;
    return instance = create ? new PerfEventCache : instance;
  }
  PerfEventCache();
};

}  // namespace event

bool Init(const char* program);

}  // namespace cyber
}  // namespace apollo
