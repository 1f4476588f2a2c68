#include "cyber/tools/cyber_perf/pairing/chain_linker.h"

#include <cstdlib>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

// Returns the message on the previous channel that led to `output`, or null.
const ChainOutput* Cause(const ChainOutput& output) {
  return output.input != nullptr ? output.input->source.get() : nullptr;
}

bool IsLinkedThroughout(const ChainOutput* output) {
  while (output != nullptr && output->is_linked) {
    output = Cause(*output);
  }
  return output == nullptr;
}

}  // namespace

ChainLinker::ChainLinker(size_t index, const std::vector<std::string>& channels,
                         const PairingContext& context,
                         const Dataflow& dataflow, FactSinks sinks)
    : index_(index),
      context_(context),
      dataflow_(dataflow),
      sinks_(std::move(sinks)),
      positions_(channels.size()) {
  for (size_t i = 0; i < channels.size(); ++i) {
    positions_[i].name = channels[i];
  }
  sinks_.Publish(fact::NewChain{channels});
}

bool ChainLinker::Names(absl::string_view channel) const {
  return absl::c_any_of(positions_, [&](const Position& position) {
    return position.name == channel;
  });
}

std::optional<std::string> ChainLinker::MissingChannel() const {
  for (const Position& position : positions_) {
    if (position.channels.empty()) {
      return position.name;
    }
  }
  return std::nullopt;
}

void ChainLinker::Add(const fact::NewChannel& channel) {
  for (Position& position : positions_) {
    if (position.name == channel.name) {
      position.channels.insert(channel.id);
    }
  }
}

void ChainLinker::Add(const fact::Delivery& delivery) {
  AddPairing(delivery.send.id, delivery.receipt);
}

void ChainLinker::Add(const fact::RepeatedReceipt& repeat) {
  if (repeat.send) {
    AddPairing(*repeat.send, repeat.receipt);
  }
}

HopLinker& ChainLinker::LinkerOf(size_t position, int process) {
  return positions_[position]
      .linker_by_process
      .try_emplace(process, HopId{index_, position}, process, context_,
                   dataflow_, sinks_)
      .first->second;
}

void ChainLinker::AddSend(const fact::Send& send, const Port& port) {
  for (size_t i = 0; i < positions_.size(); ++i) {
    if (positions_[i].Has(send.id.channel)) {
      const auto output = positions_[i].outputs.Add(send.id);
      output->leg = {send, send.process, std::nullopt};
      output->is_linked = i == 0;

      if (i > 0) {
        LinkerOf(i, send.process).AddOutput(output, port);
      }
    }
  }
}

void ChainLinker::AddReaderStage(const Event& event, ReceiptId receipt,
                                 const Port& port, bool has_several_callbacks) {
  for (size_t i = 1; i < positions_.size(); ++i) {
    if (positions_[i - 1].Has(receipt.reader.channel)) {
      LinkerOf(i, port.process)
          .AddInputStage(event, receipt, port, has_several_callbacks);
    }
  }
}

void ChainLinker::AddSwap(const Event& event, const TracedTask& task) {
  for (Position& position : positions_) {
    if (const auto linker = position.linker_by_process.find(task.process);
        linker != position.linker_by_process.end()) {
      linker->second.AddSwap(event, task);
    }
  }
}

void ChainLinker::AddPairing(SendId send, const fact::Receipt& receipt) {
  const int process = receipt.id.reader.process;
  for (size_t i = 0; i < positions_.size(); ++i) {
    const auto output = positions_[i].outputs.Find(send);
    if (output == nullptr) {
      continue;
    }
    if (i + 1 < positions_.size()) {
      LinkerOf(i + 1, process).SetSource(receipt.id, output);
    } else if (receipt.dispatch_ns <
               output->leg.dispatch_ns.value_or(INT64_MAX)) {
      output->leg.dispatch_ns = receipt.dispatch_ns;
      output->leg.process = process;
    }
  }
}

void ChainLinker::Settle(int64_t now_ns, SettleMode mode) {
  for (size_t i = 0; i < positions_.size(); ++i) {
    for (auto& [process, linker] : positions_[i].linker_by_process) {
      linker.Settle(now_ns, mode);
    }
    for (auto& outputs = positions_[i].outputs; !outputs.empty();
         outputs.PopFront()) {
      const ChainOutput& output = outputs.front();
      // A receipt comes within one horizon of its send, and is paired within
      // two.
      const bool is_past =
          mode == SettleMode::kEndOfTrace ||
          std::abs(now_ns - output.leg.send.sent_ns) > 2 * context_.horizon_ns;
      if (!is_past || !IsLinkedThroughout(&output)) {
        break;
      }
      if (i > 0 && Cause(output) == nullptr) {
        sinks_.Publish(fact::UntracedSend{{index_, i}, output.leg.send});
      }
      if (i + 1 == positions_.size()) {
        sinks_.Publish(JourneyOf(output));
      }
    }
  }
}

fact::Journey ChainLinker::JourneyOf(const ChainOutput& last) const {
  std::vector<fact::Journey::Leg> legs = {last.leg};
  for (const ChainOutput* output = &last; Cause(*output) != nullptr;
       output = Cause(*output)) {
    const ChainInput& input = *output->input;
    legs.push_back(
        {input.source->leg.send, input.id.reader.process, input.dispatch_ns});
  }
  absl::c_reverse(legs);
  if (legs.size() < positions_.size()) {
    legs.clear();
  }
  return {index_, last.leg.send, std::move(legs)};
}

}  // namespace apollo::cyber::perf
