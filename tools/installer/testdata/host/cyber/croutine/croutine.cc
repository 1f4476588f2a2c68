#include "cyber/croutine/croutine.h"

namespace apollo {
namespace cyber {
namespace croutine {

void CRoutine::Resume() {
  // A comment that says SwapContext() is no place for a probe.
  SwapContext();
}

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo
