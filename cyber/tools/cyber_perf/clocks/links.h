#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_LINKS_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_LINKS_H_

// Finds which machines talked to one another, however far apart their clocks
// are. Equal channels and seqs do not show it, since every car and every boot
// has those.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/clocks/corridor.h"
#include "cyber/tools/cyber_perf/clocks/machines.h"
#include "cyber/tools/cyber_perf/clocks/message_sample.h"
#include "cyber/tools/cyber_perf/clocks/run_match.h"

namespace apollo::cyber::perf {

// Receipts on one machine, and sends on another that may be theirs. Both are
// indexes of a sample's streams.
struct Route {
  size_t sends;
  size_t receipts;
};

// Leaves out the receipts that may have come from their own machine. Of many
// machines, each is tried only with those that are nearest in time.
std::vector<Route> FindRoutes(const MessageSample& sample,
                              const Machines& machines);

// Successive messages from one process to another.
struct Traffic {
  int writer;
  int reader;
  // There are several, in the order of time.
  std::vector<Crossing> crossings;
};

// The messages between two machines.
struct MachineLink {
  // Returns the same link as its other end sees it.
  MachineLink Reversed() const {
    return {far, near, inward, outward, is_two_way, far_looks, near_looks};
  }

  // Returns, in the order of time, the limits on how far the clock of `far` is
  // ahead of that of `near`, once that is corrected by `near_clock`.
  std::vector<OffsetLimit> Limits(const MachineClock& near_clock = {}) const;
  // Returns the line along the fastest messages of the way that lasts longer.
  OffsetLine LineOfMainWay(const MachineClock& near_clock = {}) const;

  int near;
  int far;
  // From `near` to `far`, and back.
  std::vector<Traffic> outward;
  std::vector<Traffic> inward;
  // Whether the two ways overlap in time for long enough to show the drift.
  bool is_two_way = false;
  // Where a long trace was searched for its messages, on each end's clock.
  std::vector<TimeSpan> near_looks = {};
  std::vector<TimeSpan> far_looks = {};
};

// Returns the links that the sample leaves no real doubt of. Those that go both
// ways come first, and among them those with shorter round trips.
std::vector<MachineLink> FindLinks(const MessageSample& sample,
                                   const Machines& machines);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_LINKS_H_
