#ifndef CYBER_TESTING_FILE_CONTENTS_H_
#define CYBER_TESTING_FILE_CONTENTS_H_

#include <fstream>
#include <sstream>
#include <string>

namespace apollo {
namespace cyber {
namespace test_support {

// Returns the bytes of a file, or "" if it cannot be read.
inline std::string ReadFile(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

// Creates or overwrites a file. Failures are ignored.
inline void WriteFile(const std::string& path, const std::string& bytes) {
  std::ofstream(path) << bytes;
}

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TESTING_FILE_CONTENTS_H_
