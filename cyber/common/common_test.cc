#include <cstdlib>
#include <fstream>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/common/config_file.h"
#include "cyber/common/global_data.h"
#include "cyber/common/macros.h"
#include "cyber/common/name_registry.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace common {

namespace {

class ConfigFileTest : public testing::Test {
 protected:
  bool Read(const std::string& text) {
    std::ofstream(path_) << text;
    return ReadConfigFile(path_, &config_, &problem_);
  }

  bool ProblemHas(const std::string& part) const {
    return problem_.find(part) != std::string::npos;
  }

  const test_support::TemporaryDirectory directory_;
  const std::string path_ = directory_.path() + "/cyber.pb.conf";
  proto::CyberConfig config_;
  std::string problem_;
};

TEST_F(ConfigFileTest, LoadsApollosSections) {
  ASSERT_TRUE(Read(R"(
    transport_conf {
      shm_conf {
        notifier_type: "condition"
        arena_shm_conf { arena_channel_conf { channel_name: "/a" max_pool_size: 4 } }
      }
      participant_attr { lease_duration: 5 port_base: 7000 }
      communication_mode { same_proc: INTRA diff_proc: SHM diff_host: RTPS }
      resource_limit { max_history_depth: 10 }
    }
    scheduler_conf {
      routine_num: 20
      default_proc_num: 3
      threads: [{ name: "timer" cpuset: "0" policy: "SCHED_FIFO" prio: 9 }]
      classic_conf { groups { name: "g" tasks { name: "t" prio: 2 } } }
    }
    perf_conf { enable: true type: SCHED })"))
      << problem_;
  EXPECT_EQ(problem_, "");
  EXPECT_EQ(config_.scheduler_conf().default_proc_num(), 3U);
  EXPECT_EQ(config_.perf_conf().type(), proto::SCHED);
}

TEST_F(ConfigFileTest, PassesOverAForksOwnTransportInSilence) {
  ASSERT_TRUE(Read(R"(
    transport_conf {
      communication_mode { same_proc: INTRA diff_proc: ICEORYX diff_host: RTPS }
      slow_consumer_policy: DROP
    }
    perf_conf { enable: true })"))
      << problem_;
  EXPECT_EQ(problem_, "");
  EXPECT_TRUE(config_.perf_conf().enable());
  const auto& modes = config_.transport_conf().communication_mode();
  EXPECT_FALSE(modes.has_diff_proc());
  EXPECT_EQ(modes.diff_host(), proto::TransportConf::RTPS);
}

TEST_F(ConfigFileTest, PassesOverTransportSettingsOfAnotherType) {
  for (const std::string setting : {
           "communication_mode { diff_proc: 4 }",
           "communication_mode { diff_proc: [SHM, RTPS] }",
           "communication_mode { diff_proc: SHM diff_proc: RTPS }",
           "communication_mode: HYBRID",
           "shm_conf { notifier_type: CONDITION }",
           "shm_conf { shm_locator { port: -1 } }",
           "shm_conf { } shm_conf { }",
           "shm_conf: [{}, {}]",
           "participant_attr { lease_duration: 1.5 }",
           "participant_attr { lease_duration { seconds: 1 } }",
       }) {
    ASSERT_TRUE(Read("transport_conf { " + setting +
                     " resource_limit { max_history_depth: 7 } }"
                     " perf_conf { enable: true }"))
        << setting << ": " << problem_;
    EXPECT_EQ(problem_, "");
    EXPECT_TRUE(config_.perf_conf().enable()) << setting;
    EXPECT_EQ(config_.transport_conf().resource_limit().max_history_depth(), 7U)
        << setting;
  }
}

TEST_F(ConfigFileTest, PassesOverUnknownSettingsOfEveryShape) {
  for (const std::string setting :
       {"x: 1", "x: -1.5f,", "x: -inf;", "x: 'a' \"}\"", "x: []", "x: [1, 2]",
        "x {}", "x: < y: A >", "x [{ y { z: '{' } }, {}]", "x { # }\n}"}) {
    ASSERT_TRUE(Read(setting + " scheduler_conf { threads: [{ " + setting +
                     " prio: 9 }, { prio: 8 }] } perf_conf { enable: true }"))
        << problem_;
    EXPECT_TRUE(config_.perf_conf().enable()) << setting;
    ASSERT_EQ(config_.scheduler_conf().threads_size(), 2) << setting;
    EXPECT_EQ(config_.scheduler_conf().threads(0).prio(), 9U) << setting;
  }
}

TEST_F(ConfigFileTest, NamesWhatMayBeATypoAndAppliesTheRest) {
  ASSERT_TRUE(
      Read("pref_conf { enable: true }\n"
           "run_mode_conf { clock_mode: MODE_MOCK\n"
           "                run_mod: MODE_SIMULATION }\n"));
  EXPECT_EQ(problem_, path_ +
                          ": unknown settings have no effect: \"pref_conf\" "
                          "(line 1), \"run_mod\" (line 3)");
  EXPECT_EQ(config_.run_mode_conf().clock_mode(), proto::MODE_MOCK);
}

TEST_F(ConfigFileTest, HugeUnknownSettingsGetAShortWarning) {
  constexpr size_t kDepth = 100000;
  std::string text = std::string(kDepth, 'x') + std::string(kDepth, '{') +
                     std::string(kDepth, '}');
  for (int i = 0; i < 1000; ++i) {
    text += " y: 1";
  }
  ASSERT_TRUE(Read(text));
  EXPECT_TRUE(ProblemHas(" and 993 more")) << problem_;
  EXPECT_LT(problem_.size(), path_.size() + 300);
}

TEST_F(ConfigFileTest, NoMistakeHidesBehindAnUnknownSetting) {
  for (const std::string mistake : {
           "perf_conf { tpye: ALL }",
           "perf_conf { type: EVERY }",
           "perf_conf { extra { } }",
           "perf_conf { } perf_conf { }",
           "run_mode_conf { clock_mode: MODE_MOKC }",
           "scheduler_conf { default_proc_num: many }",
           "transport_conf { perf_conf { enable: true } }",
           "transport_conf { shm_conf { perf_conf { enable: true } } }",
           "transport_conf { shm_conf: perf_conf { enable: true } }",
           "x perf_conf { enable: true }",
           "x: perf_conf { enable: true }",
           "x { perf_conf { enable: true }",
           "x: 'open perf_conf { enable: true }",
           "x { } } perf_conf { enable: true }",
       }) {
    EXPECT_FALSE(Read("unknown {\n\tsection: 1 }\n" + mistake)) << mistake;
    EXPECT_TRUE(ProblemHas(path_ + ":3:")) << mistake << ": " << problem_;
  }
}

TEST_F(ConfigFileTest, LoadsAFileSavedOnWindows) {
  ASSERT_TRUE(
      Read("\xEF\xBB\xBF# caf\xE9\r\nperf_conf {\r\n enable: true\r\n}"))
      << problem_;
  EXPECT_TRUE(config_.perf_conf().enable());
}

TEST_F(ConfigFileTest, ACommentEndsAtALoneCarriageReturn) {
  ASSERT_TRUE(Read("# Tracing\rperf_conf {\r enable: true\r}")) << problem_;
  EXPECT_TRUE(config_.perf_conf().enable());
}

TEST_F(ConfigFileTest, AMissingFileMeansTheDefaults) {
  ASSERT_TRUE(ReadConfigFile(path_ + ".absent", &config_, &problem_));
  EXPECT_FALSE(config_.perf_conf().enable());
  EXPECT_EQ(config_.perf_conf().buffer_mb(), 16U);
}

TEST_F(ConfigFileTest, AMistakeIsNamedWithItsFileAndLineAndNothingApplies) {
  EXPECT_FALSE(Read("perf_conf {\n  enable: true\n  tpye: ALL\n}\n"));
  EXPECT_TRUE(ProblemHas(path_ + ":3:") && ProblemHas("tpye")) << problem_;
  EXPECT_FALSE(config_.perf_conf().enable());
}

TEST_F(ConfigFileTest, NamesWhyAFileIsNoConfig) {
  EXPECT_FALSE(Read(std::string("\xFF\xFEp\0e\0", 6)));
  EXPECT_TRUE(ProblemHas("UTF-16")) << problem_;
  EXPECT_FALSE(Read(std::string((1 << 20) + 1, '#')));
  EXPECT_TRUE(ProblemHas("1 MiB")) << problem_;
  EXPECT_FALSE(ReadConfigFile(directory_.path(), &config_, &problem_));
  EXPECT_TRUE(ProblemHas("directory")) << problem_;
}

TEST(GlobalDataTest, ReadsTheConfigUnderCyberPath) {
  setenv("CYBER_PATH", "", 1);
  EXPECT_EQ(ConfigPath(), "/apollo/cyber/conf/cyber.pb.conf");
  setenv("CYBER_PATH", "cyber", 1);
  GlobalData* data = GlobalData::Instance();
  EXPECT_TRUE(data->Config().perf_conf().enable());
  EXPECT_FALSE(data->IsMockTimeMode());
  EXPECT_TRUE(data->IsRealityMode());
  data->EnableSimulationMode();
  EXPECT_FALSE(data->IsRealityMode());
}

TEST(GlobalDataTest, KeepsChannelsAndTasksApart) {
  const uint64_t id = GlobalData::RegisterChannel("/a");
  EXPECT_EQ(id, std::hash<std::string>()("/a"));
  EXPECT_EQ(GlobalData::GetChannelById(id), "/a");
  EXPECT_EQ(GlobalData::GetTaskNameById(id), "");
}

TEST(NameRegistryTest, RacingThreadsAgreeOnTheIdsOfCollidingNames) {
  constexpr uint64_t kNames = 200;
  NameRegistry registry;
  std::vector<std::vector<uint64_t>> ids(3);
  std::vector<std::thread> threads;
  for (auto& own_ids : ids) {
    threads.emplace_back([&] {
      for (uint64_t i = 0; i < kNames; ++i) {
        own_ids.push_back(registry.Register(std::to_string(i), /*hash=*/7));
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  for (uint64_t i = 0; i < kNames; ++i) {
    EXPECT_EQ(registry.Find(7 + i), std::to_string(i));
    for (const auto& own_ids : ids) {
      EXPECT_EQ(own_ids[i], 7 + i);
    }
  }
}

class Stoppable {
 public:
  void Shutdown() { ++shutdowns; }
  int shutdowns = 0;
  DECLARE_SINGLETON(Stoppable)
};
Stoppable::Stoppable() = default;

class Private {
 public:
  int shutdowns = 0;
  DECLARE_SINGLETON(Private)
  void Shutdown() { ++shutdowns; }
};
Private::Private() = default;

TEST(SingletonTest, CleanUpShutsDownOnlyAnInstanceThatExistsAndAllowsIt) {
  Stoppable::CleanUp();
  EXPECT_EQ(Stoppable::Instance(false), nullptr);
  const Stoppable* stoppable = Stoppable::Instance();
  Stoppable::CleanUp();
  EXPECT_EQ(stoppable->shutdowns, 1);

  const Private* hidden = Private::Instance();
  Private::CleanUp();
  EXPECT_EQ(hidden->shutdowns, 0);
}

}  // namespace

}  // namespace common
}  // namespace cyber
}  // namespace apollo
