#include "cyber/tools/cyber_perf/report/chain_tracker.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/report/report_writer.h"

namespace apollo::cyber::perf {

namespace {

// By TieRule.
constexpr const char* kRuleNames[kTieRuleCount] = {
    "callback", "oldest_unconsumed", "newest_before_run", "newest_before_send"};

// The message on the previous channel that led to `output`, or null.
const ChainOutput* Cause(const ChainOutput& output) {
  return output.input != nullptr ? output.input->source.get() : nullptr;
}

bool IsDecidedThroughout(const ChainOutput* output) {
  while (output != nullptr && output->decided) {
    output = Cause(*output);
  }
  return output == nullptr;
}

}  // namespace

ChainTracker::ChainTracker(std::vector<std::string> channels,
                           const Scope& scope, const Dataflow& dataflow)
    : channels_(std::move(channels)),
      scope_(scope),
      dataflow_(dataflow),
      positions_(channels_.size()) {}

ChainLink& ChainTracker::LinkTo(size_t position, int process) {
  return positions_[position]
      .links.try_emplace(process, process, scope_, dataflow_)
      .first->second;
}

void ChainTracker::AddSend(size_t position, const Event& event,
                           const Port& port) {
  const auto output = std::make_shared<ChainOutput>();
  output->sent_ns = event.stamp_ns;
  output->seq = event.seq;
  output->process = port.process;
  output->decided = position == 0;
  positions_[position].outputs.PushBack(output);
  if (position > 0) {
    LinkTo(position, port.process).AddOutput(output, port);
  }
}

void ChainTracker::AddReaderStage(size_t position, const Event& event,
                                  int64_t receipt, const Port& port,
                                  const ReceiptQueue& queue) {
  if (position + 1 < positions_.size()) {
    LinkTo(position + 1, port.process)
        .AddInputStage(event, receipt, port, queue);
  }
}

void ChainTracker::AddSwap(const Event& event, const TaskState& task) {
  for (Position& position : positions_) {
    if (const auto link = position.links.find(task.process);
        link != position.links.end()) {
      link->second.AddSwap(event, task);
    }
  }
}

void ChainTracker::AddPairing(size_t position, const Pairing& pairing) {
  const auto& outputs = positions_[position].outputs;
  if (!outputs.Contains(pairing.send)) {
    return;
  }
  const std::shared_ptr<ChainOutput>& output = outputs[pairing.send];
  if (position + 1 < positions_.size()) {
    LinkTo(position + 1, pairing.reader).SetSource(pairing.receipt, output);
  } else if (output->dispatch_ns == kNoStamp ||
             pairing.dispatch_ns < output->dispatch_ns) {
    output->dispatch_ns = pairing.dispatch_ns;
    output->process = pairing.reader;
  }
}

void ChainTracker::Settle(int64_t now_ns, Patience patience) {
  for (Position& position : positions_) {
    for (auto& [process, link] : position.links) {
      link.Settle(now_ns, patience);
    }
    // A receipt comes within one horizon of its send, and is paired within two.
    for (auto& outputs = position.outputs; !outputs.empty();
         outputs.PopFront()) {
      const ChainOutput& output = *outputs.front();
      const bool is_past =
          patience == Patience::kNone ||
          std::abs(now_ns - output.sent_ns) > 2 * scope_.horizon_ns;
      if (!is_past || !IsDecidedThroughout(&output)) {
        break;
      }
      if (&position != &positions_.front() && Cause(output) == nullptr &&
          scope_.Counts(output.sent_ns)) {
        ++position.unpaired;
      }
      if (&position == &positions_.back()) {
        CountChain(output);
      }
    }
  }
}

void ChainTracker::CountChain(const ChainOutput& last) {
  const ChainOutput* first = &last;
  for (size_t hops = 1; hops < positions_.size() && first != nullptr; ++hops) {
    first = Cause(*first);
  }
  if (first == nullptr) {
    if (scope_.Counts(last.sent_ns)) {
      ++unpaired_;
      unpaired_later_ += latency_.count() > 0 ? 1 : 0;
    }
    return;
  }
  if (!scope_.Counts(first->sent_ns)) {
    return;
  }
  const bool delivered = last.dispatch_ns != kNoStamp;
  int64_t end_ns = delivered ? last.dispatch_ns : last.sent_ns;
  latency_.Add(end_ns - first->sent_ns);
  worst_.Offer(
      {end_ns - first->sent_ns, first->sent_ns, first->seq, last.process});
  latency_over_time_.Add(scope_.grid, first->sent_ns, end_ns - first->sent_ns);

  auto position = positions_.rbegin();
  for (const ChainOutput* output = &last; output != nullptr;
       output = Cause(*output), ++position) {
    const int64_t begin_ns =
        output == first ? output->sent_ns : output->input->dispatch_ns;
    position->latency.Add(end_ns - begin_ns);
    if (output != first) {
      position->processing.Add(output->sent_ns - begin_ns);
    }
    if (output != &last || delivered) {
      position->transport.Add(end_ns - output->sent_ns);
    }
    end_ns = begin_ns;
  }
}

void ChainTracker::Fill(ReportWriter* writer) const {
  Chain* chain = writer->report().add_chains();
  chain->set_name(absl::StrJoin(channels_, ","));
  chain->mutable_channels()->Add(channels_.begin(), channels_.end());
  chain->set_unpaired(unpaired_);
  chain->set_doubtful(unpaired_later_);
  writer->Fill(latency_, chain->mutable_latency());
  writer->Fill(worst_, chain->mutable_worst());
  if (writer->detailed()) {
    writer->Fill(latency_over_time_, chain->mutable_latency_over_time());
  }
  for (size_t position = 0; position < positions_.size(); ++position) {
    FillHop(position, chain, writer);
  }
}

void ChainTracker::FillHop(size_t position, Chain* chain,
                           ReportWriter* writer) const {
  const Position& figures = positions_[position];
  Hop* hop = chain->add_hops();
  hop->set_from(channels_[position == 0 ? 0 : position - 1]);
  hop->set_to(channels_[position]);
  hop->set_unpaired_outputs(figures.unpaired);
  writer->Fill(figures.latency, hop->mutable_latency());
  writer->Fill(figures.processing, hop->mutable_processing());
  writer->Fill(figures.transport, hop->mutable_transport());
  if (latency_.sum() > 0) {
    hop->set_share(
        std::clamp(figures.latency.sum() / latency_.sum(), 0.0, 1.0));
  }

  ChainLink::Figures total;
  bool has_reader = false;
  for (const auto& [process, link] : figures.links) {
    if (link.sends()) {
      total.Add(link.figures());
      has_reader |= link.reads();
      if (link.task() != nullptr) {
        hop->set_task(link.task()->group->name);
      }
    }
  }
  const auto& by_rule = total.outputs_by_rule;
  if (const auto commonest = std::max_element(by_rule.begin(), by_rule.end());
      *commonest > 0) {
    hop->set_rule(kRuleNames[commonest - by_rule.begin()]);
  }
  hop->set_unused_inputs(total.inputs - total.used_inputs);

  const std::string subject =
      absl::StrCat("Chain hop ", hop->from(), " -> ", hop->to());
  const int64_t guessed = by_rule[static_cast<int>(TieRule::kNewestBeforeSend)];
  chain->set_lower_bound(
      chain->lower_bound() ||
      guessed + total.uneven_outputs + total.doubtful_outputs > 0);
  chain->set_doubtful(chain->doubtful() + total.uneven_outputs +
                      total.doubtful_outputs);
  if (guessed + total.uneven_outputs > 0) {
    writer->Warn(
        WarningKind::kChainLowerBound, subject,
        ": no scheduler events show the run that sent an output, so it is tied "
        "to the newest input before it, and times are a lower bound.",
        total.uneven_outputs == 0
            ? ""
            : absl::StrCat(" Inputs and outputs do not alternate at ",
                           Counted(total.uneven_outputs, "output"),
                           ", where the true time may be far higher."));
  }
  if (total.doubtful_outputs > 0) {
    writer->Warn(WarningKind::kChainLowerBound, subject, ": ", hop->task(),
                 " fell behind its input, and ",
                 Counted(total.doubtful_outputs, "output"),
                 " took the newest. If its queue holds more than one message, "
                 "times are a lower bound.");
  }
  if (position > 0 && !has_reader) {
    writer->Warn(
        WarningKind::kChainUnpaired, subject,
        ": no traced process both reads the first and sends on the second.");
  } else if (figures.unpaired > 0) {
    writer->Warn(WarningKind::kChainUnpaired, subject, ": ",
                 Counted(figures.unpaired, "output"),
                 " had no traced input within the horizon, and no chain time.");
  }
}

}  // namespace apollo::cyber::perf
