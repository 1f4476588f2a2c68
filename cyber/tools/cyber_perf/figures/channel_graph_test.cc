#include "cyber/tools/cyber_perf/figures/channel_graph.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {
namespace {

using testing::Contains;
using testing::ElementsAre;

// Each of `count` stages has two ways to the next.
EdgeSet Diamonds(int count) {
  EdgeSet edges;
  for (int i = 0; i < count; ++i) {
    for (const char* side : {"left", "right"}) {
      edges.emplace(absl::StrCat(i), absl::StrCat(side, i));
      edges.emplace(absl::StrCat(side, i), absl::StrCat(i + 1));
    }
  }
  return edges;
}

TEST(ChannelGraph, FindsEveryWayBetweenTwoEnds) {
  const ChannelGraph::Ways ways =
      ChannelGraph(Diamonds(1)).WaysThrough({"0", "1"});
  EXPECT_THAT(ways.paths,
              ElementsAre(Path{"0", "left0", "1"}, Path{"0", "right0", "1"}));
  EXPECT_FALSE(ways.is_cut_short);
}

TEST(ChannelGraph, KeepsAnEdgeThatWasNamedAndAHopThatHasNoWay) {
  const ChannelGraph graph({{"a", "b"}, {"b", "c"}, {"a", "c"}, {"c", "a"}});
  EXPECT_THAT(graph.WaysThrough({"a", "c", "z"}).paths,
              ElementsAre(Path{"a", "c", "z"}));
}

TEST(ChannelGraph, AnEdgeBetweenTwoEndsHidesNoLongerWay) {
  const ChannelGraph graph({{"a", "b"}, {"b", "c"}, {"a", "c"}});
  EXPECT_THAT(graph.WaysThrough({"a", "c"}).paths,
              ElementsAre(Path{"a", "c"}, Path{"a", "b", "c"}));
}

TEST(ChannelGraph, ALoopStartsWhereAMessageHadNoCause) {
  const ChannelGraph graph({{kNoCause, "lidar"},
                            {"lidar", "plan"},
                            {"plan", "cmd"},
                            {"cmd", "lidar"}});
  EXPECT_THAT(graph.MainPaths(), ElementsAre(Path{"lidar", "plan", "cmd"}));
}

TEST(ChannelGraph, SaysWhenThereAreTooManyWays) {
  const ChannelGraph graph(Diamonds(30));
  EXPECT_FALSE(graph.WaysThrough({"0", "5"}).is_cut_short);
  for (const char* end : {"6", "30"}) {
    const ChannelGraph::Ways ways = graph.WaysThrough({"0", end});
    EXPECT_EQ(ways.paths.size(), ChannelGraph::kMaxWays);
    EXPECT_TRUE(ways.is_cut_short);
  }
}

TEST(ChannelGraph, MainPathsCoverEachPairOfEndsFirst) {
  EdgeSet edges = Diamonds(4);
  edges.emplace("gps", "4");
  const std::vector<Path> paths = ChannelGraph(edges).MainPaths();
  EXPECT_EQ(paths.size(), 8U);
  EXPECT_THAT(paths, Contains(Path{"gps", "4"}));
}

TEST(ChannelGraph, GoesThroughAServiceOnlyIfItMust) {
  EdgeSet edges = {{"a", "b"},
                   {"b", "s__SRV__REQUEST"},
                   {"s__SRV__REQUEST", "s__SRV__RESPONSE"},
                   {"s__SRV__RESPONSE", "c"}};
  EXPECT_EQ(ChannelGraph(edges).WaysThrough({"a", "c"}).paths[0].size(), 5U);
  edges.emplace("b", "c");
  EXPECT_THAT(ChannelGraph(edges).WaysThrough({"a", "c"}).paths,
              ElementsAre(Path{"a", "b", "c"}));
  EXPECT_THAT(ChannelGraph(edges).MainPaths(),
              ElementsAre(Path{"a", "b", "c"}));
  edges.emplace("s__SRV__REQUEST", "log");
  EXPECT_EQ(ChannelGraph(edges).WaysThrough({"a", "log"}).paths[0].size(), 4U);
}

}  // namespace
}  // namespace apollo::cyber::perf
