#include "cyber/event/format/decimal.h"

namespace apollo {
namespace cyber {
namespace event {

char* PutLongUnsigned(uint64_t value, char* out) {
  out = PutUnsigned(value / kEightDigitLimit, out);
  return PutDigits(EightDigits(value % kEightDigitLimit), 8, out);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
