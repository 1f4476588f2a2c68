#include "cyber/tools/cyber_perf/trace/meta.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/text_format.h"

#include "cyber/common/text_format_error.h"
#include "cyber/event/format/part_info.h"
#include "cyber/proto/perf_conf.pb.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/module_name.h"

namespace apollo::cyber::perf {

namespace {

constexpr uint32_t kNewestFormatVersion = 1;
constexpr int kMaxDepth = 16;
constexpr int64_t kMaxCount = int64_t{1} << 48;

std::string Describe(const common::TextFormatError& error) {
  if (error.message().empty()) {
    return "not protobuf text";
  }
  std::string text = absl::StrCat("line ", error.line() + 1, ": ",
                                  Printable(error.message().substr(0, 200)));
  return text.erase(text.find_last_not_of('.') + 1);
}

// The parser's own limit will not do: protobuf 3.12 does not apply it to the
// unknown fields that it skips, and overflows the stack.
bool NestsTooDeeply(const std::string& text) {
  using google::protobuf::io::Tokenizer;
  google::protobuf::io::ArrayInputStream input(text.data(),
                                               static_cast<int>(text.size()));
  common::TextFormatError left_to_the_parser;
  Tokenizer tokens(&input, &left_to_the_parser);
  tokens.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
  int depth = 0;
  while (depth <= kMaxDepth && tokens.Next()) {
    const std::string& token = tokens.current().text;
    if (token == "{" || token == "<" || token == "[") {
      ++depth;
    } else if (token == "}" || token == ">" || token == "]") {
      --depth;
    }
  }
  return depth > kMaxDepth;
}

absl::Status Parse(const InputFile& file, proto::PerfMeta* message) {
  if (file.defect()) {
    return Error(file.defect()->text);
  }
  if (file.size() > kMaxMetaBytes) {
    return Error("larger than the limit of ", Counted(kMaxMetaBytes, "byte"));
  }
  Block block(file.size());
  CYBER_PERF_RETURN_IF_ERROR(file.Read(0, &block));
  const std::string text(WithoutByteOrderMark(block.bytes()));
  if (NestsTooDeeply(text)) {
    return Error("nested deeper than the limit of ",
                 Counted(kMaxDepth, "level"));
  }
  common::TextFormatError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.AllowUnknownField(true);
  if (!parser.ParseFromString(text, message)) {
    return Error(Describe(error));
  }
  if (message->ByteSizeLong() == 0) {
    return Error("empty");
  }
  if (message->format_version() > kNewestFormatVersion) {
    return Error("format version ", message->format_version(),
                 " needs a newer cyber_perf");
  }
  if (message->clock_steps_size() > kMaxClockStepsPerFile) {
    return Error("more than the limit of ",
                 Counted(kMaxClockStepsPerFile, "clock step"));
  }
  return absl::OkStatus();
}

int64_t AtMost(uint64_t number, int64_t limit) {
  return static_cast<int64_t>(std::min<uint64_t>(number, limit));
}

Meta Convert(const proto::PerfMeta& message) {
  Meta meta;
  meta.process_name = Printable(message.process_name());
  const std::string module = ModuleOf(message.command());
  meta.module = module.empty() ? meta.process_name : Printable(module);
  // Older recorders put cyber_launch's process id into their hash.
  const std::string command = event::WithoutLauncherPid(message.command());
  meta.program = absl::StrCat(
      meta.process_name, " ", Printable(command), " ",
      command == message.command() ? Printable(message.program()) : "");
  meta.pid = message.pid();
  meta.machine_id = Printable(message.machine_id());
  meta.host = Printable(message.host());
  meta.run_id = Printable(message.run_id());
  meta.part = message.part();
  if (message.started_ns() > 0) {
    meta.started_ns = AtMost(message.started_ns(), kMaxStampNs);
  }
  meta.closed = message.closed();
  meta.recovered = message.recovered();
  meta.continued = message.continued();
  meta.steps_omitted = message.clock_steps_omitted();
  meta.marks_omitted = message.marks_omitted();
  meta.dropped = AtMost(message.dropped(), kMaxCount);
  if (message.closed() && message.has_written()) {
    meta.written = AtMost(message.written(), kMaxCount);
  }
  for (const auto& drop : message.drops()) {
    meta.drops.push_back({AtMost(drop.begin_ns(), kMaxStampNs),
                          AtMost(drop.end_ns(), kMaxStampNs)});
  }
  for (const auto& pause : message.pauses()) {
    meta.pauses.push_back({AtMost(pause.begin_ns(), kMaxStampNs),
                           pause.has_end_ns()
                               ? AtMost(pause.end_ns(), kMaxStampNs)
                               : kMaxStampNs});
  }
  for (const auto& step : message.clock_steps()) {
    meta.steps.push_back(
        {AtMost(step.before_ns(), kMaxStampNs),
         std::clamp<int64_t>(step.step_ns(), -kMaxStampNs, kMaxStampNs),
         step.offset()});
  }
  absl::c_stable_sort(meta.steps, [](const auto& a, const auto& b) {
    return a.offset < b.offset;
  });
  for (const auto& mark : message.marks()) {
    meta.marks.push_back(
        {AtMost(mark.stamp_ns(), kMaxStampNs), Printable(mark.reason())});
  }
  return meta;
}

}  // namespace

absl::StatusOr<Meta> ReadMeta(const std::string& path) {
  const auto file = InputFile::Open(path);
  CYBER_PERF_RETURN_IF_ERROR(file.status());
  proto::PerfMeta message;
  CYBER_PERF_RETURN_IF_ERROR(Parse(**file, &message));
  return Convert(message);
}

}  // namespace apollo::cyber::perf
