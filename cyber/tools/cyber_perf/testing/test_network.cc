#include "cyber/tools/cyber_perf/testing/test_network.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "absl/algorithm/container.h"

#include "cyber/event/format/compact_encoder.h"
#include "cyber/event/format/text_encoder.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/report/analyze.h"

namespace apollo::cyber::perf {

namespace {

constexpr int64_t kFlushNs = 100 * kMs;

// Compares each delivery with the truth. Of writers that share a name and a
// seq, the one that fits best counts.
class Referee : public Observer {
 public:
  using Truth = std::vector<std::pair<std::string, std::vector<int64_t>>>;

  Referee(const Truth& truth, TestNetwork::Outcome* outcome)
      : truth_(truth), outcome_(*outcome) {}

 private:
  using FactSink::Add;
  void Begin(const Report& /*outline*/, TimeSpan /*range*/) override {}
  void Add(const fact::NewChannel& channel) override {
    for (const auto& [name, latencies] : truth_) {
      if (name == channel.name) {
        latencies_[channel.id].push_back(&latencies);
      }
    }
  }
  void Add(const fact::Delivery& delivery) override {
    int64_t error_ns = kMaxStampNs;
    for (const auto* latencies : latencies_[delivery.send.id.channel]) {
      if (const uint64_t seq = delivery.send.seq;
          seq < latencies->size() && (*latencies)[seq] != kNoStamp) {
        error_ns = std::min(
            error_ns, std::abs(delivery.latency_ns() - (*latencies)[seq]));
      }
    }
    ++outcome_.paired;
    outcome_.worst_error_ns = std::max(outcome_.worst_error_ns, error_ns);
  }

  const Truth& truth_;
  TestNetwork::Outcome& outcome_;
  std::map<ChannelId, std::vector<const std::vector<int64_t>*>> latencies_;
};

}  // namespace

TestOffset Drifting(int64_t offset_ns, double ppm) {
  return [=](int64_t true_ns) {
    return offset_ns + std::llround(static_cast<double>(true_ns) * ppm / 1e6);
  };
}

int TestNetwork::AddProcess(TestHost host, TimeSpan life) {
  nodes_.push_back({std::move(host), life});
  return static_cast<int>(nodes_.size()) - 1;
}

void TestNetwork::AddChannel(const TestChannel& channel) {
  // The standard's distributions differ between libraries.
  const auto uniform = [this] {
    return std::ldexp(static_cast<double>(random_() >> 11), -53);
  };
  const auto exponential = [&](int64_t mean_ns) {
    return std::llround(-static_cast<double>(mean_ns) * std::log1p(-uniform()));
  };
  const auto index = static_cast<uint16_t>(channels_.size());
  std::vector<int64_t> latencies = {kNoStamp};
  Node& writer = nodes_[channel.writer];
  Node& reader = nodes_[channel.reader];
  for (int64_t due_ns = writer.life.begin_ns + channel.period_ns;
       due_ns + channel.period_ns < writer.life.end_ns;
       due_ns += channel.period_ns) {
    if (channel.silent.Contains(due_ns)) {
      continue;
    }
    const auto seq = static_cast<uint32_t>(latencies.size());
    const int64_t sent_ns = due_ns + exponential(channel.send_jitter_ns);
    const int64_t latency_ns =
        channel.delay_ns + exponential(channel.delay_jitter_ns) +
        (channel.congested.Contains(sent_ns) ? channel.queue_ns : 0);
    writer.entries.push_back({sent_ns, seq, index, /*is_send=*/true});
    latencies.push_back(kNoStamp);
    if (!reader.life.Contains(sent_ns + latency_ns)) {
      continue;
    }
    // Nothing shows the loss of a reader's first or last messages.
    if (uniform() < channel.loss && sent_ns > reader.life.begin_ns + kSecond &&
        sent_ns < reader.life.end_ns - kSecond) {
      ++lost_;
    } else {
      ++delivered_;
      latencies.back() = latency_ns;
      reader.entries.push_back({sent_ns + latency_ns, seq, index, false});
    }
  }
  channels_.emplace_back(channel.name, std::move(latencies));
}

void TestNetwork::Connect(int first, int second, const std::string& suffix) {
  AddChannel({"/out" + suffix, first, second});
  AddChannel({"/back" + suffix, second, first});
}

template <typename Encoder>
std::string TestNetwork::Encode(Node node) const {
  absl::c_stable_sort(node.entries, [](const Entry& a, const Entry& b) {
    return a.true_ns < b.true_ns;
  });
  const auto stamp_at = [&](int64_t true_ns) {
    return static_cast<uint64_t>(kTestEpochNs + true_ns +
                                 node.host.offset(true_ns));
  };
  Encoder encoder;
  std::string bytes = Encoder::Opening(stamp_at(node.life.begin_ns));
  for (auto next = node.entries.begin(); next != node.entries.end();) {
    auto builder = encoder.BeginBatch();
    for (const int64_t flush_ns = next->true_ns + kFlushNs;
         next != node.entries.end() && next->true_ns < flush_ns &&
         !builder.is_full();
         ++next) {
      const std::string& name = channels_[next->channel].first;
      builder.Add(event::StageFields{
          static_cast<int>(next->is_send ? TransPerf::TRANSMIT_BEGIN
                                         : TransPerf::DISPATCH),
          {{{name.data(), name.size()}, /*is_interned=*/true},
           /*writer_id=*/0,
           next->seq},
          stamp_at(next->true_ns)});
    }
    const event::Text batch = builder.Finish().bytes;
    bytes.append(batch.data, batch.size);
  }
  return bytes + Encoder::Closing(stamp_at(node.life.end_ns));
}

void TestNetwork::Write(const TestDirectory& directory,
                        TraceFormat format) const {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const TestHost& host = nodes_[i].host;
    directory.Add(
        std::to_string(i), format,
        format == TraceFormat::kText ? Encode<event::TextEncoder>(nodes_[i])
                                     : Encode<event::CompactEncoder>(nodes_[i]),
        host.name.empty()
            ? ""
            : absl::StrCat(
                  "closed: true run_id: '", i, "' host: '", host.name,
                  "' machine_id: '",
                  host.machine_id.empty() ? host.name : host.machine_id, "'"));
  }
}

absl::StatusOr<TestNetwork::Outcome> TestNetwork::Judge(
    const TestDirectory& directory, AnalysisOptions options) const {
  Outcome outcome;
  Referee referee(channels_, &outcome);
  options.observer = &referee;
  absl::StatusOr<Report> report = Analyze({directory.path()}, options);
  CYBER_PERF_RETURN_IF_ERROR(report.status());
  outcome.report = *std::move(report);
  return outcome;
}

}  // namespace apollo::cyber::perf
