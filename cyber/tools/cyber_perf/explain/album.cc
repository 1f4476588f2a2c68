#include "cyber/tools/cyber_perf/explain/album.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

int64_t Album::Offer(TimeSpan span, int64_t begin_ns,
                     std::optional<uint64_t> seq, Role role, int64_t usual_ns) {
  const Place offered = {++offers_, span};
  bool is_wanted = OfferAsCited(offered, begin_ns);
  if (role == Role::kCounted) {
    is_wanted |= OfferAsSpike(offered, &spikes_);
    is_wanted |= OfferAsUsual(offered, usual_ns);
  } else if (role == Role::kReuse) {
    is_wanted |= OfferAsSpike(offered, &reuse_spikes_);
  }
  if (!is_wanted) {
    return 0;
  }
  exhibits_.emplace(
      offered.number,
      Exhibit{{{}, offered.number, span, seq}, begin_ns, role == Role::kReuse});
  for (auto entry = exhibits_.begin(); entry != exhibits_.end();) {
    entry->second.is_usual = usual_ && usual_->number == entry->first;
    entry = HasPlace(entry->first) ? std::next(entry) : exhibits_.erase(entry);
  }
  return offered.number;
}

Case* Album::Find(int64_t number) {
  const auto found = exhibits_.find(number);
  return found != exhibits_.end() ? &found->second.shown : nullptr;
}

// A citation is used up by the first case that fits it.
bool Album::OfferAsCited(const Place& offered, int64_t begin_ns) {
  const TimeSpan span = offered.span;
  const auto fits = [&](const Citation& citation) {
    return citation.is_under_way
               ? TimeSpan{begin_ns, span.end_ns}.Contains(citation.at_ns)
               : citation.at_ns == begin_ns &&
                     citation.length_ns.value_or(span.length_ns()) ==
                         span.length_ns();
  };
  std::vector<Citation>& open = plan_.citations;
  const auto used = std::remove_if(open.begin(), open.end(), fits);
  if (used == open.end()) {
    return false;
  }
  open.erase(used, open.end());
  cited_.push_back(offered);
  return true;
}

bool Album::OfferAsSpike(const Place& offered,
                         std::vector<Place>* spikes) const {
  const auto is_lower = [&](const Place& spike) {
    return spike.span.length_ns() < offered.span.length_ns();
  };
  const auto is_near = [&](const Place& spike) {
    return std::abs(spike.span.begin_ns - offered.span.begin_ns) <
           plan_.apart_ns;
  };
  const auto first_lower = absl::c_find_if(*spikes, is_lower);
  const size_t rank = first_lower - spikes->begin();
  if (rank >= plan_.spikes ||
      std::any_of(spikes->begin(), first_lower, is_near)) {
    return false;
  }
  spikes->erase(std::remove_if(first_lower, spikes->end(), is_near),
                spikes->end());
  spikes->insert(spikes->begin() + static_cast<ptrdiff_t>(rank), offered);
  spikes->resize(std::min(spikes->size(), plan_.spikes));
  return true;
}

bool Album::OfferAsUsual(const Place& offered, int64_t usual_ns) {
  const auto distance = [&](const Place& place) {
    return std::abs(place.span.length_ns() - usual_ns);
  };
  // Within 1% of the median, a nearer case is not worth laying out.
  if (usual_ && (distance(*usual_) <= distance(offered) ||
                 distance(*usual_) <= usual_ns / 100)) {
    return false;
  }
  usual_ = offered;
  return true;
}

bool Album::HasPlace(int64_t number) const {
  const auto is_it = [&](const Place& place) { return place.number == number; };
  return absl::c_any_of(spikes_, is_it) ||
         absl::c_any_of(reuse_spikes_, is_it) ||
         absl::c_any_of(cited_, is_it) || (usual_ && is_it(*usual_));
}

}  // namespace apollo::cyber::perf
