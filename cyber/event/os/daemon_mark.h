#ifndef CYBER_EVENT_OS_DAEMON_MARK_H_
#define CYBER_EVENT_OS_DAEMON_MARK_H_

namespace apollo {
namespace cyber {
namespace event {

// Says whether one thread of ours is a daemon: a thread that does not keep its
// process alive.
//
// After main() has called pthread_exit(), the C library calls exit(0) when the
// last thread ends, which ours never do. So a thread named `cyber_exit` then
// starts, and calls exit(0) within 100 ms of only daemons being left. It needs
// /proc to count the threads.
//
// A mark may be set only while its thread exists, and must be cleared before
// the thread is handed work that the process should wait for. Calls on one mark
// must not overlap. A forked child must not use or destroy its parent's marks.
class DaemonMark {
 public:
  DaemonMark();
  ~DaemonMark();
  DaemonMark(const DaemonMark&) = delete;
  DaemonMark& operator=(const DaemonMark&) = delete;

  // This takes no lock and makes no system call. A new mark is clear.
  void Set(bool is_daemon);

 private:
  bool is_daemon_ = false;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_DAEMON_MARK_H_
