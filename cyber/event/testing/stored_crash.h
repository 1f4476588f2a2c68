#ifndef CYBER_EVENT_TESTING_STORED_CRASH_H_
#define CYBER_EVENT_TESTING_STORED_CRASH_H_

#include <string>
#include <vector>

#include "cyber/event/format/part_info.h"
#include "cyber/event/recovery.h"
#include "cyber/event/testing/trace_reader.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace event {

// Returns a path at which Recover() looks for a pool of the directory `traces`.
inline std::string PoolPath(const std::string& pools,
                            const std::string& traces) {
  return pools + "/cyber_perf_" + HexId(StableHash(traces)) + "_1.pool";
}

// Each three bytes of `damage` give a two-byte offset and the value to store
// there.
inline std::string Damaged(std::string pool, const std::string& damage) {
  for (size_t i = 0; i + 3 <= damage.size(); i += 3) {
    pool.at((damage[i] & 0xff) << 8 | (damage[i + 1] & 0xff)) = damage[i + 2];
  }
  return pool;
}

// A temporary copy of the files that a crashed process left, in format version
// 1. The trace has three events and half a line, and the pool has the rest.
class StoredCrash {
 public:
  static std::string Stored(const std::string& name) {
    return test_support::ReadFile("cyber/event/testdata/format_1/" + name);
  }

  explicit StoredCrash(const std::string& pool = Stored("crashed.pool")) {
    test_support::WriteFile(data_path(), Stored("crashed.data"));
    test_support::WriteFile(meta_path(), Stored("crashed.meta"));
    test_support::WriteFile(pool_path(), pool);
  }

  const std::string& traces() const { return traces_.path(); }
  const std::string& pools() const { return pools_.path(); }
  std::string data_path() const { return stem() + ".data"; }
  std::string meta_path() const { return stem() + ".meta"; }
  std::string pool_path() const { return PoolPath(pools(), traces()); }

  std::vector<Orphan> Recover() const {
    return event::Recover(traces(), pools());
  }

 private:
  std::string stem() const {
    return traces() + "/cyber_perf_2023-11-14_22-13-20.000000001";
  }

  const test_support::TemporaryDirectory traces_;
  const test_support::TemporaryDirectory pools_;
};

// Damages the stored pool and recovers it. Whatever the damage, the events
// already in the trace must stay, and only whole lines may be added.
inline void ExpectHarmlessRecovery(const std::string& damage) {
  static const std::string intact = StoredCrash::Stored("crashed.pool");
  static const std::string before = StoredCrash::Stored("crashed.data");
  const StoredCrash crash(Damaged(intact, damage));
  const std::vector<Orphan> orphans = crash.Recover();
  ASSERT_EQ(orphans.size(), 1u);
  const std::string after = test_support::ReadFile(crash.data_path());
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
