#include "cyber/tools/cyber_perf/trace/test_trace.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "cyber/tools/cyber_perf/trace/text.h"

namespace apollo {
namespace cyber {
namespace perf {

namespace {

std::string SchedulerLine(int step, std::string_view task, int64_t at_ns,
                          int processor, int state) {
  return Concat("0\t", std::to_string(step), "\t", task, "\t",
                std::to_string(processor), "\t", std::to_string(state), "\t",
                TestStamp(at_ns), "\n");
}

}  // namespace

std::string TestStamp(int64_t at_ns) {
  return std::to_string(kTestEpochNs + at_ns);
}

TestTrace& TestTrace::Stage(int stage, std::string_view channel, uint64_t seq,
                            int64_t at_ns) {
  lines_.emplace(at_ns,
                 Concat("1\t", std::to_string(stage), "\t", channel, "\t",
                        std::to_string(seq), "\t", TestStamp(at_ns), "\t-\n"));
  return *this;
}

TestTrace& TestTrace::Step(int step, std::string_view task, int64_t at_ns,
                           int processor, int state) {
  lines_.emplace(at_ns, SchedulerLine(step, task, at_ns, processor, state));
  return *this;
}

TestTrace& TestTrace::Run(std::string_view task, int64_t begin_ns,
                          int64_t end_ns, int state, int processor) {
  return Step(kSwapIn, task, begin_ns, processor, kStateReady)
      .Step(kSwapOut, task, end_ns, processor, state);
}

TestTrace& TestTrace::TimerRun(std::string_view task, int64_t due_ns,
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
  path_ = Concat(parent != nullptr ? parent : "/tmp", "/traces.XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) {
    std::perror(path_.c_str());
    std::abort();
  }
}

TestDirectory::~TestDirectory() { std::filesystem::remove_all(path_); }

std::string TestDirectory::Write(std::string_view name,
                                 std::string_view bytes) const {
  std::filesystem::remove(Concat(path_, "/", name));
  return Append(name, bytes);
}

std::string TestDirectory::Append(std::string_view name,
                                  std::string_view bytes) const {
  std::string path = Concat(path_, "/", name);
  std::ofstream(path, std::ios::app) << bytes;
  return path;
}

std::string TestDirectory::Add(std::string_view stem, std::string_view text,
                               std::string_view meta) const {
  if (!meta.empty()) {
    Write(Concat("cyber_perf_", stem, ".meta"), meta);
  }
  return Write(Concat("cyber_perf_", stem, ".data"), text);
}

}  // namespace perf
}  // namespace cyber
}  // namespace apollo
