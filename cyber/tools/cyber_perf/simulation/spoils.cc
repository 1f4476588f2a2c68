#include "cyber/tools/cyber_perf/simulation/spoils.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf::simulation {

namespace {

constexpr Span kAlways = {-kForever, kForever};
constexpr int kMostDriftPpm = 100;

// Each public method causes one kind of spoil, and returns whether it could.
class Spoiler {
 public:
  Spoiler(std::vector<Trace>& traces, Trace& victim, Span when,
          const History& history, Random& random)
      : traces_(traces),
        victim_(victim),
        when_(when),
        history_(history),
        random_(random) {}

  bool Drop() {
    return (HasMeta() || LeavesGapInSeq()) && Hide(Damage::kDropped, when_);
  }
  bool EmptyMeta() {
    return HasMeta() && Hide(Damage::kDroppedAndMetaEmptied, when_);
  }
  bool Pause() { return HasMeta() && Hide(Damage::kPaused, when_); }
  bool DamageBytes() { return Hide(Damage::kBadBytes, when_); }

  bool DeleteFirstParts() {
    return HasMeta() && when_.end < victim_.process.life.end &&
           Hide(Damage::kPartDeleted, {-kForever, when_.end});
  }
  bool DeleteMiddleParts() {
    return HasMeta() && BeginsInLife() &&
           when_.end < victim_.process.life.end &&
           Hide(Damage::kPartDeleted, when_);
  }
  bool DeleteLastParts() {
    return HasMeta() && BeginsInLife() &&
           Hide(Damage::kPartDeleted, {when_.begin, kForever});
  }

  bool CutShort() {
    // A stock trace may end anywhere, even within a line. So a cut shows only
    // in a writer's, and only against another that goes on to the end.
    const bool has_witness =
        absl::c_any_of(traces_,
                       [&](const Trace& other) {
                         return &other != &victim_ && !other.events.empty() &&
                                history_.plan.duration -
                                        other.events.back().time <
                                    kTellingAbsence;
                       }) &&
        absl::c_none_of(traces_, [](const Trace& other) {
          return other.damage == Damage::kCutShort;
        });
    return (HasMeta() ||
            (has_witness && history_.plan.Sends(victim_.process.program))) &&
           Hide(Damage::kCutShort,
                {when_.begin, HasMeta() ? when_.end : kForever});
  }

  bool DeleteData() { return HasMeta() && Ruin(Damage::kDataDeleted); }
  bool Empty() { return Ruin(Damage::kEmptied); }
  bool Compress() {
    return Ruin(random_.Chance(50) ? Damage::kCompressed
                                   : Damage::kCompressedAndRenamed);
  }
  bool Garble() { return Ruin(Damage::kGarbage); }

  bool StepClock() { return Step(/*is_omitted=*/false); }
  bool StepClockUnlisted() { return Step(/*is_omitted=*/true); }

  bool SetClockBehind() {
    return Crosses(/*inwards=*/true) &&
           Shift(-random_.Between(20 * kMilli, 3 * kSecond));
  }

  bool SetClockBeyondHorizon() {
    return (Crosses(/*inwards=*/true) || Crosses(/*inwards=*/false)) &&
           Shift(EitherWay(5'100 * kMilli, 60 * kSecond));
  }

 private:
  bool HasMeta() const { return !victim_.is_stock; }
  bool BeginsInLife() const {
    return victim_.process.life.Contains(when_.begin);
  }

  // Returns the kinds of event that the victim has in `span`.
  using Role = std::tuple<Event::Kind, int, std::string, std::string>;
  std::set<Role> RolesIn(Span span) const {
    std::set<Role> roles;
    for (const Event& event : victim_.events) {
      const bool is_creation =
          event.kind == Event::kScheduler && event.id == kCreate;
      if (span.Contains(event.time) && !is_creation) {
        roles.emplace(event.kind, event.id, event.name, event.task);
      }
    }
    return roles;
  }

  bool LeavesGapInSeq() const {
    const std::set<Role> before = RolesIn({-kForever, when_.begin});
    const std::set<Role> after = RolesIn({when_.end, kForever});
    return absl::c_any_of(RolesIn(when_), [&](const Role& role) {
      // A gap in the receipts looks like lost messages.
      return std::get<Event::Kind>(role) == Event::kTransport &&
             std::get<int>(role) == kTransmitBegin && before.count(role) > 0 &&
             after.count(role) > 0;
    });
  }

  // Unless all its files are ruined, the victim stays visible on each of its
  // channels and tasks. Otherwise nothing would tie the damage to them.
  bool Hide(Damage damage, Span span) {
    const std::set<Role> hidden = RolesIn(span);
    std::set<Role> visible = RolesIn({-kForever, span.begin});
    visible.merge(RolesIn({span.end, kForever}));
    const bool ruins_all =
        span.begin == kAlways.begin && span.end == kAlways.end;
    if (victim_.damage != Damage::kNone || hidden.empty() ||
        !(ruins_all || absl::c_includes(visible, hidden))) {
      return false;
    }
    victim_.damage = damage;
    victim_.damaged = span;
    std::set<Nanos>& rotations = victim_.rotations;
    rotations.erase(rotations.lower_bound(span.begin),
                    rotations.lower_bound(span.end));
    if (damage > Damage::kCutShort &&
        victim_.process.life.Contains(span.begin)) {
      rotations.insert(span.begin);
    }
    if (damage >= Damage::kCutShort &&
        victim_.process.life.Contains(span.end)) {
      rotations.insert(span.end);
    }
    return true;
  }

  // Strikes one part, or the victim's only file.
  bool Ruin(Damage damage) {
    return Hide(damage, HasMeta() && random_.Chance(50) ? when_ : kAlways);
  }

  Nanos EitherWay(Nanos least, Nanos most) {
    const Nanos size = random_.Between(least, most);
    return random_.Chance(50) ? size : -size;
  }

  // Returns whether a message enters, or leaves, the victim's machine.
  bool Crosses(bool inwards) const {
    const auto is_inside = [&](int process) {
      return traces_[process].process.machine == victim_.process.machine;
    };
    return absl::c_any_of(history_.receipts, [&](const Receipt& receipt) {
      return receipt.kind == Receipt::kLive &&
             is_inside(receipt.process) == inwards &&
             is_inside(history_.messages[receipt.message].process) != inwards;
    });
  }

  bool Step(bool is_omitted) {
    const Nanos step = EitherWay(
        200 * kMilli, random_.Chance(50) ? 2 * kSecond : 60 * kSecond);
    return HasMeta() && BeginsInLife() &&
           SetClock({victim_.clock.origin, when_.begin, step, is_omitted});
  }

  bool Shift(Nanos offset) {
    Clock clock = {victim_.clock.origin + offset};
    clock.drift_ppm = static_cast<int>(offset % kMostDriftPpm);
    return SetClock(clock);
  }

  // Only one clock is spoilt, since a second error could cancel the first.
  bool SetClock(Clock clock) {
    if (absl::c_any_of(traces_, [&](const Trace& trace) {
          return trace.clock.Stamp(kForever) != victim_.clock.origin + kForever;
        })) {
      return false;
    }
    for (Trace& trace : traces_) {
      if (trace.process.machine == victim_.process.machine) {
        trace.clock = clock;
      }
    }
    return true;
  }

  std::vector<Trace>& traces_;
  Trace& victim_;
  const Span when_;
  const History& history_;
  Random& random_;
};

constexpr struct {
  const char* name;
  bool (Spoiler::*cause)();
} kSpoils[] = {
    {"drops", &Spoiler::Drop},
    {"drops with an empty .meta", &Spoiler::EmptyMeta},
    {"a pause", &Spoiler::Pause},
    {"damaged lines or blocks", &Spoiler::DamageBytes},
    {"first parts deleted", &Spoiler::DeleteFirstParts},
    {"middle parts deleted", &Spoiler::DeleteMiddleParts},
    {"last parts deleted", &Spoiler::DeleteLastParts},
    {"a file cut short", &Spoiler::CutShort},
    {"a .meta without its .data", &Spoiler::DeleteData},
    {"an emptied file", &Spoiler::Empty},
    {"a compressed file", &Spoiler::Compress},
    {"garbage", &Spoiler::Garble},
    {"a clock step", &Spoiler::StepClock},
    {"an omitted clock step", &Spoiler::StepClockUnlisted},
    {"a clock that is behind", &Spoiler::SetClockBehind},
    {"a clock beyond the horizon", &Spoiler::SetClockBeyondHorizon},
};

}  // namespace

std::optional<std::string> TrySpoil(std::vector<Trace>& traces, Trace& victim,
                                    Span when, const History& history,
                                    Random& random) {
  const auto& spoil = random.OneOf(kSpoils);
  Spoiler spoiler(traces, victim, when, history, random);
  return (spoiler.*spoil.cause)() ? std::optional<std::string>(spoil.name)
                                  : std::nullopt;
}

std::vector<std::string> SpoilNames() { return NamesIn(kSpoils); }

}  // namespace apollo::cyber::perf::simulation
