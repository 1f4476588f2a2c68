#ifndef CYBER_TESTING_TEMPORARY_DIRECTORY_H_
#define CYBER_TESTING_TEMPORARY_DIRECTORY_H_

#include <sys/types.h>

#include <string>

namespace apollo {
namespace cyber {
namespace test_support {

// A new, empty directory that is removed, with its contents, when this object
// is destroyed. A forked child never removes its parent's directory.
class TemporaryDirectory {
 public:
  // Creates the directory in `parent`. The default is $TEST_TMPDIR, or else
  // $TMPDIR, or else /tmp. Aborts with a message if that fails.
  explicit TemporaryDirectory(const std::string& parent = "");
  ~TemporaryDirectory();

  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  // The path is absolute, and has no symbolic links and no trailing slash.
  const std::string& path() const { return path_; }

 private:
  const pid_t owner_;
  const std::string path_;
};

// Removes `path` and everything under it, without following symbolic links.
// Does nothing if `path` does not exist.
void RemoveTree(const std::string& path);

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TESTING_TEMPORARY_DIRECTORY_H_
