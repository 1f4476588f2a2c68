#include "cyber/event/buffer/name_table.h"

#include <cstdint>
#include <string>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/in_memory_recorder.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(NameTableTest, NamesThatDoNotFitStillReachTheTrace) {
  // The small pool runs out of bytes for names, the large one out of slots.
  for (const size_t pages : {16, 1024}) {
    InMemoryRecorder recorder(pages);
    ThreadWriter writer = recorder.NewWriter();
    const uint64_t channels = NameTable::kMaxNames + 100;
    for (uint64_t id = 0; id < channels; ++id) {
      writer.Append(Message(id, id), 2 + id, nullptr);
      if (id % 100 == 0) {
        recorder.DrainUpTo(2 + id);
      }
    }
    recorder.DrainUpTo(2 + channels);
    ASSERT_EQ(recorder.Seqs(), CountTo(channels));
    for (const InMemoryRecorder::Line& line : recorder.Lines()) {
      ASSERT_EQ(line.name, "/ch" + std::to_string(line.seq));
    }
  }
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
