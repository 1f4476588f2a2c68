#ifndef CYBER_BINARY_H_
#define CYBER_BINARY_H_

#include <string>

namespace apollo {
namespace cyber {
namespace binary {

// Returns the program's name, without its directory. It is safe to call from
// any thread, at any time.
std::string GetName();

}  // namespace binary
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BINARY_H_
