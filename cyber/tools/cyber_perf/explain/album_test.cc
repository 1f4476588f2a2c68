#include "cyber/tools/cyber_perf/explain/album.h"

#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

using testing::ElementsAre;

constexpr int64_t kUsualNs = 1000;

void Offer(int64_t at_ns, int64_t length_ns, Album* album,
           Album::Role role = Album::Role::kCounted) {
  album->Offer({at_ns, at_ns + length_ns}, at_ns + length_ns / 2, std::nullopt,
               role, kUsualNs);
}

std::vector<int64_t> Lengths(const Album& album) {
  std::vector<int64_t> lengths_ns;
  for (const auto& [number, exhibit] : album.exhibits()) {
    lengths_ns.push_back(exhibit.shown.span.length_ns());
  }
  return lengths_ns;
}

TEST(Album, OneBurstDoesNotCrowdOutOtherSpikes) {
  Album album({/*spikes=*/2, /*apart_ns=*/100});
  Offer(0, kUsualNs, &album);
  Offer(1000, 3000, &album);
  for (const int64_t length_ns : {7000, 9000, 8000}) {
    Offer(2000 + length_ns / 1000, length_ns, &album);
  }
  Offer(3000, 2000, &album);
  EXPECT_THAT(Lengths(album), ElementsAre(kUsualNs, 3000, 9000));
  EXPECT_EQ(album.Find(3), nullptr);
}

TEST(Album, KeepsTheCaseNearestTheMedianAsUsual) {
  Album album({});
  for (const int64_t length_ns : {5000, 900, 1200, 1050, 100}) {
    Offer(0, length_ns, &album);
  }
  EXPECT_THAT(Lengths(album), ElementsAre(1050));
  EXPECT_TRUE(album.exhibits().begin()->second.is_usual);
}

TEST(Album, ACitationTakesOneCaseByItsWork) {
  const auto cited = [](const Citation& citation) {
    Album album({0, 0, {citation}});
    // The work of each is its second half.
    for (const auto& [at_ns, length_ns] :
         {std::pair(140, 40), {100, 80}, {100, 100}, {130, 40}}) {
      Offer(at_ns, length_ns, &album, Album::Role::kUncounted);
    }
    return Lengths(album);
  };
  EXPECT_THAT(cited({150}), ElementsAre(100));
  EXPECT_THAT(cited({150, 40}), ElementsAre(40));
  EXPECT_THAT(cited({150, std::nullopt, /*is_under_way=*/true}),
              ElementsAre(80));
}

TEST(Album, LaterOutputsHaveSpikesOfTheirOwn) {
  Album album({/*spikes=*/1, /*apart_ns=*/100});
  Offer(0, kUsualNs, &album);
  Offer(500, 2000, &album);
  Offer(500, 5000, &album, Album::Role::kReuse);
  Offer(500, 6000, &album, Album::Role::kReuse);
  EXPECT_THAT(Lengths(album), ElementsAre(kUsualNs, 2000, 6000));
}

}  // namespace

}  // namespace apollo::cyber::perf
