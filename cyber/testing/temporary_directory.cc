#include "cyber/testing/temporary_directory.h"

#include <ftw.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

namespace apollo {
namespace cyber {
namespace test_support {

namespace {

std::string DefaultParent() {
  for (const char* variable : {"TEST_TMPDIR", "TMPDIR"}) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value != '\0') {
      return value;
    }
  }
  return "/tmp";
}

std::string CreateDirectoryIn(const std::string& parent) {
  std::string path = parent + "/tmp.XXXXXX";
  char resolved[PATH_MAX];
  if (mkdtemp(&path[0]) == nullptr ||
      realpath(path.c_str(), resolved) == nullptr) {
    std::perror(path.c_str());
    std::abort();
  }
  return resolved;
}

}  // namespace

TemporaryDirectory::TemporaryDirectory(const std::string& parent)
    : owner_(getpid()),
      path_(CreateDirectoryIn(parent.empty() ? DefaultParent() : parent)) {}

TemporaryDirectory::~TemporaryDirectory() {
  if (getpid() == owner_) {
    RemoveTree(path_);
  }
}

void RemoveTree(const std::string& path) {
  constexpr int kMaxOpenDirectories = 8;
  const auto remove_entry = [](const char* entry, const struct stat*, int,
                               FTW*) { return std::remove(entry); };
  nftw(path.c_str(), remove_entry, kMaxOpenDirectories, FTW_DEPTH | FTW_PHYS);
}

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo
