#include "cyber/binary.h"

#include <cerrno>

namespace apollo {
namespace cyber {
namespace binary {

std::string GetName() { return program_invocation_short_name; }

}  // namespace binary
}  // namespace cyber
}  // namespace apollo
