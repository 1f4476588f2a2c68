#ifndef CYBER_COMMON_KNOWN_SETTINGS_H_
#define CYBER_COMMON_KNOWN_SETTINGS_H_

#include <string>
#include <vector>

#include "google/protobuf/io/tokenizer.h"

namespace apollo {
namespace cyber {
namespace common {

struct UnknownSetting {
  std::string name;
  int line = 0;  // Counts from 0, as protobuf does.
};

struct KnownSettings {
  // Every token is at its old line and column, so errors point into the file.
  std::string text;
  // These were left out, and may be typos in a setting that has an effect.
  std::vector<UnknownSetting> doubtful;
};

// Takes out of a CyberConfig's text what only some fork understands: unknown
// fields outside `perf_conf`, and values in `transport_conf` that do not suit
// their field. Protobuf's own parser can skip neither a value, nor fields in
// just some sections. Malformed text stays in, for that parser to reject; only
// malformed tokens are reported to `errors`.
KnownSettings KeepKnownSettings(const std::string& text,
                                google::protobuf::io::ErrorCollector* errors);

}  // namespace common
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_COMMON_KNOWN_SETTINGS_H_
