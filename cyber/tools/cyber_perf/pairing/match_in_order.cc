#include "cyber/tools/cyber_perf/pairing/match_in_order.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace apollo::cyber::perf {

std::optional<size_t> MatchInOrder(absl::Span<const CandidateSend> sends,
                                   absl::Span<const int64_t> arrivals_ns,
                                   int64_t usual_delay_ns) {
  // The receipts left without a send, and the sum of the delays' deviations.
  using Cost = std::pair<int, double>;
  // For each send, the least cost of the receipts after the current one if they
  // have only that send and the later ones.
  std::vector<Cost> later(sends.size() + 1);
  std::vector<Cost> current(sends.size() + 1);
  std::optional<size_t> chosen;
  for (size_t receipt = arrivals_ns.size(); receipt-- > 0;
       later.swap(current)) {
    chosen.reset();
    Cost paired = {INT32_MAX, 0};
    for (size_t send = sends.size() + 1; send-- > 0;) {
      if (send < sends.size()) {
        const int64_t delay_ns = arrivals_ns[receipt] - sends[send].sent_ns;
        Cost cost = later[send + 1];
        cost.second += std::abs(static_cast<double>(delay_ns - usual_delay_ns));
        if ((delay_ns >= 0 || sends[send].may_follow_receipt) &&
            cost <= paired) {
          paired = cost;
          chosen = send;
        }
      }
      current[send] =
          std::min(paired, {later[send].first + 1, later[send].second});
    }
    if (current[0] < paired) {
      chosen.reset();
    }
  }
  return chosen;
}

}  // namespace apollo::cyber::perf
