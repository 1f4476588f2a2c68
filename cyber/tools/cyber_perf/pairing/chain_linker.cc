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

// Returns the legs up to `last`, as far back as its inputs are known.
std::vector<fact::Journey::Leg> LegsUpTo(const ChainOutput& last,
                                         size_t count) {
  std::vector<fact::Journey::Leg> legs;
  legs.reserve(count);
  legs.push_back(last.leg);
  for (const ChainOutput* output = &last; Cause(*output) != nullptr;
       output = Cause(*output)) {
    fact::Journey::Leg& leg = legs.emplace_back(Cause(*output)->leg);
    leg.process = output->input->id.reader.process;
    leg.dispatch_ns = output->input->dispatch_ns;
  }
  absl::c_reverse(legs);
  return legs;
}

// Returns whether the output at `position` is the first that its message on the
// chain's first channel led to.
bool IsFirstThroughout(const ChainOutput* output, size_t position) {
  for (; position > 0 && output != nullptr && output->is_first_use_of_input;
       --position) {
    output = Cause(*output);
  }
  return position == 0 && output != nullptr;
}

}  // namespace

ChainLinker::ChainLinker(size_t index, const std::vector<std::string>& channels,
                         const PairingContext& context,
                         const Dataflow& dataflow, FactSinks sinks)
    : index_(index),
      context_(context),
      dataflow_(dataflow),
      sinks_(std::move(sinks)),
      positions_(channels.size()),
      linkers_by_process_(context.coverage.process_count()) {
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
      position.channels.push_back(channel.id);
    }
  }
}

void ChainLinker::Add(const fact::Delivery& delivery) {
  // The last receipt of a seq gets the send that the guesses before it left.
  const auto message = std::pair(delivery.send.id.channel, delivery.send.seq);
  if (delivery.close_call) {
    last_close_call_ = message;
  }
  AddPairing(
      delivery.send.id, delivery.receipt,
      delivery.send.writer == kUnknownWriter && last_close_call_ == message);
}

void ChainLinker::Add(const fact::RepeatedReceipt& repeat) {
  if (repeat.send) {
    AddPairing(*repeat.send, repeat.receipt, /*is_close_call=*/false);
  }
}

void ChainLinker::Add(const fact::CallbackEnd& end) {
  Position& last = positions_.back();
  if (last.Has(end.callback.consumer.reader.channel)) {
    if (const auto output = last.outputs_by_key.Find(end.callback.message)) {
      output->callbacks.push_back(end);
    }
  }
}

HopLinker& ChainLinker::LinkerOf(size_t position, int process) {
  const auto [entry, is_new] =
      positions_[position].linker_by_process.try_emplace(
          process, HopId{index_, position}, process, context_, dataflow_,
          sinks_);
  if (is_new) {
    linkers_by_process_[process].push_back(&entry->second);
  }
  return entry->second;
}

void ChainLinker::AddSend(const fact::Send& send, const fact::Work* work,
                          const Port& port) {
  for (size_t i = 0; i < positions_.size(); ++i) {
    if (!positions_[i].Has(send.id.channel)) {
      continue;
    }
    const auto& output = positions_[i].outputs.Add(send.id);
    output->leg = {send, send.process, std::nullopt, std::nullopt};
    if (work != nullptr) {
      output->leg.work_begin_ns = work->begin_ns;
      output->leg.maker = {work->task, work->usage};
    }
    output->is_linked = i == 0;
    positions_[i].outputs_by_key.Add({send.writer, send.seq}, send.sent_ns,
                                     output);
    if (i > 0) {
      LinkOutput(i, work, port, output);
    }
  }
}

void ChainLinker::LinkOutput(size_t position, const fact::Work* work,
                             const Port& port,
                             std::shared_ptr<ChainOutput> output) {
  Position& previous = positions_[position - 1];
  HopLinker& linker = LinkerOf(position, port.process);
  for (const fact::Work::Cause& cause :
       work != nullptr ? work->causes : absl::Span<fact::Work::Cause>()) {
    if (!previous.Has(cause.channel)) {
      continue;
    }
    auto source = previous.outputs_by_key.Find(cause.message);
    // A writer of an earlier recording may have used the same id.
    if (source != nullptr &&
        (source->leg.send.writer == kUnknownWriter ||
         context_.coverage.LifeOf(source->leg.send.process).recording !=
             context_.coverage.LifeOf(port.process).recording)) {
      source = nullptr;
    }
    positions_[position].is_recorded = true;
    linker.AddCausedOutput(cause.message, std::move(source), *work, port,
                           output.get());
    return;
  }
  linker.AddOutput(std::move(output), work, port);
}

void ChainLinker::AddReaderStage(const InputStage& stage) {
  for (size_t i = 1; i < positions_.size(); ++i) {
    if (positions_[i - 1].Has(stage.receipt.reader.channel)) {
      LinkerOf(i, stage.port.process).AddInputStage(stage);
    }
  }
  // An id ties the last message to its dispatch, even beyond the horizon.
  if (stage.writer != kUnknownWriter &&
      stage.event.stage() == TransPerf::DISPATCH &&
      positions_.back().Has(stage.receipt.reader.channel)) {
    const auto last =
        positions_.back().outputs_by_key.Find({stage.writer, stage.event.seq});
    // A message from before the reader joined is history, and ends nothing.
    if (last != nullptr && last->leg.send.writer == stage.writer &&
        !last->leg.dispatch_ns &&
        last->leg.send.sent_ns >= stage.reader.joined_ns()) {
      last->leg.dispatch_ns = stage.event.stamp_ns;
      last->leg.process = stage.port.process;
    }
  }
}

void ChainLinker::AddPairing(SendId send, const fact::Receipt& receipt,
                             bool is_close_call) {
  const int process = receipt.id.reader.process;
  for (size_t i = 0; i < positions_.size(); ++i) {
    const auto& output = positions_[i].outputs.Find(send);
    if (output == nullptr) {
      continue;
    }
    if (i + 1 < positions_.size()) {
      LinkerOf(i + 1, process).SetSource(receipt.id, output, is_close_call);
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
      linker.Settle(now_ns, mode, positions_[i].is_recorded);
    }
    positions_[i].outputs_by_key.ForgetBefore(now_ns - 2 * context_.horizon_ns);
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
        sinks_.Publish(fact::UntracedSend{
            {index_, i},
            output.leg.send,
            positions_[i].is_recorded ? output.reason
                                      : fact::UntracedSend::kInputNotFound});
      }
      if (i + 1 == positions_.size()) {
        sinks_.Publish(JourneyOf(output));
      } else if (i > 0 && !output.is_used && IsFirstThroughout(&output, i)) {
        sinks_.Publish(fact::DeadEnd{index_, LegsUpTo(output, i + 1)});
      }
    }
  }
}

fact::Journey ChainLinker::JourneyOf(const ChainOutput& last) const {
  fact::Journey journey = {index_, last.leg.send, {}};
  size_t leg_count = 1;
  ChainOutput* first = nullptr;
  for (const ChainOutput* output = &last; Cause(*output) != nullptr;
       output = first) {
    const ChainInput& input = *output->input;
    first = input.source.get();
    ++leg_count;
    journey.has_recorded_link |= output->names_input();
    journey.has_close_call |= input.is_close_call;
  }
  if (first == nullptr || leg_count < positions_.size()) {
    return {index_, last.leg.send, {}};
  }
  journey.legs = LegsUpTo(last, leg_count);
  journey.is_reaction = !std::exchange(first->has_reaction, true);
  journey.last_callbacks = last.callbacks;
  return journey;
}

}  // namespace apollo::cyber::perf
