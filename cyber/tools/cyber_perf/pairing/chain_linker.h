#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_LINKER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_LINKER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/pairing/chain_messages.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/dataflow.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/hop_linker.h"

namespace apollo::cyber::perf {

// Follows each message on the last channel of a chain back to the first, and
// publishes the facts on chains. It learns from the facts of its channels which
// send a receipt came from, and from its HopLinkers which receipt led to a
// send.
class ChainLinker : public FactSink {
 public:
  // `index` is the chain's number in its HopIds.
  ChainLinker(size_t index, const std::vector<std::string>& channels,
              const PairingContext& context, const Dataflow& dataflow,
              FactSinks sinks);

  bool Names(absl::string_view channel) const;
  // Returns the first of its channels that has had no event, if there is one.
  std::optional<std::string> MissingChannel() const;

  using FactSink::Add;
  void Add(const fact::NewChannel& channel) override;
  void Add(const fact::Delivery& delivery) override;
  void Add(const fact::RepeatedReceipt& repeat) override;
  void Add(const fact::CallbackEnd& end) override;

  // These take the events of the chain's channels, and all swaps, as they come.
  // `work` is null if that was not recorded.
  void AddSend(const fact::Send& send, const fact::Work* work,
               const Port& port);
  void AddReaderStage(const InputStage& stage);
  void AddSwap(const Event& event, const TracedTask& task) {
    for (HopLinker* linker : linkers_by_process_[task.process]) {
      linker->AddSwap(event, task);
    }
  }

  // The chain's channels must have been settled first.
  void Settle(int64_t now_ns, SettleMode mode);

 private:
  // A channel of the chain, and the hop that ends on it. One channel may have
  // several positions.
  struct Position {
    bool Has(ChannelId channel) const {
      return absl::c_linear_search(channels, channel);
    }

    std::string name;
    // Several channels may have the name, once it is made printable.
    absl::InlinedVector<ChannelId, 1> channels;
    MessageQueue<ChainOutput> outputs;
    CauseIndex<ChainOutput> outputs_by_key;
    // Whether any output has named its input.
    bool is_recorded = false;
    std::map<int, HopLinker> linker_by_process;
  };

  HopLinker& LinkerOf(size_t position, int process);
  void LinkOutput(size_t position, const fact::Work* work, const Port& port,
                  std::shared_ptr<ChainOutput> output);
  void AddPairing(SendId send, const fact::Receipt& receipt,
                  bool is_close_call);
  fact::Journey JourneyOf(const ChainOutput& last) const;

  const size_t index_;
  const PairingContext& context_;
  const Dataflow& dataflow_;
  const FactSinks sinks_;
  std::vector<Position> positions_;
  std::vector<std::vector<HopLinker*>> linkers_by_process_;
  // The channel and the seq of the latest delivery that was a close call.
  std::optional<std::pair<ChannelId, uint64_t>> last_close_call_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_LINKER_H_
