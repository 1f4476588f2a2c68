#include "cyber/faults/event_stream.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "google/protobuf/text_format.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/event/perf_flow.h"
#include "cyber/event/testing/compact_reader.h"
#include "cyber/testing/file_contents.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

namespace fs = std::filesystem;
using benchmarks::Require;
using test_support::ReadFile;

constexpr uint64_t kEventsPerName = 5000;

std::string ChannelOf(int stream, uint64_t seq) {
  return std::to_string(stream) + '/' + std::to_string(seq / kEventsPerName);
}

// Every 16th event has an adder, of varying length and letter.
std::string AdderOf(uint64_t seq) {
  return seq % 16 == 0 ? std::string(seq % 101, 'a' + seq % 26) : "-";
}

// Sends and dispatches go through perf_flow.h, unless they need an adder.
bool IsFlow(uint64_t seq) {
  return (seq % 10 == 0 || seq % 10 == 6) && seq % 16 != 0;
}

uint64_t WriterOf(int stream) { return 100 + stream; }

// A send rests on the message before it.
bool HasItsFlow(int stream, uint64_t seq, const event::EventFlow& flow) {
  std::vector<std::string> causes;
  if (IsFlow(seq) && seq % 10 == 0) {
    causes = {ChannelOf(stream, seq) + ' ' + std::to_string(WriterOf(stream)) +
              ' ' + std::to_string(seq - 1)};
  }
  return flow.writer_id == (IsFlow(seq) ? WriterOf(stream) : 0) &&
         flow.causes == causes;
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

// Counts `line`. Returns whether it is intact, and follows the earlier lines in
// seq and stamp. `flow` is null in the text format.
bool CheckLine(std::string_view line, const event::EventFlow* flow,
               uint64_t* last_stamp, TraceContents* contents) {
  const std::string_view kind = Take(&line, '\t');
  const uint64_t stage = LeadingNumber(Take(&line, '\t'));
  const std::string_view channel = Take(&line, '\t');
  const uint64_t seq = LeadingNumber(Take(&line, '\t'));
  const uint64_t stamp = LeadingNumber(Take(&line, '\t'));
  const auto stream = static_cast<int>(LeadingNumber(channel));
  TraceContents::Count& count = contents->streams[stream];
  ++count.lines;
  ++contents->lines;
  return kind == "1" && stage == seq % 10 &&
         channel == ChannelOf(stream, seq) && line == AdderOf(seq) &&
         (flow == nullptr || HasItsFlow(stream, seq, *flow)) &&
         std::exchange(count.last_seq, seq) < seq &&
         std::exchange(*last_stamp, stamp) <= stamp;
}

void CheckPart(const fs::path& path, const proto::PerfMeta& meta,
               TraceContents* contents) {
  std::string bytes = ReadFile(path);
  std::vector<event::EventFlow> flows;
  if (path.extension() == ".trace") {
    event::CompactFile file(bytes);
    bytes = std::move(file.text);
    flows = std::move(file.flows);
  }
  Require(!bytes.empty() && bytes.back() == '\n', "a part ends in a newline");
  std::string_view text = bytes;
  const uint64_t lines_before = contents->lines;
  uint64_t stamp = LeadingNumber(Take(&text, '\n'));
  std::string_view line = Take(&text, '\n');
  for (; !text.empty(); line = Take(&text, '\n')) {
    const event::EventFlow* const flow =
        flows.empty() ? nullptr : &flows.at(contents->lines - lines_before);
    if (!CheckLine(line, flow, &stamp, contents)) {
      Require(false, path.string() + " rightly has " + std::string(line));
    }
  }
  Require(line == std::to_string(LeadingNumber(line)) && meta.closed(),
          path.string() + " is closed");
  Require(meta.started_ns() <= stamp && stamp <= Time::Now().ToNanosecond(),
          path.string() + " has stamps from the time of its process");
  Require(contents->lines - lines_before == meta.written() &&
              contents->parts++ == meta.part(),
          path.string() + " is as its .meta file says");
  contents->dropped += meta.dropped();
}

}  // namespace

uint64_t EventStream::RecordNext() {
  if (++seq_ == 1 || seq_ % kEventsPerName == 0) {
    channel_id_ = common::GlobalData::RegisterChannel(ChannelOf(id_, seq_));
  }
  const auto stage = static_cast<event::TransPerf>(seq_ % 10);
  const event::MessageId message = {channel_id_, WriterOf(id_), seq_};
  if (!IsFlow(seq_)) {
    event::PerfEventCache::Instance()->AddTransportEvent(
        stage, channel_id_, seq_, 0, AdderOf(seq_));
  } else if (stage == event::TransPerf::DISPATCH) {
    event::TraceDispatch(message);
  } else {
    const event::WorkScope work(0);
    event::TraceUse({channel_id_, message.writer_id, seq_ - 1});
    event::TraceSend(message);
  }
  return seq_;
}

std::map<int, TraceContents> CheckTraces(const fs::path& traces) {
  std::map<int, TraceContents> by_process;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(traces),
                                                 fs::directory_iterator())) {
    if (path.extension() == ".data" || path.extension() == ".trace") {
      proto::PerfMeta meta;
      Require(google::protobuf::TextFormat::ParseFromString(
                  ReadFile(fs::path(path).replace_extension(".meta")), &meta),
              path.string() + " has a .meta file");
      CheckPart(path, meta, &by_process[meta.pid()]);
    } else {
      Require(fs::exists(fs::path(path).replace_extension(".data")) ||
                  fs::exists(fs::path(path).replace_extension(".trace")),
              path.string() + " belongs to a trace");
    }
  }
  return by_process;
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
