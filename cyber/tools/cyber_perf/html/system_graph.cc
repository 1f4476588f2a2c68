#include "cyber/tools/cyber_perf/html/system_graph.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/text_explanation.h"

namespace apollo::cyber::perf {

namespace {

using Node = page::Graph::Node;

constexpr size_t kMaxArrows = 20'000;

std::string LostMessages(const SubjectSources& sources) {
  std::vector<std::string> words;
  const auto count = [&](int64_t messages, const char* what) {
    if (messages > 0) {
      words.push_back(FormatCount(messages) + what);
    }
  };
  const auto state = [&](bool holds, const char* what) {
    if (holds) {
      words.emplace_back(what);
    }
  };
  if (const Channel* channel = sources.channel) {
    count(channel->lost(), " lost");
    count(channel->maybe_lost(), " maybe lost");
    state(channel->has_silence(), "fell silent");
    state(channel->has_deaf_start() ||
              absl::c_any_of(channel->readers(),
                             [](const Reader& r) { return r.has_silence(); }),
          "a reader is deaf");
  }
  int64_t skipped = 0;
  bool has_stalled = false;
  for (const auto& [channel, reader] : sources.readings) {
    skipped += reader->skipped();
    has_stalled |= reader->has_stall();
  }
  count(skipped, " skipped");
  if (const Task* task = sources.task) {
    state(task->starved(), "starved");
    has_stalled |= task->has_unfinished_run() || task->has_unfinished_wait();
  }
  state(has_stalled, "stalled");
  return absl::StrJoin(words, ", ");
}

std::string CaptionOf(const SubjectSources& sources) {
  const auto times = [](const Distribution& values) {
    return values.count() == 0
               ? ""
               : absl::StrCat(", max ", FormatDuration(values.max_ns()));
  };
  if (sources.channel != nullptr) {
    const Channel& channel = *sources.channel;
    return (channel.period().count() > 0
                ? FormatRate(channel.rate_hz())
                : Counted(std::max(channel.sent(), channel.received()),
                          "message")) +
           times(channel.latency());
  }
  if (sources.task != nullptr) {
    return "load " + FormatShare(sources.task->load()) +
           times(sources.task->run_time());
  }
  const Consumer& reader = *sources.readings.front().reader;
  return Counted(reader.callbacks(), "callback") +
         times(reader.callback_time());
}

class GraphBuilder {
 public:
  GraphBuilder(const Report& report, const SubjectIndex& index,
               int subject_count)
      : report_(report), index_(index), subject_count_(subject_count) {}

  page::Graph Build() {
    FindCauses();
    for (int subject = 0; subject < subject_count_; ++subject) {
      AddNode(subject);
    }
    for (const Edge& edge : report_.edges()) {
      Connect(edge.from(), edge.task(), edge.to());
    }
    for (int subject = 0; subject < subject_count_; ++subject) {
      AddEnds(subject);
    }
    for (const Chain& chain : report_.chains()) {
      AddPath(chain);
    }
    for (const SuggestedChain& chain : report_.suggested_chains()) {
      AddPath(chain);
    }
    AddUnnamedReaders();
    return WithoutLoneTasks();
  }

 private:
  // Finds the costliest cause in each task and channel.
  void FindCauses() {
    for (const Exhibit& exhibit : report_.exhibits()) {
      const Cause& cause = exhibit.explanation().cause();
      std::optional<int> subject =
          index_.Find({About::kTask, cause.stage(), cause.path()});
      if (!subject || cause.kind() == Step::TRANSPORT) {
        subject = index_.Find({About::kChannel, cause.stage()});
      }
      if (exhibit.notable() && subject) {
        const Cause*& costliest =
            causes_.try_emplace(*subject, &cause).first->second;
        costliest = cause.cost_ns() > costliest->cost_ns() ? &cause : costliest;
      }
    }
  }

  // Until the end, a subject's node has the subject's number.
  void AddNode(int subject) {
    const SubjectSources& sources = index_.sources()[subject];
    Node& node = nodes_.emplace_back();
    node.set_subject(subject);
    if (sources.chain != nullptr) {
      return;
    }
    node.set_channel(sources.channel != nullptr);
    if (sources.channel == nullptr) {
      node.set_module(index_.ModuleOf(*sources.paths.begin()));
    } else if (!sources.channel->writer_paths().empty()) {
      node.set_module(index_.ModuleOf(sources.channel->writer_paths(0)));
    }
    node.set_caption(CaptionOf(sources));
    node.set_lost_messages(LostMessages(sources));
    if (const auto found = causes_.find(subject); found != causes_.end()) {
      const Cause& cause = *found->second;
      node.set_lost_time(absl::StrCat(
          cause.kind() == Step::OVERRUN ? "overrun" : TitleOf(cause.kind()),
          ": ", FormatDuration(cause.cost_ns())));
    }
  }

  std::optional<int> NodeOf(const About& about) const {
    const std::optional<int> subject = index_.Find(about);
    return subject && *subject < subject_count_ ? subject : std::nullopt;
  }

  // A chain may pass a channel that --name hides.
  int NodeOnPath(const std::string& channel) {
    if (const std::optional<int> node = NodeOf({About::kChannel, channel})) {
      return *node;
    }
    const auto [entry, is_new] =
        hidden_channels_.try_emplace(channel, nodes_.size());
    if (is_new) {
      nodes_.emplace_back().set_label(channel);
      nodes_.back().set_channel(true);
    }
    return entry->second;
  }

  std::optional<int> SenderOf(const std::string& channel,
                              const std::string& task) const {
    const std::optional<int> subject = index_.Find({About::kChannel, channel});
    const Channel& source = subject ? *index_.sources()[*subject].channel
                                    : Channel::default_instance();
    return NodeOf(
        {About::kTask, task,
         source.writer_paths().empty() ? "" : source.writer_paths(0)});
  }

  void AddArrow(std::optional<int> from, std::optional<int> to,
                bool is_guess = false) {
    if (from && to && from != to && arrows_.size() < kMaxArrows) {
      arrows_.try_emplace({*from, *to}, is_guess);
    }
  }

  void Connect(const std::string& from, const std::string& task,
               const std::string& to) {
    const std::optional<int> input = NodeOf({About::kChannel, from});
    const std::optional<int> sender = SenderOf(to, task);
    AddArrow(input, sender);
    AddArrow(sender ? sender : input, NodeOf({About::kChannel, to}));
  }

  // Adds the arrows from a channel's sources, or to a reader.
  void AddEnds(int subject) {
    const SubjectSources& sources = index_.sources()[subject];
    if (sources.channel != nullptr) {
      for (const std::string& task : sources.channel->source_tasks()) {
        AddArrow(SenderOf(sources.name, task), subject);
      }
    }
    for (const auto& [channel, reader] : sources.readings) {
      if (absl::c_any_of(reader->paths(), [&](const std::string& path) {
            return sources.paths.count(path) > 0;
          })) {
        AddArrow(NodeOf({About::kChannel, channel->name()}), subject);
      }
    }
    if (sources.task == nullptr || !sources.readings.empty()) {
      return;
    }
    // Cyber RT names a reader's task NODE_CHANNEL. Where the trace has
    // callbacks, those show the true reader.
    const std::string& name = sources.name;
    for (size_t at = name.find('_'); at != std::string::npos;
         at = name.find('_', at + 1)) {
      if (const std::optional<int> channel =
              NodeOf({About::kChannel, name.substr(at + 1)});
          channel && index_.sources()[*channel].channel->consumers().empty()) {
        return AddArrow(channel, subject);
      }
    }
  }

  // Returns a node that the arrows so far put between two others.
  std::optional<int> Between(int from, int to) const {
    for (auto arrow = arrows_.lower_bound({from, 0});
         arrow != arrows_.end() && arrow->first.first == from; ++arrow) {
      if (arrows_.count({arrow->first.second, to}) > 0) {
        return arrow->first.second;
      }
    }
    return std::nullopt;
  }

