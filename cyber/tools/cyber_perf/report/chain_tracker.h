#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_TRACKER_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_TRACKER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/chain_link.h"
#include "cyber/tools/cyber_perf/report/channel_tracker.h"
#include "cyber/tools/cyber_perf/report/dataflow.h"
#include "cyber/tools/cyber_perf/report/histogram.h"
#include "cyber/tools/cyber_perf/report/ring.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/time_series.h"

namespace apollo::cyber::perf {

class Chain;
class ReportWriter;

// Follows each message on the last channel of a chain back to the first. A
// channel is known here by its position in the chain.
class ChainTracker {
 public:
  ChainTracker(std::vector<std::string> channels, const Scope& scope,
               const Dataflow& dataflow);

  const std::vector<std::string>& channels() const { return channels_; }

  // Every TRANSMIT_BEGIN of the channel, so that both number the sends alike.
  void AddSend(size_t position, const Event& event, const Port& port);
  void AddReaderStage(size_t position, const Event& event, int64_t receipt,
                      const Port& port, const ReceiptQueue& queue);
  void AddSwap(const Event& event, const TaskState& task);
  void AddPairing(size_t position, const Pairing& pairing);

  // After the channels have settled.
  void Settle(int64_t now_ns, Patience patience);

  void Fill(ReportWriter* writer) const;

 private:
  // A channel, and the hop that ends on it.
  struct Position {
    // By send.
    Ring<std::shared_ptr<ChainOutput>> outputs;
    // From the previous channel to this one, by process.
    std::map<int, ChainLink> links;
    Histogram latency;
    Histogram processing;
    Histogram transport;
    int64_t unpaired = 0;
  };

  ChainLink& LinkTo(size_t position, int process);
  void CountChain(const ChainOutput& last);
  void FillHop(size_t position, Chain* chain, ReportWriter* writer) const;

  const std::vector<std::string> channels_;
  const Scope& scope_;
  const Dataflow& dataflow_;
  std::vector<Position> positions_;

  Histogram latency_;
  WorstSample worst_;
  TimeSeries latency_over_time_;
  int64_t unpaired_ = 0;
  // Those that came after a paired one, and so are no effect of starting up.
  int64_t unpaired_later_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_TRACKER_H_
