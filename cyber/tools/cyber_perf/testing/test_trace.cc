#include "cyber/tools/cyber_perf/testing/test_trace.h"

#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"

namespace apollo::cyber::perf {

namespace {

std::string SchedulerLine(SchedPerf step, absl::string_view task, int64_t at_ns,
                          int processor, TaskState state) {
  return absl::StrCat("0\t", static_cast<int>(step), "\t", task, "\t",
                      processor, "\t", static_cast<int>(state), "\t",
                      TestStamp(at_ns), "\n");
}

}  // namespace

std::string TestStamp(int64_t at_ns) {
  return std::to_string(kTestEpochNs + at_ns);
}

TestTrace& TestTrace::Stage(TransPerf stage, absl::string_view channel,
                            uint64_t seq, int64_t at_ns) {
  lines_.emplace(
      at_ns, absl::StrCat("1\t", static_cast<int>(stage), "\t", channel, "\t",
                          seq, "\t", TestStamp(at_ns), "\t-\n"));
  return *this;
}

TestTrace& TestTrace::Step(SchedPerf step, absl::string_view task,
                           int64_t at_ns, int processor, TaskState state) {
  lines_.emplace(at_ns, SchedulerLine(step, task, at_ns, processor, state));
  return *this;
}

TestTrace& TestTrace::Run(absl::string_view task, int64_t begin_ns,
                          int64_t end_ns, TaskState state, int processor) {
  return Step(SchedPerf::SWAP_IN, task, begin_ns, processor, TaskState::READY)
      .Step(SchedPerf::SWAP_OUT, task, end_ns, processor, state);
}

TestTrace& TestTrace::TimerRun(absl::string_view task, int64_t due_ns,
                               int64_t begin_ns, int64_t end_ns, int thread) {
  lines_.emplace(begin_ns, SchedulerLine(SchedPerf::NOTIFY_IN, task, due_ns,
                                         thread, TaskState::NOT_GIVEN));
  return Run(task, begin_ns, end_ns, TaskState::FINISHED, thread);
}

TestTrace& TestTrace::Close(int64_t at_ns) {
  lines_.emplace(at_ns, TestStamp(at_ns) + "\n");
  return *this;
}

std::string TestTrace::Text() const {
  std::string text = TestStamp(opening_ns_) + "\n";
  for (const auto& [at_ns, line] : lines_) {
    text += line;
  }
  return text;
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

std::string TestDirectory::Add(absl::string_view stem, absl::string_view text,
                               absl::string_view meta) const {
  if (!meta.empty()) {
    Write(absl::StrCat("cyber_perf_", stem, ".meta"), meta);
  }
  return Write(absl::StrCat("cyber_perf_", stem, ".data"), text);
}

}  // namespace apollo::cyber::perf
