#include "cyber/tools/cyber_perf/pairing/pairer.h"

#include <cstdint>
#include <map>
#include <utility>

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

// Follows the ids in facts as a consumer would.
struct SeqsById : Observer {
  using FactSink::Add;
  void Begin(const Report&, TimeSpan) override {}
  void Add(const fact::Send& send) override {
    EXPECT_TRUE(
        open_sends.emplace(std::pair(send.id.channel, send.id.number), send.seq)
            .second);
  }
  void Add(const fact::Delivery& delivery) override {
    const ReceiptId id = delivery.receipt.id;
    receipts[{id.reader.channel, id.number}] =
        open_sends.at({delivery.send.id.channel, delivery.send.id.number});
  }
  void Add(const fact::SendClosed& closed) override {
    EXPECT_EQ(open_sends.erase({closed.send.id.channel, closed.send.id.number}),
              1);
  }
  void Add(const fact::Link& link) override {
    input_by_output[link.output.seq] =
        receipts.at({link.input->id.reader.channel, link.input->id.number});
  }

  std::map<std::pair<ChannelId, int64_t>, uint64_t> open_sends, receipts;
  std::map<uint64_t, uint64_t> input_by_output;
};

// The trace is so long that it is settled many times before its end.
TEST(Pairer, IdsLeadFromAnOutputToTheSendBehindItsInput) {
  TestTrace trace;
  std::map<uint64_t, uint64_t> truth;
  for (int seq = 1; seq <= 30'000; ++seq) {
    trace.Send("/a", seq, seq * 10 * kMs);
    if (seq % 7 != 0) {
      const uint64_t output = truth.size() + 1;
      trace.Receive("/a", seq, (seq * 10 + 1) * kMs)
          .Send("/b", output, (seq * 10 + 2) * kMs);
      truth[output] = seq;
    }
  }
  SeqsById seqs;
  AnalysisOptions options;
  options.chains = {{"/a", "/b"}};
  options.observer = &seqs;
  ReportOn(trace, options);
  EXPECT_EQ(seqs.input_by_output, truth);
  EXPECT_TRUE(seqs.open_sends.empty());
}

}  // namespace

}  // namespace apollo::cyber::perf
