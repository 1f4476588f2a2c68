#ifndef CYBER_EVENT_TESTING_STORED_CRASH_H_
#define CYBER_EVENT_TESTING_STORED_CRASH_H_

#include <string>
#include <vector>

#include "cyber/event/format/part_info.h"
#include "cyber/event/recovery.h"
#include "cyber/event/testing/test_support.h"

namespace apollo {
namespace cyber {
namespace event {

// For tests: a copy of what a process left when it died, in format version 1.
// Three of its events are in the trace, and half a line; the rest, in the pool.
class StoredCrash {
 public:
  static std::string Stored(const std::string& name) {
    return ReadFile("cyber/event/testdata/format_1/" + name);
  }

  explicit StoredCrash(const std::string& pool = Stored("crashed.pool")) {
    WriteFile(data_path(), Stored("crashed.data"));
    WriteFile(meta_path(), Stored("crashed.meta"));
    WriteFile(pool_path(), pool);
  }

  const std::string& traces() const { return traces_.path(); }
  const std::string& pools() const { return pools_.path(); }
  std::string data_path() const { return stem() + ".data"; }
  std::string meta_path() const { return stem() + ".meta"; }
  std::string pool_path() const {
    return pools() + "/cyber_perf_" + HexId(StableHash(traces())) + "_1.pool";
  }

  std::vector<Orphan> Recover() const {
    return event::Recover(traces(), pools());
  }

 private:
  std::string stem() const {
    return traces() + "/cyber_perf_2023-11-14_22-13-20.000000001";
  }

  const ScratchDirectory traces_;
  const ScratchDirectory pools_;
};

// Overwrites a byte of the stored pool for each three of `damage`, and recovers
// it. Whatever the damage, what was in the trace must stay, and whatever is
// added must be whole lines.
inline void ExpectHarmlessRecovery(const std::string& damage) {
  static const std::string sound = StoredCrash::Stored("crashed.pool");
  static const std::string before = StoredCrash::Stored("crashed.data");
  std::string pool = sound;
  for (size_t i = 0; i + 3 <= damage.size(); i += 3) {
    pool.at((damage[i] & 0xff) << 8 | (damage[i + 1] & 0xff)) = damage[i + 2];
  }
  const StoredCrash crash(pool);
  const std::vector<Orphan> orphans = crash.Recover();
  ASSERT_EQ(orphans.size(), 1u);
  const std::string after = ReadFile(crash.data_path());
  if (!orphans[0].error.empty()) {
    EXPECT_EQ(after, before);
    return;
  }
  const size_t whole_lines = before.rfind('\n') + 1;
  EXPECT_EQ(after.substr(0, whole_lines), before.substr(0, whole_lines));
  const TracePart part(crash.data_path());
  EXPECT_EQ(part.lines.size(), 3 + orphans[0].events);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_STORED_CRASH_H_
