#include "cyber/class_loader/utility/class_loader_utility.h"

#include <dlfcn.h>

#include <stdexcept>

#include "cyber/common/log.h"

namespace apollo {
namespace cyber {

using LibraryLoadException = std::runtime_error;

bool LoadLibrary(const std::string& path) {
  try {
    if (dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr) {
      throw LibraryLoadException(dlerror());
    }
  } catch (const LibraryLoadException& e) {
    AERROR << e.what();
    return false;
  }
  return true;
}

}  // namespace cyber
}  // namespace apollo
