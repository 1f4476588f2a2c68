// Tests PerfEventCache through its public interface, in whole programs.

#include "cyber/event/perf_event_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/perf_span.h"
#include "cyber/event/testing/allocation_count.h"
#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/program_fixture.h"
#include "cyber/state.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using test_support::Eventually;
using test_support::ReadFile;
using test_support::WriteFile;

using common::GlobalData;

void RecordOneOfEachType() {
  Cache()->AddSchedEvent(SchedPerf::SWAP_IN, 1, 0);
  Send(1);
}

size_t CountEntries(const std::string& directory) {
  return FilesIn(directory, "").size() - 2;  // Leave out "." and "..".
}

bool HasIoThread() {
  for (const std::string& task : FilesIn("/proc/self/task", "")) {
    if (ReadFile(task + "/comm") == "perf_io\n") {
      return true;
    }
  }
  return false;
}

using PerfEventCacheTest = ProgramTest;

TEST(PerfEventCacheLayoutTest, NeedsNoSpecialAlignment) {
  EXPECT_LE(alignof(PerfEventCache), alignof(std::max_align_t));
}

TEST_F(PerfEventCacheTest, WritesCyberRtsFormatAndAMetaFileBesideIt) {
  const uint64_t before = WallNs();
  const Trace trace = Record([] {
    setenv("TZ", "CST-8", 1);
    tzset();
    const uint64_t task = GlobalData::RegisterTaskName("node_/a");
    const uint64_t channel = GlobalData::RegisterChannel("/a");
    Cache()->AddSchedEventAt(SchedPerf::SWAP_OUT, task, -1, 4, 11);
    Cache()->AddTransportEvent(TransPerf::DISPATCH, channel, 3, 12);
    Cache()->AddTransportEvent(TransPerf::TRANS_END, channel, 4, 13, "note");
    EXPECT_EQ(Cache()->PerfFile(), FilesIn(ResolvePath("."), ".data").at(0));
  });
  ASSERT_TRUE(trace.IsComplete());
  const TracePart& part = trace.parts[0];
  EXPECT_EQ(ReadFile(part.path), std::to_string(part.opening) +
                                     "\n0\t2\tnode_/a\t-1\t4\t11\n"
                                     "1\t6\t/a\t3\t12\t-\n"
                                     "1\t10\t/a\t4\t13\tnote\n" +
                                     std::to_string(part.closing) + '\n');
  EXPECT_LT(before, part.opening);
  EXPECT_LT(part.opening, part.closing);
  EXPECT_LT(part.closing, WallNs());

  const time_t local = part.opening / 1000000000 + 8 * 3600;
  char name[64];
  std::strftime(name, sizeof(name), "/cyber_perf_%F_%H-%M-%S.", gmtime(&local));
  EXPECT_EQ(part.path,
            dir() + name + std::to_string(part.opening).substr(10) + ".data");
  EXPECT_EQ(CountEntries(dir()), 2u);
  EXPECT_EQ(part.meta.format_version(), 1u);
  EXPECT_EQ(part.meta.process_name(), "perf_event_cache_test");
  EXPECT_EQ(part.meta.machine_id(),
            Split(ReadFile("/proc/sys/kernel/random/boot_id"), '\n')[0]);
  EXPECT_EQ(part.meta.pauses_size(), 0);
  EXPECT_FALSE(part.meta.has_continued());
}

TEST_F(PerfEventCacheTest, EachLineIsWhatItsEventSerialisesTo) {
  const std::string texts[] = {"plain",    "",     "-",
                               "a\nb\t\r", "路径", std::string(3000, '\n')};
  const Trace trace = Record([&] {
    for (const std::string& text : texts) {
      Cache()->AddSchedEvent(SchedPerf::NEXT_RT,
                             GlobalData::RegisterTaskName(text), INT32_MIN);
      Cache()->AddTransportEvent(TransPerf::SEND,
                                 GlobalData::RegisterChannel(text), UINT64_MAX,
                                 0, text);
    }
  });
  ASSERT_EQ(trace.lines.size(), 12u);
  auto line = trace.lines.begin();
  for (const std::string& text : texts) {
    SchedEvent sched;
    TransportEvent transport;
    sched.set_eid(static_cast<int>(SchedPerf::NEXT_RT));
    transport.set_eid(static_cast<int>(TransPerf::SEND));
    for (EventBase* event : std::vector<EventBase*>{&sched, &transport}) {
      event->set_cr_id(GlobalData::RegisterTaskName(text));
      event->set_proc_id(INT32_MIN);
      event->set_cr_state(-1);
      event->set_channel_id(GlobalData::RegisterChannel(text));
      event->set_msg_seq(UINT64_MAX);
      event->set_adder(text);
      event->set_stamp(line->stamp);
      EXPECT_EQ(line++->text, event->SerializeToString());
    }
  }
}

TEST_F(PerfEventCacheTest, SwitchedOffThereIsNoFileAndNoThread) {
  Configure("");
  Record([] {
    const size_t threads = CountEntries("/proc/self/task");
    RecordOneOfEachType();
    CYBER_PERF_SPAN("span");
    EXPECT_FALSE(Cache()->Mark("nothing"));
    EXPECT_TRUE(Cache()->Flush());
    EXPECT_EQ(Cache()->PerfFile(), "");
    EXPECT_EQ(CountEntries("/proc/self/task"), threads);
  });
  EXPECT_EQ(CountEntries(dir()), 0u);
}

TEST_F(PerfEventCacheTest, TheConfigAndTheEnvironmentChooseTheTypes) {
  const struct {
    const char* conf;
    const char* variable;
    const char* types;
  } cases[] = {
      {"enable: true", "", "01"},
      {"enable: true type: SCHED", "", "0"},
      {"enable: true type: TRANSPORT", "", "1"},
      {"enable: true type: DATA_CACHE", "", ""},
      {"enable: true", "off", nullptr},
      {"enable: true type: TRANSPORT", "sched", "0"},
      {"enable: false", "transport", "1"},
      {"type: SCHED", "ALL", "01"},
  };
  for (const auto& test : cases) {
    SCOPED_TRACE(std::string(test.conf) + ", " + test.variable);
    Configure(test.conf);
    const Trace trace = Record([&] {
      setenv("CYBER_PERF", test.variable, 1);
      RecordOneOfEachType();
    });
    ASSERT_EQ(trace.parts.size(), test.types == nullptr ? 0u : 1u);
    if (test.types != nullptr) {
      std::string types;
      for (const TraceLine& line : trace.lines) {
        types += line.text[0];
      }
      EXPECT_EQ(types, test.types);
      std::remove(trace.parts[0].path.c_str());
    }
  }
}

TEST_F(PerfEventCacheTest, TheConfigOrFullChoosesTheCompactFormat) {
  const struct {
    const char* conf;
    const char* variable;
    const char* extension;
  } cases[] = {
      {"enable: true", "", ".data"},
      {"enable: true format: COMPACT", "", ".trace"},
      {"format: COMPACT", "all", ".trace"},
      {"type: SCHED format: TEXT", "Full", ".trace"},
  };
  for (const auto& test : cases) {
    SCOPED_TRACE(std::string(test.conf) + ", " + test.variable);
    Configure(test.conf);
    const Trace trace = Record([&] {
      setenv("CYBER_PERF", test.variable, 1);
      RecordOneOfEachType();
      EXPECT_EQ(Cache()->PerfFile(), FilesIn(dir(), test.extension).at(0));
    });
    EXPECT_TRUE(trace.IsComplete());
    ASSERT_EQ(trace.lines.size(), 2u);
    std::remove(trace.parts[0].path.c_str());
  }
}

TEST_F(PerfEventCacheTest, NamesASettingThatMakesNoSenseAndGoesOn) {
  Configure("enable: true buffer_mb: 0");
  ASSERT_EQ(Run([] {
              setenv("CYBER_PERF", "yes", 1);
              Send(0);
            }),
            0);
  EXPECT_EQ(Stderr(),
            "cyber_perf: CYBER_PERF=yes is not off, sched, transport, all or "
            "full; it is ignored\n"
            "cyber_perf: buffer_mb: 0 is not from 1 to 4096; using 16\n");
  EXPECT_EQ(Trace(dir()).seqs, CountTo(1));
}

TEST_F(PerfEventCacheTest, MakesTheDirectoryThatItIsGivenAndStaysInIt) {
  Configure("enable: true output_dir: 'from/conf'");
  Record([] {
    Send(0);
    ASSERT_EQ(chdir("/"), 0);
    Send(1);
  });
  Record([] {
    setenv("CYBER_PERF_DIR", "from the environment/", 1);
    Send(0);
  });
  EXPECT_EQ(Trace(dir() + "/from/conf").seqs, CountTo(2));
  EXPECT_EQ(Trace(dir() + "/from the environment").seqs, CountTo(1));
}

TEST_F(PerfEventCacheTest, TheBufferIsAPrivateFileOfTheConfiguredSize) {
  Configure("enable: true buffer_mb: 3");
  Record([this] {
    EXPECT_TRUE(Cache()->Counters().crash_safe);
    ASSERT_EQ(Pools(), 1u);
    for (const std::string& path : PoolMemory::List(kSharedMemoryDirectory)) {
      struct stat status;
      if (PoolMemory::IsNamedFor(path, dir())) {
        ASSERT_EQ(stat(path.c_str(), &status), 0);
        EXPECT_EQ(status.st_size, 3 << 20);
        EXPECT_EQ(status.st_mode & 0777, 0600u);
      }
    }
  });
  Configure("enable: true crash_safe: false");
  Record([this] {
    EXPECT_FALSE(Cache()->Counters().crash_safe);
    EXPECT_EQ(Pools(), 0u);
  });
}

TEST_F(PerfEventCacheTest, AFileThatCannotBeOpenedGetsOneError) {
  WriteFile(dir() + "/file", "");
  Configure("enable: true output_dir: 'file/traces'");
  ASSERT_EQ(Run([] {
              for (uint64_t seq = 0; seq < 10; ++seq) {
                Send(seq);
                Cache()->Flush();
              }
              EXPECT_EQ(Cache()->Counters().dropped, 10u);
            }),
            0);
  EXPECT_EQ(Stderr(), "cyber_perf: cannot create " + dir() +
                          "/file/traces: Not a directory; events that cannot "
                          "be written are counted as dropped\n");
}

TEST_F(PerfEventCacheTest, AnImmediateShutdownWritesAllAndIsFinal) {
  const Trace trace = Record([] {
    SendRange(0, 1000);
    PerfEventCache::CleanUp();
    EXPECT_FALSE(HasIoThread());
    EXPECT_TRUE(Trace(".").IsComplete());
    Cache()->SetRecording(true);
    Send(1000);
    EXPECT_FALSE(Cache()->Mark("late"));
    EXPECT_TRUE(Cache()->Flush());
    Cache()->Shutdown();
  });
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(1000));
}

TEST_F(PerfEventCacheTest, AnImmediateExitWritesAll) {
  const Trace trace = Record([] { SendRange(0, 1000); });
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(1000));
}

TEST_F(PerfEventCacheTest, ExitFromAnyThreadWritesAllWhileOthersRecord) {
  const Trace trace = Record([] {
    SendRange(0, 500);
    std::atomic<bool> main_is_recording{false};
    std::thread([&] {
      EXPECT_TRUE(Eventually([&] { return main_is_recording.load(); }));
      SendRange(500, 1000);
      std::exit(0);
    }).detach();
    for (;; std::this_thread::yield()) {
      Cache()->AddSchedEvent(SchedPerf::NEXT_RT, 1, 0);
      main_is_recording = true;
      usleep(10);
    }
  });
  EXPECT_TRUE(trace.IsComplete());
  std::vector<uint64_t> seqs;
  for (const TraceLine& line : trace.lines) {
    if (line.name == "/a") {
      seqs.push_back(line.seq);
    }
  }
  EXPECT_EQ(seqs, CountTo(1000));
}

struct SendsWhenDestroyed {
  ~SendsWhenDestroyed() {
    if (seq != 0) {
      Send(seq);
    }
  }
  uint64_t seq = 0;
};

SendsWhenDestroyed made_before_main;

TEST_F(PerfEventCacheTest, ExitHandlersAndDestructorsAreRecorded) {
  const Trace trace = Record([] {
    // All of these are set up before the cache, so they run after any handler
    // that it could register.
    made_before_main.seq = 5;
    std::atexit([] { Send(4); });
    static const SendsWhenDestroyed local_static{3};
    thread_local const SendsWhenDestroyed of_main_thread{2};
    std::thread([] {
      thread_local const SendsWhenDestroyed of_other_thread{1};
      Send(0);
    }).join();
  });
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(6));
}

TEST_F(PerfEventCacheTest, RecordsOnWhileTheHostShutsDown) {
  const Trace trace = Record([] {
    Send(0);
    SetState(STATE_SHUTTING_DOWN);  // Cyber RT does this on SIGINT.
    Cache()->Flush();
    Send(1);
    SetState(STATE_SHUTDOWN);
    Send(2);
  });
  EXPECT_EQ(trace.seqs, CountTo(3));
}

TEST_F(PerfEventCacheTest, AQuietThreadsEventsArriveWithoutAFlush) {
  Record([] {
    for (size_t events = 1; events <= 3; ++events) {
      Send(events);
      EXPECT_TRUE(Eventually([&] {
        return CountLines(ReadFile(Cache()->PerfFile())) == 1 + events;
      }));
    }
  });
}

TEST_F(PerfEventCacheTest, ThreadsThatEndLoseNothingAndKeepNoChunk) {
  Configure("enable: true buffer_mb: 1");  // This makes 232 chunks.
  const Trace trace = Record([] {
    for (uint64_t seq = 0; seq < 600; ++seq) {
      std::thread([seq] { Send(seq); }).join();
    }
  });
  EXPECT_EQ(trace.seqs, CountTo(600));
}

TEST_F(PerfEventCacheTest, ThreadsKeepTheirOrderAndStampsNeverFall) {
  const Trace trace = Record([] {
    std::vector<std::thread> threads;
    for (const char* channel : {"/a", "/b", "/c", "/d"}) {
      threads.emplace_back([channel] { SendRange(0, 5000, channel); });
    }
    for (std::thread& thread : threads) {
      thread.join();
    }
  });
  std::map<std::string, uint64_t> next_seq;
  uint64_t last_stamp = 0;
  for (const TraceLine& line : trace.lines) {
    ASSERT_EQ(line.seq, next_seq[line.name]++);
    ASSERT_GE(line.stamp, last_stamp);
    last_stamp = line.stamp;
  }
  EXPECT_EQ(trace.lines.size(), 20000u);
}

TEST_F(PerfEventCacheTest, StampsAreWithinTwoMicrosecondsOfTheWallClock) {
  // Each event's seq is a reading of the clock just before the call, so its
  // stamp must lie between its own seq and the next event's.
  const Trace trace = Record([] {
    const uint64_t channel = GlobalData::RegisterChannel("/a");
    for (int i = 0; i < 2000; ++i) {
      Cache()->AddTransportEvent(TransPerf::SEND, channel, WallNs());
      if (i % 10 == 0) {
        usleep(500);
      }
    }
  });
  ASSERT_EQ(trace.lines.size(), 2000u);
  for (size_t i = 0; i + 1 < trace.lines.size(); ++i) {
    ASSERT_GE(trace.lines[i].stamp + 2000, trace.seqs[i]);
    ASSERT_LE(trace.lines[i].stamp, trace.seqs[i + 1] + 2000);
  }
}

TEST_F(PerfEventCacheTest, TheUsualCallAllocatesNothingAndKeepsErrno) {
  const Trace trace = Record([] {
    // The name is too long for a string to hold without allocating.
    const std::string name(100, 'n');
    const uint64_t channel = GlobalData::RegisterChannel(name);
    const uint64_t task = GlobalData::RegisterTaskName(name);
    const auto record = [&] {
      CYBER_PERF_SPAN("a span whose name is rather long");
      Cache()->AddSchedEvent(SchedPerf::NOTIFY_IN, task, 0);
      Cache()->AddTransportEvent(TransPerf::SEND, channel, 1);
      Cache()->AddTransportEvent(TransPerf::SEND, channel, 1, 5, name);
    };
    const size_t at_start = AllocationCount();
    errno = EDOM;
    record();
    const size_t when_warm = AllocationCount();
    EXPECT_GT(when_warm, at_start);
    for (int i = 1; i < 2000; ++i) {
      record();
    }
    EXPECT_EQ(AllocationCount(), when_warm);
    EXPECT_EQ(errno, EDOM);
  });
  EXPECT_EQ(trace.lines.size(), 10000u);
}

TEST_F(PerfEventCacheTest, AThreadWithAChunkAppendsAKnownNameInline) {
  if (!CycleCounterIsTrustworthy()) {
    GTEST_SKIP() << "this kernel does not keep time by the cycle counter";
  }
  const Trace trace = Record([] {
    const auto try_inline = [](const std::string& channel, uint64_t seq) {
      return recorder_internal::TryAppendInline(
          {RecordKind::kTransport, 0, GlobalData::RegisterChannel(channel), seq,
           0});
    };
    Send(0);
    Cache()->Flush();
    EXPECT_TRUE(try_inline("/a", 1));
    EXPECT_FALSE(try_inline("/new", 9));
    std::thread([&] {
      EXPECT_FALSE(try_inline("/a", 9));
      Send(2);
      EXPECT_TRUE(try_inline("/a", 3));
    }).join();
  });
  EXPECT_EQ(trace.seqs, CountTo(4));
}

// Among this many names, some share their first slot.
TEST_F(PerfEventCacheTest, NamesAreRightWhenTheyAreUsedAgain) {
  const Trace trace = Record([] {
    for (int i = 0; i < 2000; ++i) {
      const int number = i % 1000;
      const std::string name = std::to_string(number);
      Send(number, name);
      Cache()->AddSchedEvent(SchedPerf::SWAP_IN, TaskIdOf(name), number);
    }
  });
  ASSERT_EQ(trace.parts.at(0).lines.size(), 4000u);
  for (const TraceLine& line : trace.parts[0].lines) {
    ASSERT_EQ(line.name, std::to_string(line.seq));
  }
}

TEST_F(PerfEventCacheTest, AProgramSwitchesFlushesAndCounts) {
  Configure("type: TRANSPORT");
  const Trace trace = Record([] {
    Send(7);
    Cache()->SetRecording(true);
    EXPECT_TRUE(Cache()->IsRecording(EventType::TRANS_EVENT));
    EXPECT_FALSE(Cache()->IsRecording(EventType::SCHED_EVENT));
    SendRange(0, 2);
    Cache()->SetRecording(false);
    Send(8);
    Cache()->SetRecording(true);
    Send(2);
    ASSERT_TRUE(Cache()->Flush());
    EXPECT_EQ(Cache()->Counters().written, 3u);
    EXPECT_EQ(Cache()->Counters().dropped, 0u);
    const Trace so_far(".");
    EXPECT_EQ(so_far.seqs, CountTo(3));
    EXPECT_EQ(so_far.written, 3u);
    EXPECT_FALSE(so_far.parts.at(0).meta.closed());
  });
  EXPECT_EQ(trace.seqs, CountTo(3));
}

