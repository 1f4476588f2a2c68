#include "cyber/tools/cyber_perf/testing/test_trace.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

std::string SchedulerLine(int step, absl::string_view task, int64_t at_ns,
                          int processor, int state) {
  return absl::StrCat("0\t", std::to_string(step), "\t", task, "\t",
                      std::to_string(processor), "\t", std::to_string(state),
                      "\t", TestStamp(at_ns), "\n");
}

}  // namespace

std::string TestStamp(int64_t at_ns) {
  return std::to_string(kTestEpochNs + at_ns);
}

TestTrace& TestTrace::Stage(int stage, absl::string_view channel, uint64_t seq,
                            int64_t at_ns) {
  lines_.emplace(at_ns, absl::StrCat("1\t", std::to_string(stage), "\t",
                                     channel, "\t", std::to_string(seq), "\t",
                                     TestStamp(at_ns), "\t-\n"));
  return *this;
}

TestTrace& TestTrace::Step(int step, absl::string_view task, int64_t at_ns,
                           int processor, int state) {
  lines_.emplace(at_ns, SchedulerLine(step, task, at_ns, processor, state));
  return *this;
}

TestTrace& TestTrace::Run(absl::string_view task, int64_t begin_ns,
                          int64_t end_ns, int state, int processor) {
  return Step(kSwapIn, task, begin_ns, processor, kStateReady)
      .Step(kSwapOut, task, end_ns, processor, state);
}

TestTrace& TestTrace::TimerRun(absl::string_view task, int64_t due_ns,
                               int64_t begin_ns, int64_t end_ns, int thread) {
  lines_.emplace(begin_ns, SchedulerLine(kNotifyIn, task, due_ns, thread, -1));
  return Run(task, begin_ns, end_ns, kStateFinished, thread);
}

std::string TestTrace::Text() const {
  std::string text = TestStamp(opening_ns_) + "\n";
  for (const auto& [at_ns, line] : lines_) {
    text += line;
  }
  return text;
}

TestDirectory::TestDirectory() {
  const char* parent = std::getenv("TEST_TMPDIR");
  path_ = absl::StrCat(parent != nullptr ? parent : "/tmp", "/traces.XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) {
    std::perror(path_.c_str());
    std::abort();
  }
}

TestDirectory::~TestDirectory() { std::filesystem::remove_all(path_); }

std::string TestDirectory::Write(absl::string_view name,
                                 absl::string_view bytes) const {
  std::filesystem::remove(absl::StrCat(path_, "/", name));
  return Append(name, bytes);
}

std::string TestDirectory::Append(absl::string_view name,
                                  absl::string_view bytes) const {
  std::string path = absl::StrCat(path_, "/", name);
  std::ofstream(path, std::ios::app) << bytes;
  return path;
}

std::string TestDirectory::Add(absl::string_view stem, absl::string_view text,
                               absl::string_view meta) const {
  if (!meta.empty()) {
    Write(absl::StrCat("cyber_perf_", stem, ".meta"), meta);
  }
  return Write(absl::StrCat("cyber_perf_", stem, ".data"), text);
}

}  // namespace apollo::cyber::perf
