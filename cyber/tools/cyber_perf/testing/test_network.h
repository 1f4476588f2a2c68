#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_NETWORK_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_NETWORK_H_

// For tests and benchmarks: machines with wrong clocks that exchange messages,
// and the truth about those. True times count from kTestEpochNs.

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/testing/test_trace.h"

namespace apollo::cyber::perf {

// Returns how far a clock is ahead at a true time.
using TestOffset = std::function<int64_t(int64_t true_ns)>;

TestOffset Drifting(int64_t offset_ns, double ppm);

struct TestHost {
  std::string name;
  TestOffset offset = Drifting(0, 0);
  // The default is the name. Without a name, traces have no .meta file.
  std::string machine_id = {};
};

struct TestChannel {
  std::string name;
  // These are what AddProcess() returned. Seqs begin with the writer's life.
  int writer;
  int reader;
  // A message takes this long, and more by an exponential time of that mean.
  int64_t delay_ns = 200 * kUs;
  int64_t delay_jitter_ns = 50 * kUs;
  int64_t period_ns = 10 * kMs;
  int64_t send_jitter_ns = 100 * kUs;
  double loss = 0;
  // What is sent within this time takes `queue_ns` longer.
  TimeSpan congested = {};
  int64_t queue_ns = 0;
  // Nothing is sent within this time.
  TimeSpan silent = {};
};

class TestNetwork {
 public:
  struct Outcome {
    Report report;
    // Of the messages that were paired, against their true latencies.
    int64_t paired = 0;
    int64_t worst_error_ns = 0;
  };

  explicit TestNetwork(uint64_t seed = 1) : random_(seed) {}

  int AddProcess(TestHost host, TimeSpan life);
  void AddChannel(const TestChannel& channel);
  // Adds /out and /back, which are alike, with a name's `suffix`.
  void Connect(int first, int second, const std::string& suffix = "");

  // The files are named by the number of their process.
  void Write(const TestDirectory& directory, TraceFormat format) const;
  absl::StatusOr<Outcome> Judge(const TestDirectory& directory,
                                AnalysisOptions options = {}) const;

  int64_t delivered() const { return delivered_; }
  int64_t lost() const { return lost_; }

 private:
  struct Entry {
    int64_t true_ns;
    uint32_t seq;
    uint16_t channel;
    bool is_send;
  };
  struct Node {
    TestHost host;
    TimeSpan life;
    std::vector<Entry> entries = {};
  };

  template <typename Encoder>
  std::string Encode(Node node) const;

  std::mt19937_64 random_;
  std::vector<Node> nodes_;
  // Each has the true latency of each seq, or kNoStamp.
  std::vector<std::pair<std::string, std::vector<int64_t>>> channels_;
  int64_t delivered_ = 0;
  int64_t lost_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_NETWORK_H_
