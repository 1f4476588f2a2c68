#include "cyber/event/runtime/inline_call.h"

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {

CallState call_state;

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo
