#include "cyber/event/testing/compact_reader.h"

#include <stdexcept>
#include <utility>

#include "cyber/event/format/compact_trace.pb.h"

#include "cyber/event/format/compact_frame.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

using std::to_string;

void Require(bool holds, const char* what) {
  if (!holds) {
    throw std::runtime_error(std::string("A .trace file has ") + what);
  }
}

int64_t FromZigZag(uint64_t number) { return number >> 1 ^ -(number & 1); }

// Hands out the entries of one of a block's lists in turn.
template <typename List>
const auto& Next(const List& list, int* taken) {
  Require(*taken < list.size(), "a list that is too short");
  return list.Get((*taken)++);
}

struct Dictionary {
  // `offset` is where the block's frame begins.
  void Update(const compact::Block& block, size_t offset) {
    if (block.dictionary_distance() == 0) {
      *this = {offset, block.dictionary_id(), {}, {}};
    }
    Require(block.dictionary_id() == id &&
                block.dictionary_distance() == offset - begin &&
                block.first_subject() <= subjects.size() &&
                block.first_kind() <= kinds.size(),
            "a block without its dictionary");
    Merge(block.subjects(), block.first_subject(), &subjects);
    Merge(block.kinds(), block.first_kind(), &kinds);
  }

  template <typename List, typename Entry>
  static void Merge(const List& list, size_t first, std::vector<Entry>* all) {
    if (!list.empty()) {
      all->resize(first);
      all->insert(all->end(), list.begin(), list.end());
    }
  }

  size_t begin;
  uint32_t id;
  std::vector<compact::Subject> subjects;
  std::vector<compact::Kind> kinds;
};

class BlockReader {
 public:
  BlockReader(const compact::Block& block, const Dictionary& dictionary)
      : block_(block),
        dictionary_(dictionary),
        seqs_(dictionary.subjects.size()) {}

  void AppendEventsTo(CompactFile* file) {
    const uint64_t kind_count = uint64_t{1} << block_.kind_bits();
    uint64_t stamp = block_.first_ns();
    for (const uint64_t event : block_.events()) {
      const compact::Kind& kind = dictionary_.kinds.at(event % kind_count);
      stamp = kind.lists_stamp() ? Next(block_.stamps(), &stamps_taken_)
                                 : stamp + FromZigZag(event / kind_count);
      // The causes step their seqs before the send does.
      file->flows.push_back(FlowOf(kind));
      file->text += LineOf(kind, stamp);
    }
  }

 private:
  const compact::Subject& SubjectAt(uint64_t index) const {
    return dictionary_.subjects.at(index);
  }
  uint64_t NextOfCauses() { return Next(block_.causes(), &causes_taken_); }
  uint64_t NextOfUsages() { return Next(block_.usages(), &usages_taken_); }

  EventFlow FlowOf(const compact::Kind& kind) {
    EventFlow flow;
    flow.writer_id = SubjectAt(kind.subject()).writer_id();
    flow.omits_causes = kind.omits_causes();
    flow.task = kind.has_task() ? SubjectAt(kind.task()).name() : "";
    if (kind.lists_causes()) {
      flow.work_ns = NextOfCauses();
      for (uint64_t left = NextOfCauses(); left > 0; --left) {
        const uint64_t index = NextOfCauses();
        const uint64_t seq = seqs_.at(index) += FromZigZag(NextOfCauses());
        flow.causes.push_back(SubjectAt(index).name() + ' ' +
                              to_string(SubjectAt(index).writer_id()) + ' ' +
                              to_string(seq));
      }
    }
    flow.has_usage = kind.lists_usage();
    if (flow.has_usage) {
      flow.has_handover = ReadUsage(&flow.usage, &flow.period_ns);
    }
    if (flow.has_handover) {
      flow.handover.taken_ns = NextOfUsages();
      flow.handover.waited_ns = NextOfUsages();
      uint64_t period_ns = 0;
      Require(!ReadUsage(&flow.handover.earlier, &period_ns),
              "a handover within a handover");
    }
    return flow;
  }

  // Returns whether a handover follows.
  bool ReadUsage(ThreadUsage* usage, uint64_t* period_ns) {
    const uint64_t flags = NextOfUsages();
    const auto number = [this, flags](compact::UsageFlag flag) {
      return (flags & flag) != 0 ? NextOfUsages() : 0;
    };
    usage->cpu_ns = 1000 * NextOfUsages();
    usage->thread = thread_ += FromZigZag(number(compact::THREAD));
    usage->last_cpu = cpu_ += FromZigZag(number(compact::LAST_CPU));
    usage->first_cpu = cpu_ + FromZigZag(number(compact::FIRST_CPU));
    usage->preempted_ns = 1000 * number(compact::PREEMPTED);
    usage->ready_ns = 1000 * number(compact::READY);
    usage->blocked_on = number(compact::BLOCKED_ON);
    *period_ns = 1000 * number(compact::PERIOD);
    usage->major_faults = number(compact::MAJOR_FAULTS);
    usage->is_undivided = (flags & compact::UNDIVIDED) != 0;
    return (flags & compact::HANDOVER) != 0;
  }

  std::string LineOf(const compact::Kind& kind, uint64_t stamp) {
    const std::string head = to_string(kind.type()) + '\t' +
                             to_string(kind.id()) + '\t' +
                             SubjectAt(kind.subject()).name() + '\t';
    if (kind.type() == 0) {
      return head + to_string(kind.processor()) + '\t' +
             to_string(kind.state()) + '\t' + to_string(stamp) + '\n';
    }
    const uint64_t seq = seqs_.at(kind.subject()) +=
        kind.lists_seq_step() ? Next(block_.seq_steps(), &steps_taken_)
                              : kind.seq_step();
    return head + to_string(seq) + '\t' + to_string(stamp) + '\t' +
           AdderOf(kind) + '\n';
  }

  std::string AdderOf(const compact::Kind& kind) {
    if (kind.lists_adder()) {
      return Next(block_.adders(), &adders_taken_);
    }
    return !kind.has_reader() ? "-"
                              : (kind.id() == 10 ? "end of " : "") +
                                    SubjectAt(kind.reader()).name();
  }

  const compact::Block& block_;
  const Dictionary& dictionary_;
  std::vector<uint64_t> seqs_;
  int stamps_taken_ = 0;
  int steps_taken_ = 0;
  int adders_taken_ = 0;
  int causes_taken_ = 0;
  int usages_taken_ = 0;
  int64_t thread_ = 0;
  int64_t cpu_ = 0;
};

}  // namespace

CompactFile::CompactFile(const std::string& bytes) {
  Dictionary dictionary = {};
  compact::Block block;
  for (size_t at = 0; at < bytes.size(); at = frame_ends.back()) {
    const Frame frame = Frame::At({bytes.data() + at, bytes.size() - at});
    Require(frame.shape == Frame::Shape::kWhole && frame.HasRightChecksum() &&
                block.ParseFromArray(frame.block.data,
                                     static_cast<int>(frame.block.size)),
            "a cut or damaged frame");
    if (block.has_opening()) {
      text += to_string(block.opening().opened_ns()) + '\n';
    } else if (block.has_closed_ns()) {
      text += to_string(block.closed_ns()) + '\n';
    } else if (!block.events().empty()) {
      dictionary.Update(block, at);
      BlockReader(block, dictionary).AppendEventsTo(this);
    }
    for (const compact::Stop& stop : block.stops()) {
      stops.push_back({stop.stamp_ns(), stop.min_ns(), stop.max_ns()});
    }
    frame_ends.push_back(at + frame.bytes.size);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
