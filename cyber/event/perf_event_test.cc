#include "cyber/event/perf_event.h"

#include <type_traits>

#include "gtest/gtest.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(PerfEventTest, HasAVirtualDestructor) {
  EXPECT_TRUE(std::has_virtual_destructor<EventBase>::value);
}

TEST(PerfEventTest, FieldsStartInitialised) {
  EXPECT_EQ(SchedEvent().SerializeToString(), "0\t0\t\t0\t1\t0");
  EXPECT_EQ(TransportEvent().SerializeToString(), "1\t0\t\t0\t0\t");
}

TEST(PerfEventTest, NamesTheStages) {
  EXPECT_EQ(TransportEvent::ShowTransPerf(TransPerf::TRANSMIT_BEGIN),
            "TRANSMIT_BEGIN");
  EXPECT_EQ(TransportEvent::ShowTransPerf(TransPerf::CALLBACK), "CALLBACK");
  EXPECT_EQ(TransportEvent::ShowTransPerf(TransPerf::TRANS_END), "");
  EXPECT_EQ(TransportEvent::ShowTransPerf(static_cast<TransPerf>(-1)), "");
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
