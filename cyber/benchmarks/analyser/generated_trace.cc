#include "cyber/benchmarks/analyser/generated_trace.h"

#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <deque>
#include <iterator>
#include <queue>
#include <random>

#include "cyber/benchmarks/harness.h"
#include "cyber/event/format/event.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

constexpr int64_t kOpeningNs = 1'800'000'000'000'000'000;

using event::TransPerf;

struct Line {
  // Makes a priority queue give the earliest.
  bool operator<(const Line& other) const { return stamp_ns > other.stamp_ns; }

  int64_t stamp_ns;
  int64_t seq;
  int channel;
  TransPerf stage;
};

int64_t PeriodNs(int channel) {
  constexpr int64_t kRatesHz[] = {10,  20,  50,  100,  100,
                                  200, 350, 500, 1000, 1000};
  return 1'000'000'000 / kRatesHz[channel % std::size(kRatesHz)];
}

std::string ChannelName(int channel) {
  constexpr const char* kStems[] = {
      "/apollo/sensor/lidar/points_", "/apollo/control_",
      "/apollo/localization/pose_",   "/apollo/perception/obstacles_",
      "/apollo/canbus/chassis_",      "/tf_",
      "/apollo/sensor/gnss/imu_"};
  return kStems[channel % std::size(kStems)] + std::to_string(channel);
}

class TraceWriter {
 public:
  explicit TraceWriter(const std::string& path)
      : file_(std::fopen(path.c_str(), "w")) {
    Require(file_ != nullptr, path + " can be made");
    Append(kOpeningNs, '\n');
  }
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;

  // Syncs the file, so that write-back does not run during a measurement.
  ~TraceWriter() {
    Flush();
    Require(fsync(fileno(file_)) == 0 && std::fclose(file_) == 0,
            "the trace can be finished");
  }

  void Write(const Line& line, const std::string& channel) {
    text_ += "1\t";
    Append(static_cast<int>(line.stage), '\t');
    text_.append(channel).push_back('\t');
    Append(line.seq, '\t');
    Append(line.stamp_ns, '\t');
    text_ += "-\n";
    if (text_.size() > 60'000) {
      Flush();
    }
  }

 private:
  void Append(int64_t number, char separator) {
    char digits[20];
    text_.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
    text_.push_back(separator);
  }

  void Flush() {
    Require(std::fwrite(text_.data(), 1, text_.size(), file_) == text_.size() &&
                std::fflush(file_) == 0,
            "$TMPDIR has room for 60 bytes a line");
    text_.clear();
  }

  std::FILE* file_;
  std::string text_;
};

}  // namespace

GeneratedTrace::GeneratedTrace(TraceShape shape) {
  std::deque<TraceWriter> files;
  for (int file = 0; file < shape.files; ++file) {
    paths_.push_back(directory() + "/cyber_perf_" + std::to_string(file) +
                     ".data");
    files.emplace_back(paths_.back());
  }

  std::mt19937_64 random(1);
  std::lognormal_distribution<double> spread(0, 0.7);
  const auto around = [&](int64_t median_ns) {
    return static_cast<int64_t>(spread(random) * median_ns);
  };
  std::vector<std::string> names;
  std::priority_queue<Line> due;
  for (int channel = 0; channel < shape.channels; ++channel) {
    names.push_back(ChannelName(channel));
    due.push({kOpeningNs + around(PeriodNs(channel)), 1, channel,
              TransPerf::TRANSMIT_BEGIN});
  }

  for (int64_t planned = 0; !due.empty();) {
    const Line line = due.top();
    due.pop();
    if (line.stage == TransPerf::TRANSMIT_BEGIN) {
      if (planned >= shape.lines) {
        continue;
      }
      const int64_t period_ns = PeriodNs(line.channel);
      // The period jitters by about 2%.
      due.push({line.stamp_ns + period_ns * 49 / 50 + around(period_ns / 50),
                line.seq + 1, line.channel, TransPerf::TRANSMIT_BEGIN});
      const bool lost = random() % 1000 == 0;
      if (!lost) {
        due.push({line.stamp_ns + around(50'000 + line.channel % 50 * 5'000),
                  line.seq, line.channel, TransPerf::DISPATCH});
      }
      // A message that arrives takes three lines, and a lost one takes one.
      planned += lost ? 1 : 3;
      ++sent_;
    } else if (line.stage == TransPerf::DISPATCH) {
      due.push({line.stamp_ns + around(15'000), line.seq, line.channel,
                TransPerf::NOTIFY});
    }
    // Each group of ten channels goes to the next pair of files.
    const int writer = line.channel / 10 % (shape.files / 2) * 2;
    files[line.stage == TransPerf::TRANSMIT_BEGIN ? writer : writer + 1].Write(
        line, names[line.channel]);
    ++lines_;
  }
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
