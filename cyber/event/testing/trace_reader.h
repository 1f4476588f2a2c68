#ifndef CYBER_EVENT_TESTING_TRACE_READER_H_
#define CYBER_EVENT_TESTING_TRACE_READER_H_

// A strict reader of traces for tests. It shares no code with the encoder or
// the analyser, so that it can catch their mistakes.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

#include "cyber/proto/perf_conf.pb.h"

#include "cyber/event/os/posix_file.h"
#include "cyber/event/testing/compact_reader.h"
#include "cyber/event/testing/helpers.h"
#include "cyber/testing/file_contents.h"

namespace apollo {
namespace cyber {
namespace event {

// Returns the sorted paths of the entries whose names end in `suffix`.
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

struct TraceLine {
  std::string text;
  int type;
  int event;
  std::string name;
  uint64_t seq;  // For a scheduler event, this is the processor.
  uint64_t stamp;
  EventFlow flow;  // It is empty in the text format.
};

// Returns the sorted paths of the trace files of both formats.
inline std::vector<std::string> TraceFilesIn(const std::string& directory) {
  std::vector<std::string> paths = FilesIn(directory, ".data");
  for (const std::string& path : FilesIn(directory, ".trace")) {
    paths.insert(std::lower_bound(paths.begin(), paths.end(), path), path);
  }
  return paths;
}

// One .data or .trace file and its .meta file.
struct TracePart {
  // Fails the test unless the file is an opening stamp, then whole event lines,
  // then at most one closing stamp.
  explicit TracePart(const std::string& data_path) : path(data_path) {
    std::string text = test_support::ReadFile(path);
    std::vector<EventFlow> flows;
    if (path.substr(path.rfind('.')) == ".trace") {
      CompactFile file(text);
      text = std::move(file.text);
      flows = std::move(file.flows);
    }
    std::vector<std::string> texts = Split(text, '\n');
    flows.resize(texts.size());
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
                       std::stoull(fields.at(type == 0 ? 5 : 4)),
                       flows[i - 1]});
    }
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        test_support::ReadFile(path.substr(0, path.rfind('.')) + ".meta"),
        &meta));
  }

  std::string path;
  uint64_t opening = 0;
  std::vector<TraceLine> lines;
  uint64_t closing = 0;  // It is 0 if the file has no closing stamp.
  proto::PerfMeta meta;
};

// All parts in a directory, in the order of their names.
struct Trace {
  explicit Trace(const std::string& directory) {
    for (const std::string& path : TraceFilesIn(directory)) {
      parts.emplace_back(path);
      for (const TraceLine& line : parts.back().lines) {
        lines.push_back(line);
        seqs.push_back(line.seq);
      }
      written += parts.back().meta.written();
      dropped += parts.back().meta.dropped();
    }
  }

  // Returns whether there is a part, and every part is closed and has as many
  // events as its .meta file says.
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
  uint64_t written = 0;  // These two are sums over the .meta files.
  uint64_t dropped = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_TRACE_READER_H_
