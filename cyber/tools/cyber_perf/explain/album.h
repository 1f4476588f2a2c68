#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_ALBUM_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_ALBUM_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "cyber/tools/cyber_perf/explain/case.h"

namespace apollo::cyber::perf {

// A message or a run that some figure of a report points to.
struct Citation {
  // When its work began. That of a message begins with its send.
  int64_t at_ns;
  // This tells apart the ways that one message took.
  std::optional<int64_t> length_ns = std::nullopt;
  // Whether `at_ns` may be any moment of its work.
  bool is_under_way = false;
};

// The cases of one subject that a page shows: its highest spikes, those that
// are cited, and a usual one. Their number is bounded.
class Album {
 public:
  struct Plan {
    size_t spikes = 0;
    // Of the cases within this time of each other, only the slowest is a spike.
    int64_t apart_ns = 0;
    std::vector<Citation> citations = {};
  };

  enum class Role {
    kCounted,
    kReuse,      // It is a chain's later output, and has spikes of its own.
    kUncounted,  // It lies outside the range, and is kept only if it is cited.
  };

  struct Exhibit {
    Case shown;
    int64_t begin_ns;
    bool is_reuse;
    bool is_usual = false;
  };

  explicit Album(Plan plan) : plan_(std::move(plan)) {}

  // Returns the case's number if its steps are wanted, and otherwise 0. Its
  // work began at `begin_ns`, and `usual_ns` is the median so far.
  int64_t Offer(TimeSpan span, int64_t begin_ns, std::optional<uint64_t> seq,
                Role role, int64_t usual_ns);

  // Returns null once other cases have taken all the places of that one.
  Case* Find(int64_t number);

  // They are by their number.
  std::map<int64_t, Exhibit>& exhibits() { return exhibits_; }
  const std::map<int64_t, Exhibit>& exhibits() const { return exhibits_; }

 private:
  struct Place {
    int64_t number;
    TimeSpan span;
  };

  // Each returns whether the case has got a place.
  bool OfferAsCited(const Place& offered, int64_t begin_ns);
  bool OfferAsSpike(const Place& offered, std::vector<Place>* spikes) const;
  bool OfferAsUsual(const Place& offered, int64_t usual_ns);
  bool HasPlace(int64_t number) const;

  Plan plan_;
  int64_t offers_ = 0;
  // The slowest comes first in these two.
  std::vector<Place> spikes_;
  std::vector<Place> reuse_spikes_;
  std::vector<Place> cited_;
  std::optional<Place> usual_;
  std::map<int64_t, Exhibit> exhibits_;
};

// The subjects that a page shows, by their names. A reader and its task share
// an entry.
using AlbumPlans = absl::flat_hash_map<std::string, Album::Plan>;

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_ALBUM_H_
