#include "cyber/event/format/decimal.h"

#include <cstdint>
#include <string>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(DecimalTest, AgreesWithTheStandardLibrary) {
  char text[32];
  for (const uint64_t number : SampleNumbers()) {
    const auto as_signed = static_cast<int64_t>(number);
    ASSERT_EQ(std::string(text, PutUnsigned(number, text)),
              std::to_string(number));
    ASSERT_EQ(std::string(text, PutSigned(as_signed, text)),
              std::to_string(as_signed));
  }
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
