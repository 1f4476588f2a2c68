#include "cyber/tools/cyber_perf/base/ring.h"

#include <cstdint>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

struct Element {
  uint64_t seq;
  uint32_t link;
};

// The ring starts just below 2^32, where the bits that a bucket keeps wrap.
TEST(SeqRing, FindsEachHeldElementOfASeqNewestFirst) {
  std::mt19937_64 random(1);
  SeqRing<Element> ring;
  ring.SkipTo((int64_t{1} << 32) - 1000);
  for (int round = 0; round < 3000; ++round) {
    ring.Extend(random() % 300);
    if (random() % 10 != 0 && ring.size() > 50) {
      ring.PopFront();
    }
    const uint64_t seq = random() % 300;
    std::vector<int64_t> expected, found;
    for (int64_t i = ring.end_index() - 1; i >= ring.begin_index(); --i) {
      expected.insert(expected.end(), ring[i].seq == seq ? 1 : 0, i);
    }
    ring.ForEach(seq, [&](int64_t index) {
      found.push_back(index);
      return true;
    });
    ASSERT_EQ(found, expected);
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
