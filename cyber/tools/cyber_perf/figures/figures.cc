#include "cyber/tools/cyber_perf/figures/figures.h"

#include <map>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

void Figures::Add(const fact::NewChannel& f) {
  channel_by_id_.resize(f.id + 1);
  channel_by_id_[f.id] = std::make_unique<ChannelFigures>(f.name, scope_);
}

void Figures::Add(const fact::ProcessStop& f) {
  if (!f.span.Within(scope_.range).empty()) {
    StopCounts& stops = stops_by_process_[f.process];
    ++stops.count;
    stops.longest.Offer({f.process, f.span.begin_ns, f.span.length_ns()});
  }
}

void Figures::Finish(const std::vector<fact::Subscription>& subscriptions) {
  std::map<absl::string_view, std::vector<fact::Subscription>> by_channel;
  for (const fact::Subscription& subscription : subscriptions) {
    by_channel[subscription.channel].push_back(subscription);
  }
  for (const auto& channel : channel_by_id_) {
    if (channel != nullptr) {
      channel->Finish(by_channel[channel->name()]);
    }
  }
  tasks_.Finish();
}

void Figures::Reset() {
  for (const auto& channel : channel_by_id_) {
    if (channel != nullptr) {
      channel->Reset();
    }
  }
  tasks_.Reset();
  flows_.Reset();
  stops_by_process_.clear();
}

std::vector<const ChannelFigures*> Figures::ChannelsByName() const {
  std::vector<const ChannelFigures*> channels;
  for (const auto& channel : channel_by_id_) {
    if (channel != nullptr) {
      channels.push_back(channel.get());
    }
  }
  absl::c_stable_sort(channels,
                      [](auto* a, auto* b) { return a->name() < b->name(); });
  return channels;
}

}  // namespace apollo::cyber::perf
