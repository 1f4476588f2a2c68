#include "cyber/tools/cyber_perf/testing/test_trace.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "cyber/event/format/compact_encoder.h"
#include "cyber/event/format/compact_frame.h"
#include "cyber/event/format/text_encoder.h"

namespace apollo::cyber::perf {

namespace {

constexpr int64_t kFlushNs = 40 * kMs;

event::EventName NameOf(const std::string& name) {
  return {{name.data(), name.size()}, /*is_interned=*/false};
}

event::MessageFields FieldsOf(const TestMessage& message) {
  return {NameOf(message.channel), message.writer_id, message.seq};
}

template <typename T>
const T* OrNull(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

}  // namespace

std::string TestStamp(int64_t at_ns) {
  return std::to_string(kTestEpochNs + at_ns);
}

TestTrace& TestTrace::Stage(TransPerf stage, absl::string_view channel,
                            uint64_t seq, int64_t at_ns) {
  return Stage(stage, {std::string{channel}, /*writer_id=*/0, seq}, at_ns);
}

TestTrace& TestTrace::Stage(TransPerf stage, const TestMessage& message,
                            int64_t at_ns) {
  entries_.emplace(at_ns, Entry{at_ns, Staged{stage, message, {}, {}}});
  return *this;
}

TestTrace& TestTrace::Send(const TestMessage& message, int64_t at_ns,
                           const TestWork& work) {
  entries_.emplace(
      at_ns,
      Entry{at_ns, Staged{TransPerf::TRANSMIT_BEGIN, message, {}, work}});
  return *this;
}

TestTrace& TestTrace::ReaderStage(TransPerf stage, absl::string_view reader,
                                  const TestMessage& message, int64_t at_ns,
                                  const OptionalUsage& usage) {
  entries_.emplace(
      at_ns,
      Entry{at_ns, Staged{stage, message, std::string{reader}, {}, usage}});
  return *this;
}

TestTrace& TestTrace::Callback(absl::string_view reader,
                               const TestMessage& message, int64_t begin_ns,
                               int64_t end_ns, const OptionalUsage& usage) {
  ReaderStage(TransPerf::FETCH, reader, message, begin_ns);
  ReaderStage(TransPerf::CALLBACK, reader, message, begin_ns);
  return end_ns == kNoStamp ? *this
                            : ReaderStage(TransPerf::TRANS_END, reader, message,
                                          end_ns, usage);
}

TestTrace& TestTrace::Step(SchedPerf step, absl::string_view task,
                           int64_t at_ns, int processor, TaskState state) {
  entries_.emplace(at_ns, Entry{at_ns, Scheduled{step, std::string{task},
                                                 processor, state}});
  return *this;
}

TestTrace& TestTrace::Run(absl::string_view task, int64_t begin_ns,
                          int64_t end_ns, TaskState state, int processor,
                          const OptionalUsage& usage) {
  Step(SchedPerf::SWAP_IN, task, begin_ns, processor, TaskState::READY);
  entries_.emplace(
      end_ns, Entry{end_ns, Scheduled{SchedPerf::SWAP_OUT, std::string{task},
                                      processor, state, usage}});
  return *this;
}

TestTrace& TestTrace::TimerRun(absl::string_view task, int64_t due_ns,
                               int64_t begin_ns, int64_t end_ns, int thread,
                               const OptionalUsage& usage, int64_t period_ns) {
  entries_.emplace(
      begin_ns, Entry{due_ns, Scheduled{SchedPerf::NOTIFY_IN, std::string{task},
                                        thread, TaskState::NOT_GIVEN}});
  Step(SchedPerf::SWAP_IN, task, begin_ns, thread, TaskState::READY);
  entries_.emplace(
      end_ns,
      Entry{end_ns, Scheduled{SchedPerf::SWAP_OUT, std::string{task}, thread,
                              TaskState::FINISHED, usage, period_ns}});
  return *this;
}

TestTrace& TestTrace::Stop(int64_t end_ns, int64_t min_ns, int64_t max_ns) {
  entries_.emplace(end_ns,
                   Entry{end_ns, Stopped{static_cast<uint64_t>(min_ns),
                                         static_cast<uint64_t>(max_ns)}});
  return *this;
}

TestTrace& TestTrace::Close(int64_t at_ns) {
  entries_.emplace(at_ns, Entry{at_ns, Closed{}});
  return *this;
}

template <typename Builder>
void TestTrace::AddTo(const Entry& entry, Builder* builder) {
  const uint64_t stamp_ns = kTestEpochNs + entry.stamp_ns;
  if (const auto* step = std::get_if<Scheduled>(&entry.what)) {
    const event::SchedFields fields = {static_cast<int>(EventType::SCHED_EVENT),
                                       static_cast<int>(step->step),
                                       NameOf(step->task),
                                       step->processor,
                                       static_cast<int>(step->state),
                                       stamp_ns};
    if (step->usage) {
      return builder->Add(event::RunEndFields{
          fields, *step->usage, static_cast<uint64_t>(step->period_ns)});
    }
    return builder->Add(fields);
  }
  if (const auto* stop = std::get_if<Stopped>(&entry.what)) {
    return builder->Add(
        event::StopFields{stamp_ns, stop->min_ns, stop->max_ns});
  }
  const Staged& staged = std::get<Staged>(entry.what);
  const auto stage = static_cast<int>(staged.stage);
  const event::MessageFields message = FieldsOf(staged.message);
  if (staged.reader) {
    builder->Add(event::CallbackFields{stage, message, stamp_ns,
                                       NameOf(*staged.reader),
                                       OrNull(staged.usage)});
  } else if (const std::optional<TestWork>& work = staged.work) {
    std::vector<event::MessageFields> causes;
    for (const TestMessage& cause : work->causes) {
      causes.push_back(FieldsOf(cause));
    }
    builder->Add(event::SendFields{
        message, stamp_ns, causes.data(), causes.size(), work->omits_causes,
        NameOf(work->task), static_cast<uint64_t>(work->work_ns),
        OrNull(work->usage), OrNull(work->handover)});
  } else {
    builder->Add(event::StageFields{stage, message, stamp_ns});
  }
}

template <typename Encoder>
std::vector<std::string> TestTrace::Encode() const {
  Encoder encoder;
  std::vector<std::string> pieces = {
      Encoder::Opening(kTestEpochNs + opening_ns_)};
  auto next = entries_.begin();
  const auto is_closing = [&] {
    return std::holds_alternative<Closed>(next->second.what);
  };
  while (next != entries_.end()) {
    if (is_closing()) {
      pieces.push_back(Encoder::Closing(kTestEpochNs + next++->first));
      continue;
    }
    auto builder = encoder.BeginBatch();
    for (const int64_t flush = next->first / kFlushNs;
         next != entries_.end() && next->first / kFlushNs == flush &&
         !is_closing() && !builder.is_full();
         ++next) {
      AddTo(next->second, &builder);
    }
    const event::Text bytes = builder.Finish().bytes;
    pieces.emplace_back(bytes.data, bytes.size);
  }
  return pieces;
}

std::string TestTrace::Text() const {
  return absl::StrJoin(Encode<event::TextEncoder>(), "");
}

std::string TestTrace::Compact() const { return absl::StrJoin(Frames(), ""); }

std::vector<std::string> TestTrace::Frames() const {
  return Encode<event::CompactEncoder>();
}

std::string WithRightChecksums(std::string bytes) {
  for (size_t at = 0; at < bytes.size();) {
    const auto frame = event::Frame::At({&bytes[at], bytes.size() - at});
    std::string mended;
    if (frame.shape == event::Frame::Shape::kWhole) {
      event::AppendFrame({frame.block.data, frame.block.size}, &mended);
      bytes.replace(at, frame.bytes.size, mended);
    }
    at += std::max<size_t>(mended.size(), 1);
  }
  return bytes;
}

std::string TestDirectory::Write(absl::string_view name,
                                 absl::string_view bytes) const {
  std::filesystem::remove(absl::StrCat(path(), "/", name));
  return Append(name, bytes);
}

std::string TestDirectory::Append(absl::string_view name,
                                  absl::string_view bytes) const {
  std::string file = absl::StrCat(path(), "/", name);
  std::ofstream(file, std::ios::app) << bytes;
  return file;
}

std::string TestDirectory::Add(absl::string_view stem, const TestTrace& trace,
                               absl::string_view meta) const {
  return Add(
      stem, trace.format(),
      trace.format() == TraceFormat::kText ? trace.Text() : trace.Compact(),
      meta);
}

std::string TestDirectory::Add(absl::string_view stem, TraceFormat format,
                               absl::string_view bytes,
                               absl::string_view meta) const {
  if (!meta.empty()) {
    Write(absl::StrCat("cyber_perf_", stem, ".meta"), meta);
  }
  return Write(absl::StrCat("cyber_perf_", stem, ExtensionOf(format)), bytes);
}

}  // namespace apollo::cyber::perf
