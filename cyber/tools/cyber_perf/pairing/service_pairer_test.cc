#include <vector>

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::HasSubstr;

// Two clients call at once with the same seqs, and both get all responses. The
// first is answered in 1 ms, and the second in 9 ms.
Report TwoClients(TraceFormat format, uint64_t unanswered_seq = 0) {
  std::vector<TestTrace> traces(3);
  TestTrace& server = traces[0];
  for (uint64_t seq = 1; seq <= 100; ++seq) {
    for (const uint64_t client : {1, 2}) {
      const TestMessage request = {"/map__SRV__REQUEST", client, seq};
      const TestMessage response = {"/map__SRV__RESPONSE", client, seq};
      const int64_t asked_ns = static_cast<int64_t>(seq) * 100 * kMs;
      const int64_t answered_ns = asked_ns + (client == 1 ? 1 : 9) * kMs;
      traces[client].Send(request, asked_ns);
      server.Receive(request, asked_ns + kUs);
      if (seq != unanswered_seq || client == 1) {
        server.Send(response, answered_ns - kUs, {{request}});
        traces[1].Receive(response, answered_ns);
        traces[2].Receive(response, answered_ns);
      }
    }
  }
  for (TestTrace& trace : traces) {
    trace.SetFormat(format);
  }
  return ReportOnAll(traces);
}

TEST(Services, EachClientIsTimedToItsOwnResponse) {
  const Report report = TwoClients(TraceFormat::kCompact);
  const Service service = Named(report.services(), "/map");
  EXPECT_EQ(service.calls(), 200);
  EXPECT_EQ(service.round_trip().mean_ns(), 5 * kMs);
  EXPECT_FALSE(service.estimated());
  EXPECT_EQ(Warnings(report), "");
}

TEST(Services, ACallWithoutAResponseIsAFinding) {
  const Report report = TwoClients(TraceFormat::kCompact, 10);
  EXPECT_EQ(report.services(0).unanswered(), 1);
  EXPECT_THAT(Findings(report), HasSubstr("/map left 1 of 200 calls"));
}

TEST(Services, SeveralClientsWithoutIdsGiveAnEstimate) {
  const Report report = TwoClients(TraceFormat::kText);
  EXPECT_TRUE(report.services(0).estimated());
  EXPECT_THAT(Warnings(report), HasSubstr("round trip is an estimate"));
}

}  // namespace
}  // namespace apollo::cyber::perf
