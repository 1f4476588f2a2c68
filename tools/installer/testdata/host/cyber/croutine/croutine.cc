#include "cyber/croutine/croutine.h"

namespace apollo {
namespace cyber {
namespace croutine {

void CRoutine::Resume() {
  // A comment that mentions SwapContext() must not get a probe.
  SwapContext();
}

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo
