#ifndef CYBER_EVENT_TESTING_TEST_SUPPORT_H_
#define CYBER_EVENT_TESTING_TEST_SUPPORT_H_

// For tests: scratch directories, and a strict reader of what is left in them.

#include <ftw.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

#include "cyber/proto/perf_conf.pb.h"

#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

inline void RemoveTree(const std::string& path) {
  const auto remove_entry = [](const char* entry, const struct stat*, int,
                               FTW*) { return std::remove(entry); };
  nftw(path.c_str(), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

// A new directory, removed with all in it.
class ScratchDirectory {
 public:
  ScratchDirectory() : path_(ResolvePath(testing::TempDir()) + "/XXXXXX") {
    EXPECT_NE(mkdtemp(&path_[0]), nullptr);
  }
  ~ScratchDirectory() { RemoveTree(path_); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Lowers a limit of the process while it lives.
class ScopedLimit {
 public:
  ScopedLimit(decltype(RLIMIT_FSIZE) resource, rlim_t limit)
      : resource_(resource) {
    getrlimit(resource_, &before_);
    const rlimit lowered = {limit, before_.rlim_max};
    setrlimit(resource_, &lowered);
  }
  ~ScopedLimit() { setrlimit(resource_, &before_); }

 private:
  const decltype(RLIMIT_FSIZE) resource_;
  rlimit before_;
};

// Whether another thread or process makes `condition` true, given ample time.
template <typename Condition>
bool Eventually(Condition condition) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point limit = Clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (Clock::now() > limit) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

inline std::string ReadFile(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

inline void WriteFile(const std::string& path, const std::string& bytes) {
  std::ofstream(path) << bytes;
}

inline std::vector<std::string> FilesIn(const std::string& directory,
                                        const std::string& suffix) {
  std::vector<std::string> paths = ListFiles(directory, "", suffix);
  std::sort(paths.begin(), paths.end());
  return paths;
}

inline std::vector<std::string> Split(const std::string& text, char at) {
  std::vector<std::string> pieces;
  size_t begin = 0;
  for (size_t end = 0; (end = text.find(at, begin)) != std::string::npos;
       begin = end + 1) {
    pieces.push_back(text.substr(begin, end - begin));
  }
  pieces.push_back(text.substr(begin));
  return pieces;
}

inline size_t CountLines(const std::string& text) {
  return std::count(text.begin(), text.end(), '\n');
}

inline bool Contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// 0, 1, ... up to but without `end`.
inline std::vector<uint64_t> CountTo(uint64_t end) {
  std::vector<uint64_t> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

struct TraceLine {
  std::string text;
  int type;
  int event;
  std::string name;
  uint64_t seq;  // Or the processor.
  uint64_t stamp;
};

// One .data file and its .meta file.
struct TracePart {
  // Fails the test unless the file is an opening stamp, then whole event lines,
  // then at most one closing stamp.
  explicit TracePart(const std::string& data_path) : path(data_path) {
    std::vector<std::string> texts = Split(ReadFile(path), '\n');
    EXPECT_EQ(texts.back(), "") << "half a line in " << path;
    texts.pop_back();
    opening = std::stoull(texts.at(0));
    if (texts.size() > 1 && !Contains(texts.back(), "\t")) {
      closing = std::stoull(texts.back());
      texts.pop_back();
    }
    for (size_t i = 1; i < texts.size(); ++i) {
      const std::vector<std::string> fields = Split(texts[i], '\t');
      EXPECT_EQ(fields.size(), 6u) << texts[i];
      const int type = std::stoi(fields[0]);
      lines.push_back({texts[i], type, std::stoi(fields.at(1)), fields.at(2),
                       std::stoull(fields.at(3)),
                       std::stoull(fields.at(type == 0 ? 5 : 4))});
    }
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        ReadFile(path.substr(0, path.rfind('.')) + ".meta"), &meta));
  }

  std::string path;
  uint64_t opening = 0;
  std::vector<TraceLine> lines;
  uint64_t closing = 0;  // 0 if there is none.
  proto::PerfMeta meta;
};

// All parts in a directory, in the order of their names.
struct Trace {
  explicit Trace(const std::string& directory) {
    for (const std::string& path : FilesIn(directory, ".data")) {
      parts.emplace_back(path);
      for (const TraceLine& line : parts.back().lines) {
        lines.push_back(line);
        seqs.push_back(line.seq);
      }
      written += parts.back().meta.written();
      dropped += parts.back().meta.dropped();
    }
  }

  // Whether there are parts, and each is closed and has the lines it claims.
  bool IsComplete() const {
    return !parts.empty() &&
           std::all_of(parts.begin(), parts.end(), [](const TracePart& part) {
             return part.closing != 0 && part.meta.closed() &&
                    part.meta.written() == part.lines.size();
           });
  }

  std::vector<TracePart> parts;
  std::vector<TraceLine> lines;
  std::vector<uint64_t> seqs;
  uint64_t written = 0;  // These two are from the .meta files.
  uint64_t dropped = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_TEST_SUPPORT_H_
