#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <string>

#include "cyber/benchmarks/harness.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/faults/event_stream.h"
#include "cyber/faults/trial_process.h"
#include "cyber/faults/trials.h"
#include "cyber/testing/subprocess.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

namespace fs = std::filesystem;
using benchmarks::Require;
using event::PerfEventCache;
using test_support::Spawn;

struct Disk {
  std::function<void()> fill;
  std::function<void()> free;
};

void LimitFileSize(rlim_t bytes) {
  rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_FSIZE, &limit);
}

// Returns what the process wrote on stderr while `program` ran.
std::string StderrOf(const std::function<void()>& program) {
  int ends[2];
  Require(pipe(ends) == 0, "a pipe can be made");
  const int usual = dup(STDERR_FILENO);
  dup2(ends[1], STDERR_FILENO);
  close(ends[1]);
  program();
  dup2(usual, STDERR_FILENO);
  std::string text(1 << 16, '\0');
  text.resize(read(ends[0], text.data(), text.size()));
  return text;
}

void FillAndFree(const std::string& name, const TrialDirectory& trial_directory,
                 const Disk& disk, int fills, unsigned seed) {
  trial_directory.UseInThisProcess();
  PerfEventCache* const cache = PerfEventCache::Instance();
  std::mt19937 random(seed);
  EventStream stream(0);
  uint64_t offered = 0;
  // Records a batch of events, and returns whether any were dropped. In either
  // format it is larger than the room that a full disk may have left.
  const auto record = [&] {
    const uint64_t dropped = cache->Counters().dropped;
    for (int left = 2500 + random() % 1000; left > 0; --left) {
      offered = stream.RecordNext();
    }
    cache->Flush();
    return cache->Counters().dropped > dropped;
  };

  int correct_rounds = 0;
  const std::string log = StderrOf([&] {
    record();
    for (int round = 0; round < fills; ++round) {
      disk.fill();
      const bool dropped_while_full = record();
      disk.free();
      correct_rounds += dropped_while_full && !record();
    }
    cache->Shutdown();
  });
  Require(correct_rounds == fills,
          "events drop when it is full, and only then");
  Require(log.find('\n') + 1 == log.size(), "one error is logged:\n" + log);
  const TraceContents contents =
      CheckTraces(trial_directory.traces())[getpid()];
  Require(contents.lines + contents.dropped == offered &&
              contents.dropped == cache->Counters().dropped,
          "written + dropped = offered");

  benchmarks::Table table({"disk", "fills", "offered", "written", "dropped"});
  table.AddRow({name, std::to_string(fills), std::to_string(offered),
                std::to_string(contents.lines),
                std::to_string(contents.dropped)});
  benchmarks::PrintMarkdown(table);
}

void OnAFullFilesystem(const TrialDirectory& trial_directory, int fills,
                       unsigned seed) {
  if (!MountTmpfs(trial_directory.traces(), 32)) {
    std::printf("SKIPPED: a full filesystem, since none can be mounted: %s\n\n",
                std::strerror(errno));
    return;
  }
  const fs::path filler_path = trial_directory.traces() / "filler";
  const auto fill = [&] {
    std::ofstream file(filler_path);
    for (const std::string block(1 << 16, 'x'); file << block;) {
    }
  };
  FillAndFree("a 32 MiB tmpfs, with rotation", trial_directory,
              {fill, [&] { fs::remove(filler_path); }}, fills, seed);
}

void UnderAFileSizeLimit(const TrialDirectory& trial_directory, int fills,
                         unsigned seed) {
  std::mt19937 random(seed);
  const auto fill = [&] {
    LimitFileSize(fs::file_size(PerfEventCache::Instance()->PerfFile()) +
                  random() % 10000);
  };
  FillAndFree("a file-size limit", trial_directory,
              {fill, [] { LimitFileSize(RLIM_INFINITY); }}, fills, seed);
}

}  // namespace

void DiskTrial(Encoding format, int fills, unsigned seed) {
  const TrialDirectory rotating(format, "max_file_mb: 1");
  const TrialDirectory plain(format, "");
  Require(RequireExit(
              Spawn([&] { OnAFullFilesystem(rotating, fills, seed); })) == 0,
          "the program survives a full filesystem");
  Require(
      RequireExit(Spawn([&] { UnderAFileSizeLimit(plain, fills, seed); })) == 0,
      "the program survives a file-size limit");
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
