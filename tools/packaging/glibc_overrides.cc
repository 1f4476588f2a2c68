// Replaces the parts of a static glibc that fail on older systems. The linker's
// --wrap option sends the calls here.

#include <pwd.h>

#include <cerrno>
#include <cstddef>

// Unless USER is set, glog looks up the user's name before main(). That would
// load the system's NSS modules, which were built for another glibc and abort
// this one. The name is only for log files, and the analyser writes none.
extern "C" int __wrap_getpwuid_r(uid_t, passwd*, char*, size_t, passwd** user) {
  *user = nullptr;
  return 0;
}

// An old Docker answers clone3() with EPERM, and then no thread can start.
// ENOSYS makes glibc use clone() instead.
extern "C" int __wrap___clone3(void*, size_t, int (*)(void*), void*) {
  errno = ENOSYS;
  return -1;
}
