#ifndef CYBER_TIME_LOAD_CHECK_H_
#define CYBER_TIME_LOAD_CHECK_H_

// In a fork, this keeps stale code from running. That is code that was compiled
// against other headers than the installed ones, and so disagrees with the
// libraries on layouts and calling conventions.
//
// tools/install begins the basic headers with a stamp, a digest of all that it
// installs, which they leave as an ELF note in every object file. The check
// then runs by itself, before the constructors of each program and library.

#include <initializer_list>

namespace apollo {
namespace cyber {
namespace time_internal {

struct Installation {
  const char* stamp;
  // These are the mangled names, within apollo::cyber, of what the installation
  // has changed in the fork's own classes.
  std::initializer_list<const char*> host_classes;
};

// Looks at the objects that were loaded since the last call. If any is stale,
// names each on stderr, and ends the process with status 127, as the dynamic
// loader does for a missing symbol. Thread-safe.
void RefuseStaleObjects(const Installation& installation);

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_LOAD_CHECK_H_
