#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_MATCH_IN_ORDER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_MATCH_IN_ORDER_H_

#include <cstdint>
#include <optional>

#include "absl/types/span.h"

namespace apollo::cyber::perf {

// A send that a reader has not received yet.
struct CandidateSend {
  int64_t sent_ns;
  // Whether its clock may be so far ahead that it seems to follow its receipt.
  bool may_follow_receipt;
};

// Pairs the sends and the receipts of one seq, which several writers have used,
// so that no message overtakes another. Both lists ascend, and are short. Of
// the ways that pair most receipts, it takes the one whose delays are nearest
// to `usual_delay_ns`. Returns the position of the first receipt's send, if
// that receipt gets one.
std::optional<size_t> MatchInOrder(absl::Span<const CandidateSend> sends,
                                   absl::Span<const int64_t> arrivals_ns,
                                   int64_t usual_delay_ns);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_MATCH_IN_ORDER_H_
