#ifndef CYBER_EXAMPLES_PIPELINE_FAULTS_FAULTS_H_
#define CYBER_EXAMPLES_PIPELINE_FAULTS_FAULTS_H_

// Makes the pipeline late on purpose, so that `cyber_perf explain` has
// something to explain. A real program needs nothing from this folder.

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "cyber/examples/pipeline/faults/truth.h"
#include "cyber/examples/pipeline/worker.h"

namespace apollo {
namespace cyber {
namespace examples {

// Plants the fault that --fault names, and keeps the log that --truth asks for.
// Thread-safe.
class Faults {
 public:
  // One call of a stage, which lasts until this is destroyed.
  class Call {
   public:
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

   private:
    friend class Faults;

    Call(Faults* faults, std::string stage);

    TruthLog& truth_;
    const std::string stage_;
    const Clocks begin_;
    const uint64_t number_;
    const bool was_struck_;
  };

  Faults();

  // Returns whether --fault was given. That is then all that goes wrong.
  static bool IsChosen();

  // If the fault is in this stage and is due, it strikes now.
  [[nodiscard]] Call Enter(const std::string& stage) { return {this, stage}; }

 private:
  // Returns the number of this call. Like a seq, it counts from 1.
  uint64_t Count(const std::string& stage);
  bool StrikeIfDue(const std::string& stage, uint64_t call);

  TruthLog truth_;
  std::mutex calls_mutex_;
  std::map<std::string, uint64_t> calls_;
  // The thread that gets in a stage's way.
  Worker rival_;
};

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_FAULTS_FAULTS_H_