  // `Way` is a Chain or a SuggestedChain. Only timing suggests the arrows that
  // recorded causes have not given.
  template <typename Way>
  void AddPath(const Way& way) {
    const std::string name = absl::StrJoin(way.channels(), ",");
    if (absl::c_any_of(paths_,
                       [&](const auto& path) { return path.name() == name; })) {
      return;
    }
    std::vector<int> nodes = {NodeOnPath(way.channels(0))};
    for (int i = 1; i < way.channels_size(); ++i) {
      const int output = NodeOnPath(way.channels(i));
      std::optional<int> sender = SenderOf(way.channels(i), TaskOfHop(way, i));
      if (sender = sender ? sender : Between(nodes.back(), output); sender) {
        nodes.push_back(*sender);
      }
      nodes.push_back(output);
    }
    for (size_t i = 1; i < nodes.size(); ++i) {
      AddArrow(nodes[i - 1], nodes[i], /*is_guess=*/!IsExact(way));
    }
    paths_.emplace_back().set_name(name);
    *paths_.back().mutable_nodes() = {nodes.begin(), nodes.end()};
  }
  static std::string TaskOfHop(const Chain& chain, int hop) {
    return chain.hops(hop).task();
  }
  static std::string TaskOfHop(const SuggestedChain& /*chain*/, int /*hop*/) {
    return "";
  }
  static bool IsExact(const Chain& chain) { return chain.exact(); }
  static bool IsExact(const SuggestedChain& /*chain*/) { return false; }

  // A module that receives a channel shows it, even if no task is known to.
  void AddUnnamedReaders() {
    std::set<std::pair<int, int>> channel_and_module;
    for (const auto& [ends, is_guess] : arrows_) {
      channel_and_module.emplace(ends.first, nodes_[ends.second].module());
    }
    std::map<int, int> node_by_module;
    for (int subject = 0; subject < subject_count_; ++subject) {
      const Channel* channel = index_.sources()[subject].channel;
      for (int i = 0; channel != nullptr && i < channel->readers_size(); ++i) {
        const int module = index_.ModuleOf(channel->readers(i).path());
        if (channel_and_module.count({subject, module}) > 0) {
          continue;
        }
        const auto [entry, is_new] =
            node_by_module.try_emplace(module, nodes_.size());
        if (is_new) {
          nodes_.emplace_back().set_label("its readers");
          nodes_.back().set_module(module);
        }
        AddArrow(subject, entry->second);
      }
    }
  }

  // A span loses the same time as the task that it lies in.
  bool StandsAlone(const Node& node) const {
    if (node.channel() || node.identity_case() == Node::kLabel) {
      return true;
    }
    const Task* task = index_.sources()[node.subject()].task;
    const bool is_span =
        task != nullptr && task->on_thread() && task->wait().count() == 0;
    return !is_span &&
           !(node.lost_messages().empty() && node.lost_time().empty());
  }

  page::Graph WithoutLoneTasks() {
    std::set<int> connected;
    for (const auto& [ends, is_guess] : arrows_) {
      connected.insert({ends.first, ends.second});
    }
    for (const page::Graph::Path& path : paths_) {
      connected.insert(path.nodes().begin(), path.nodes().end());
    }
    page::Graph graph;
    graph.set_partial(subject_count_ < index_.count_in_report());
    std::vector<int> numbers;
    for (Node& node : nodes_) {
      const bool is_connected =
          connected.count(static_cast<int>(numbers.size())) > 0;
      numbers.push_back(graph.nodes_size());
      if (is_connected || StandsAlone(node)) {
        *graph.add_nodes() = std::move(node);
      }
    }
    for (const auto& [ends, is_guess] : arrows_) {
      page::Graph::Arrow* arrow = graph.add_arrows();
      arrow->set_from(numbers[ends.first]);
      arrow->set_to(numbers[ends.second]);
      arrow->set_guess(is_guess);
    }
    for (page::Graph::Path& path : paths_) {
      for (int& node : *path.mutable_nodes()) {
        node = numbers[node];
      }
      *graph.add_paths() = std::move(path);
    }
    return graph;
  }

  const Report& report_;
  const SubjectIndex& index_;
  const int subject_count_;
  std::map<int, const Cause*> causes_;
  std::vector<Node> nodes_;
  std::map<std::string, int> hidden_channels_;
  // The value is whether it is a guess.
  std::map<std::pair<int, int>, bool> arrows_;
  std::vector<page::Graph::Path> paths_;
};

}  // namespace

page::Graph GraphOf(const Report& report, const SubjectIndex& index,
                    int subject_count) {
  return GraphBuilder(report, index, subject_count).Build();
}

}  // namespace apollo::cyber::perf
