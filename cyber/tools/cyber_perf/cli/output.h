#ifndef CYBER_TOOLS_CYBER_PERF_CLI_OUTPUT_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_OUTPUT_H_

#include <array>
#include <ostream>
#include <streambuf>
#include <string>

namespace apollo::cyber::perf {

// Where a command's result goes: standard output, or a file. A file keeps its
// old contents until there is something to replace them with, and one that was
// made for nothing is removed again.
class Output : private std::streambuf {
 public:
  Output();
  ~Output() override;

  // An empty path, or "-", leaves it on standard output.
  bool Open(const std::string& path, std::string* error);

  std::ostream& stream() { return stream_; }
  bool IsTerminal() const;

  // Writes what is buffered. False if this or any earlier write failed.
  bool Close(std::string* error);

 private:
  int overflow(int c) override;
  int sync() override;

  std::string path_;
  int fd_;
  bool created_ = false;
  bool written_ = false;
  int first_errno_ = 0;
  std::array<char, 1 << 16> buffer_;
  std::ostream stream_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_OUTPUT_H_
