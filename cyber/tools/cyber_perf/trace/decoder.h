#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_DECODER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_DECODER_H_

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"

namespace apollo::cyber::perf {

// Turns the bytes of a trace file into events on the timeline, and notes what
// it meets in a Ledger. There is one for each format.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // How many bytes to give Decode(). If it uses none of these though the file
  // has more, give it the second number.
  virtual size_t usual_read_bytes() const = 0;
  virtual size_t max_read_bytes() const = 0;

  // Appends the events of the first bytes of `block`. Returns how many bytes it
  // used; the next block begins after them. Damage is counted in the tally, and
  // only a passed limit is an error.
  virtual absl::StatusOr<size_t> Decode(const Block& block,
                                        std::vector<Event>* events) = 0;

  // Notes in the tally how the file ends.
  virtual void Finish() = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_DECODER_H_
