#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_FORMATS_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_FORMATS_H_

#include <memory>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/history.h"

namespace apollo::cyber::perf::simulation {

// Makes the bytes of one trace file, in the order in which they are written.
class Format {
 public:
  virtual ~Format() = default;

  virtual const char* Extension() const = 0;
  // A batch has the events of less than this time, but at least one.
  virtual Nanos BatchTime() const = 0;

  virtual std::string Opening(Nanos stamp) const = 0;
  // An event's stamp is its time plus `offset`.
  virtual std::string Encode(const std::vector<Event>& batch, Nanos offset) = 0;
  virtual std::string Closing(Nanos stamp) const = 0;

  // Makes an encoded batch unreadable.
  virtual std::string Corrupt(std::string bytes) const = 0;
};

std::unique_ptr<Format> TextFormat();
std::unique_ptr<Format> CompactFormat();

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_FORMATS_H_
