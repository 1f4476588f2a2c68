#include "cyber/faults/subject.h"

#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>
#include <string_view>
#include <utility>

#include "google/protobuf/text_format.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

namespace fs = std::filesystem;
using benchmarks::Require;

constexpr uint64_t kEventsPerName = 5000;

std::string ChannelOf(int stream, uint64_t seq) {
  return std::to_string(stream) + '/' + std::to_string(seq / kEventsPerName);
}

std::string AdderOf(uint64_t seq) {
  return seq % 16 == 0 ? std::string(seq % 101, 'a' + seq % 26) : "-";
}

std::string Read(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

// Removes and returns what comes before the next `end`.
std::string_view Take(std::string_view* text, char end) {
  const std::string_view taken = text->substr(0, text->find(end));
  text->remove_prefix(std::min(taken.size() + 1, text->size()));
  return taken;
}

uint64_t LeadingNumber(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// False unless `line` is the next, or a later, event of its stream.
bool Accept(std::string_view line, uint64_t* last_stamp, Findings* findings) {
  const std::string_view kind = Take(&line, '\t');
  const uint64_t stage = LeadingNumber(Take(&line, '\t'));
  const std::string_view channel = Take(&line, '\t');
  const uint64_t seq = LeadingNumber(Take(&line, '\t'));
  const uint64_t stamp = LeadingNumber(Take(&line, '\t'));
  const auto stream = static_cast<int>(LeadingNumber(channel));
  Findings::Count& count = findings->streams[stream];
  ++count.lines;
  ++findings->lines;
  return kind == "1" && stage == seq % 10 &&
         channel == ChannelOf(stream, seq) && line == AdderOf(seq) &&
         std::exchange(count.last_seq, seq) < seq &&
         std::exchange(*last_stamp, stamp) <= stamp;
}

void ExaminePart(const fs::path& path, const proto::PerfMeta& meta,
                 Findings* findings) {
  const std::string bytes = Read(path);
  Require(!bytes.empty() && bytes.back() == '\n', "a part ends in a newline");
  std::string_view text = bytes;
  const uint64_t lines_before = findings->lines;
  uint64_t stamp = LeadingNumber(Take(&text, '\n'));
  std::string_view line = Take(&text, '\n');
  for (; !text.empty(); line = Take(&text, '\n')) {
    if (!Accept(line, &stamp, findings)) {
      Require(false, path.string() + " rightly has " + std::string(line));
    }
  }
  Require(line == std::to_string(LeadingNumber(line)) && meta.closed(),
          path.string() + " is closed");
  Require(meta.started_ns() <= stamp && stamp <= Time::Now().ToNanosecond(),
          path.string() + " has stamps from the time of its process");
  Require(findings->lines - lines_before == meta.written() &&
              findings->parts++ == meta.part(),
          path.string() + " is as its .meta file says");
  findings->dropped += meta.dropped();
}

}  // namespace

pid_t Spawn(const std::function<void()>& program) {
  std::fflush(stdout);
  const pid_t child = fork();
  Require(child >= 0, "a process can be forked");
  if (child == 0) {
    program();
    std::exit(EXIT_SUCCESS);
  }
  return child;
}

int Await(pid_t child, Duration patience) {
  const Time limit = Time::MonoTime() + patience;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (Time::MonoTime() > limit) {
      kill(child, SIGKILL);
      Require(false, "a child ends");
    }
    Duration::FromMilliseconds(1).Sleep();
  }
  return status;
}

Workplace::Workplace(const std::string& perf_conf) {
  std::string root = fs::temp_directory_path() / "cyber_perf_faults.XXXXXX";
  Require(mkdtemp(root.data()) != nullptr, root + " can be made");
  root_ = root;
  fs::create_directory(root_ / "conf");
  fs::create_directory(traces());
  std::ofstream(root_ / "conf/cyber.pb.conf")
      << "perf_conf { " << perf_conf << " }";
}

Workplace::~Workplace() { fs::remove_all(root_); }

void Workplace::Enter() const {
  setenv("CYBER_PATH", root_.c_str(), 1);
  setenv("CYBER_PERF", "all", 1);
  setenv("CYBER_PERF_DIR", traces().c_str(), 1);
}

uint64_t Stream::RecordNext() {
  if (++seq_ == 1 || seq_ % kEventsPerName == 0) {
    channel_id_ = common::GlobalData::RegisterChannel(ChannelOf(id_, seq_));
  }
  event::PerfEventCache::Instance()->AddTransportEvent(
      static_cast<event::TransPerf>(seq_ % 10), channel_id_, seq_, 0,
      AdderOf(seq_));
  return seq_;
}

std::map<int, Findings> Examine(const fs::path& traces) {
  std::map<int, Findings> by_process;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(traces),
                                                 fs::directory_iterator())) {
    if (path.extension() == ".data") {
      proto::PerfMeta meta;
      Require(google::protobuf::TextFormat::ParseFromString(
                  Read(fs::path(path).replace_extension(".meta")), &meta),
              path.string() + " has a .meta file");
      ExaminePart(path, meta, &by_process[meta.pid()]);
    } else {
      Require(fs::exists(fs::path(path).replace_extension(".data")),
              path.string() + " belongs to a trace");
    }
  }
  return by_process;
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
