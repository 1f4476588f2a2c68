#include "cyber/tools/cyber_perf/trace/meta.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"

#include "cyber/proto/perf_conf.pb.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/line_parser.h"

namespace apollo::cyber::perf {

namespace {

constexpr uint32_t kNewestFormatVersion = 1;
constexpr int64_t kMaxCount = int64_t{1} << 48;

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int, absl::string_view message) override {
#else
  void AddError(int line, int, const std::string& message) override {
#endif
    if (text.empty()) {
      text = absl::StrCat("line ", std::to_string(line + 1), ": ",
                          Printable(message.substr(0, 200)));
      text.erase(text.find_last_not_of('.') + 1);
    }
  }

  std::string text;
};

// Returns what is wrong, or nothing.
std::string Parse(const std::string& path, proto::PerfMeta* message) {
  InputFile file(path);
  if (file.size() > kMaxMetaBytes) {
    return absl::StrCat("larger than the limit of ",
                        Counted(kMaxMetaBytes, "byte"));
  }
  Block block(file.size());
  const std::string text(WithoutByteOrderMark(file.Read(0, &block)));
  if (!file.problem().empty()) {
    return file.problem();
  }
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(16);
  if (!parser.ParseFromString(text, message)) {
    return error.text.empty() ? "not protobuf text" : error.text;
  }
  if (message->ByteSizeLong() == 0) {
    return "empty";
  }
  if (message->format_version() > kNewestFormatVersion) {
    return absl::StrCat("format version ",
                        std::to_string(message->format_version()),
                        " needs a newer cyber_perf");
  }
  if (message->clock_steps_size() > kMaxClockStepsPerFile) {
    return absl::StrCat("more than the limit of ",
                        Counted(kMaxClockStepsPerFile, "clock step"));
  }
  return "";
}

int64_t AtMost(uint64_t number, int64_t limit) {
  return static_cast<int64_t>(std::min<uint64_t>(number, limit));
}

Meta Convert(const proto::PerfMeta& message) {
  Meta meta;
  meta.process_name = Printable(message.process_name());
  meta.pid = message.pid();
  meta.host = Printable(message.host());
  meta.run_id = Printable(message.run_id());
  meta.part = message.part();
  meta.dropped = AtMost(message.dropped(), kMaxCount);
  if (message.closed() && message.has_written()) {
    meta.written = AtMost(message.written(), kMaxCount);
  }
  for (const auto& drop : message.drops()) {
    meta.drops.push_back({AtMost(drop.begin_ns(), kMaxStampNs),
                          AtMost(drop.end_ns(), kMaxStampNs)});
  }
  for (const auto& step : message.clock_steps()) {
    meta.steps.push_back(
        {AtMost(step.before_ns(), kMaxStampNs),
         std::clamp<int64_t>(step.step_ns(), -kMaxStampNs, kMaxStampNs),
         step.offset()});
  }
  std::stable_sort(
      meta.steps.begin(), meta.steps.end(),
      [](const auto& a, const auto& b) { return a.offset < b.offset; });
  for (const auto& mark : message.marks()) {
    meta.marks.push_back(
        {AtMost(mark.stamp_ns(), kMaxStampNs), Printable(mark.reason())});
  }
  return meta;
}

}  // namespace

std::optional<Meta> ReadMeta(const std::string& trace_path,
                             std::string* problem) {
  problem->clear();
  if (!absl::EndsWith(trace_path, ".data")) {
    return std::nullopt;
  }
  const std::string path =
      trace_path.substr(0, trace_path.rfind('.')) + ".meta";
  if (access(path.c_str(), F_OK) != 0) {
    return std::nullopt;
  }
  proto::PerfMeta message;
  if (const std::string cause = Parse(path, &message); !cause.empty()) {
    *problem =
        absl::StrCat(Printable(path), " is ignored (", cause,
                     "), so dropped events, clock steps and marks are unknown "
                     "for its trace.");
    return std::nullopt;
  }
  return Convert(message);
}

}  // namespace apollo::cyber::perf
