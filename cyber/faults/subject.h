#ifndef CYBER_FAULTS_SUBJECT_H_
#define CYBER_FAULTS_SUBJECT_H_

// The program on trial, and the examination of what it leaves.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "cyber/time/duration.h"

namespace apollo {
namespace cyber {
namespace faults {

// Runs `program` in a child, which then exits with 0.
pid_t Spawn(const std::function<void()>& program);

// Returns the wait status. Requires the child to end in time.
int Await(pid_t child, Duration patience = Duration::FromSeconds(120));

// A config and a directory for traces, both removed with this object.
class Workplace {
 public:
  explicit Workplace(const std::string& perf_conf);
  ~Workplace();

  // Makes them this process's, before its first event.
  void Enter() const;

  std::filesystem::path traces() const { return root_ / "traces"; }

 private:
  std::filesystem::path root_;
};

// One thread's events. All of a line but its stamp follows from the stream and
// the seq, so that any garbling shows. Names change, and some have an adder.
class Stream {
 public:
  explicit Stream(int id) : id_(id) {}

  // Returns the seq, which counts from 1.
  uint64_t RecordNext();

 private:
  const int id_;
  uint64_t seq_ = 0;
  uint64_t channel_id_ = 0;
};

// What one process's files hold.
struct Findings {
  struct Count {
    uint64_t lines = 0;
    uint64_t last_seq = 0;  // Equal to `lines` if none is missing.
  };

  std::map<int, Count> streams;
  uint64_t lines = 0;
  uint64_t dropped = 0;
  uint64_t parts = 0;
};

// By process id. Requires each part to be closed and to have the lines that it
// claims, each line to be as Stream made it, and each stream's seqs and stamps
// to rise.
std::map<int, Findings> Examine(const std::filesystem::path& traces);

}  // namespace faults
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_FAULTS_SUBJECT_H_