TEST_F(PerfEventCacheTest, APauseReachesTheMetaFileWithoutAFlush) {
  const Trace trace = Record([] {
    const auto meta_has = [](const char* text) {
      return Eventually([&] {
        return Contains(ReadFile(FilesIn(".", ".meta").at(0)), text);
      });
    };
    Send(0);
    Cache()->SetRecording(false);
    Cache()->SetRecording(false);
    EXPECT_TRUE(meta_has("pauses {"));
    Cache()->SetRecording(true);
    EXPECT_TRUE(meta_has("end_ns"));
    Send(1);
    Cache()->SetRecording(false);
  });
  ASSERT_EQ(trace.seqs, CountTo(2));
  const auto& pauses = trace.parts[0].meta.pauses();
  ASSERT_EQ(pauses.size(), 2);
  EXPECT_LE(trace.lines[0].stamp, pauses[0].begin_ns());
  EXPECT_LT(pauses[0].begin_ns(), pauses[0].end_ns());
  EXPECT_LE(pauses[0].end_ns(), trace.lines[1].stamp);
  EXPECT_LE(trace.lines[1].stamp, pauses[1].begin_ns());
  EXPECT_FALSE(pauses[1].has_end_ns());
}

TEST_F(PerfEventCacheTest, SpansNestAndNameTheirThread) {
  const Trace trace = Record([] {
    CYBER_PERF_SPAN("outer");
    { CYBER_PERF_SPAN("inner"); }
    std::thread([] { CYBER_PERF_SPAN("other"); }).join();
  });
  std::string sequence;
  for (const TraceLine& line : trace.lines) {
    sequence += (line.event == 1 ? "<" : ">") + line.name;
    const uint64_t main = kFirstThreadProcessor + trace.parts[0].meta.pid();
    EXPECT_EQ(line.seq == main, line.name != "other");
    EXPECT_GT(line.seq, uint64_t{kFirstThreadProcessor});
  }
  EXPECT_EQ(sequence, "<outer<inner>inner<other>other>outer");
}

TEST_F(PerfEventCacheTest, AMarkKeepsItsReasonAndItsPlaceInTime) {
  const std::string reason = "brake \"late\"\n}\xff";
  const Trace trace = Record([&] {
    Send(0);
    EXPECT_TRUE(Cache()->Mark(reason));
    Send(1);
  });
  ASSERT_EQ(trace.seqs, CountTo(2));
  ASSERT_EQ(trace.parts[0].meta.marks_size(), 1);
  const proto::PerfMeta::Mark& mark = trace.parts[0].meta.marks(0);
  EXPECT_EQ(mark.reason(), reason);
  EXPECT_LE(trace.lines[0].stamp, mark.stamp_ns());
  EXPECT_LE(mark.stamp_ns(), trace.lines[1].stamp);
}

TEST_F(PerfEventCacheTest, BlocksAndRotatesAsConfigured) {
  Configure(
      "enable: true buffer_mb: 1 on_full: BLOCK max_file_mb: 1 max_files: 2");
  const Trace trace = Record([] {
    SendRange(0, 40000, std::string(100, 'n'));
    Cache()->Flush();
    EXPECT_EQ(Cache()->Counters().written, 40000u);
  });
  ASSERT_EQ(trace.parts.size(), 2u);
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_LE(ReadFile(trace.parts[0].path).size(), 1u << 20);
  EXPECT_EQ(trace.seqs.front() + trace.seqs.size(), 40000u);
}

TEST_F(PerfEventCacheTest, TakesNoSignalAndInstallsNoHandler) {
  Record([] {
    const auto caught = [] {
      const std::string status = ReadFile("/proc/self/status");
      return status.substr(status.find("SigCgt:"), 24);
    };
    // The C library installs a handler of its own with the first thread.
    std::thread([] {}).join();
    const std::string before = caught();
    Send(0);
    EXPECT_EQ(caught(), before);

    // If a recorder thread did not block this signal, it would end the process.
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
    kill(getpid(), SIGTERM);
    Cache()->Flush();
    EXPECT_EQ(sigwaitinfo(&set, nullptr), SIGTERM);
  });
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
