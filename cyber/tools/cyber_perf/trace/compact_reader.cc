#include "cyber/tools/cyber_perf/trace/compact_reader.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/event/format/compact_usages.h"
#include "cyber/event/format/event.h"
#include "cyber/event/format/wire_format.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

// The recorder replaces a dictionary long before this many bytes of frames.
constexpr uint64_t kMaxDictionaryDistance = 32 << 20;

bool Parse(std::string_view bytes, compact::Block* block) {
  return block->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

bool IsEscapedText(const std::string& text) {
  return text.size() <= event::kMaxEscapedBytes &&
         event::IsPlain({text.data(), text.size()});
}

// Takes the first of `list`. Returns false if it is empty.
template <typename T>
bool Take(absl::Span<const T>* list, T* value) {
  if (list->empty()) {
    return false;
  }
  *value = list->front();
  list->remove_prefix(1);
  return true;
}

CompactReader::Kind KindOf(const compact::Kind& kind) {
  const auto optional = [](bool is_present, uint32_t index) {
    return is_present ? std::optional(index) : std::nullopt;
  };
  return {kind.type(),
          kind.id(),
          kind.subject(),
          kind.processor(),
          kind.state(),
          kind.seq_step(),
          kind.lists_seq_step(),
          kind.lists_stamp(),
          kind.lists_adder(),
          kind.lists_causes(),
          kind.omits_causes(),
          kind.lists_usage(),
          optional(kind.has_reader(), kind.reader()),
          optional(kind.has_task(), kind.task()),
          /*memo=*/{}};
}

// Reads the list `usages` of one block.
class UsageList {
 public:
  explicit UsageList(absl::Span<const uint64_t> numbers) : numbers_(numbers) {}

  RecordedUsage Next() {
    RecordedUsage next;
    if (ReadUsage(&next.usage, &next.period_ns)) {
      event::Handover& handover = next.handover.emplace();
      handover.taken_ns = std::min<uint64_t>(NextNumber(), kMaxStampNs);
      handover.waited_ns = std::min<uint64_t>(NextNumber(), kMaxStampNs);
      uint64_t period_ns = 0;
      const bool is_nested = ReadUsage(&handover.earlier, &period_ns);
      is_sound_ &= !is_nested;
    }
    return next;
  }

  // Whether all that was read has made sense.
  bool is_sound() const { return is_sound_; }
  bool empty() const { return numbers_.empty(); }

 private:
  uint64_t NextNumber() {
    uint64_t number = 0;
    is_sound_ &= Take(&numbers_, &number);
    return number;
  }

  // Returns whether a handover follows.
  bool ReadUsage(event::ThreadUsage* usage, uint64_t* period_ns) {
    const uint64_t flags = NextNumber();
    is_sound_ &= flags < uint64_t{2} * compact::UsageFlag_MAX;
    const auto number = [&](compact::UsageFlag flag) {
      return (flags & flag) != 0 ? NextNumber() : 0;
    };
    const auto step = [&](compact::UsageFlag flag) {
      return static_cast<uint64_t>(event::FromZigZag(number(flag)));
    };
    const auto in_ns = [](uint64_t units) {
      return std::min(units, kMaxStampNs / event::kUsageUnitNs) *
             event::kUsageUnitNs;
    };
    const auto cpu = [](uint64_t value) {
      return static_cast<int16_t>(value <= INT16_MAX ? value : UINT64_MAX);
    };
    usage->cpu_ns = in_ns(NextNumber());
    thread_ += step(compact::THREAD);
    usage->thread = static_cast<uint32_t>(thread_);
    cpu_ += step(compact::LAST_CPU);
    usage->last_cpu = cpu(cpu_);
    usage->first_cpu = cpu(cpu_ + step(compact::FIRST_CPU));
    usage->preempted_ns = in_ns(number(compact::PREEMPTED));
    usage->ready_ns = in_ns(number(compact::READY));
    // A later release may know further things to wait for.
    const uint64_t blocked_on = number(compact::BLOCKED_ON);
    if (blocked_on <= static_cast<uint64_t>(event::BlockedOn::IO)) {
      usage->blocked_on = static_cast<uint8_t>(blocked_on);
    }
    *period_ns = in_ns(number(compact::PERIOD));
    usage->major_faults = static_cast<uint32_t>(
        std::min<uint64_t>(number(compact::MAJOR_FAULTS), UINT32_MAX));
    usage->is_undivided = (flags & compact::UNDIVIDED) != 0;
    return (flags & compact::HANDOVER) != 0;
  }

  absl::Span<const uint64_t> numbers_;
  uint64_t thread_ = 0;
  uint64_t cpu_ = 0;
  bool is_sound_ = true;
};

}  // namespace

uint64_t CompactReader::DictionaryOffset(const InputFile& file,
                                         uint64_t offset) {
  uint64_t begin = 0;
  for (const size_t window :
       {size_t{1024}, 4 * kCompactReadBytes, kMaxReadBytes}) {
    begin = offset - std::min<uint64_t>(offset, window);
    Block buffer(offset - begin);
    file.Read(begin, &buffer).IgnoreError();
    std::string_view bytes = buffer.view();
    FrameFinder frames;
    compact::Block block;
    std::optional<uint64_t> found;
    for (FrameFinder::Found next;
         (next = frames.Next(bytes, /*reaches_end=*/true)).size > 0;
         bytes.remove_prefix(next.size)) {
      if (next.is_frame && Parse(next.block, &block) &&
          !block.events().empty()) {
        const uint64_t at = begin + (bytes.data() - buffer.view().data());
        found = at - std::min({at, block.dictionary_distance(),
                               kMaxDictionaryDistance});
      }
    }
    if (found) {
      return *found;
    }
  }
  return begin;
}

std::vector<int64_t> CompactReader::FindStamps(std::string_view bytes) {
  constexpr size_t kEnough = 3;
  std::vector<int64_t> stamps_ns;
  FrameFinder frames;
  compact::Block block;
  for (FrameFinder::Found next;
       stamps_ns.size() < kEnough &&
       (next = frames.Next(bytes, /*reaches_end=*/true)).size > 0;
       bytes.remove_prefix(next.size)) {
    if (next.is_frame && Parse(next.block, &block) && !block.events().empty() &&
        block.first_ns() <= kMaxStampNs) {
      stamps_ns.push_back(static_cast<int64_t>(block.first_ns()));
    }
  }
  return stamps_ns;
}

CompactReader::Piece CompactReader::Next(std::string_view bytes,
                                         bool reaches_end) {
  const FrameFinder::Found found = frames_.Next(bytes, reaches_end);
  Piece piece = {offset_, found.size, false, false};
  offset_ += found.size;
  rows_.clear();
  if (found.size > 0) {
    piece.is_damaged = !found.is_frame || !ReadBlock(found.block, &piece);
    follows_damage_ |= piece.is_damaged;
  }
  return piece;
}

absl::Status CompactReader::ForEachPiece(
    const InputFile& file, const std::function<bool(const Piece&)>& visit) {
  const auto rest = [&] {
    return file.size() - std::min(file.size(), offset_);
  };
  // Many callers want only the first few pieces.
  size_t size = kCompactReadBytes;
  for (Block buffer(0);; size = std::min(4 * size, kMaxReadBytes)) {
    if (buffer.bytes().size() < size) {
      buffer = Block(std::min<uint64_t>(rest(), size));
    }
    CYBER_PERF_RETURN_IF_ERROR(file.Read(offset_, &buffer, rest()));
    std::string_view bytes = buffer.view();
    const bool is_last = buffer.reaches_end() || bytes.size() == rest();
    for (Piece piece; (piece = Next(bytes, is_last)).size > 0;
         bytes.remove_prefix(piece.size)) {
      if (const uint32_t version = block_.opening().version();
          !piece.is_damaged && version > event::kCompactVersion) {
        return Error("format version ", version, " needs a newer cyber_perf");
      }
      if (!visit(piece)) {
        return absl::OkStatus();
      }
    }
    if (is_last) {
      if (!bytes.empty()) {
        visit({offset_, bytes.size(), /*is_damaged=*/true, false});
      }
      return absl::OkStatus();
    }
  }
}

std::string_view CompactReader::AdderOf(const Row& row,
                                        std::string* scratch) const {
  const Kind& kind = *row.kind;
  if (kind.lists_adder) {
    return block_.adders(static_cast<int>(row.adder_index));
  }
  if (!kind.reader) {
    return "-";
  }
  const std::string& name = subjects_[*kind.reader].value.name;
  if (kind.id != static_cast<int>(event::TransPerf::TRANS_END)) {
    return name;
  }
  return scratch->assign(event::kCallbackEndPrefix).append(name);
}

bool CompactReader::ReadBlock(std::string_view bytes, Piece* piece) {
  if (!Parse(bytes, &block_)) {
    return false;
  }
  if (block_.events().empty()) {
    return true;
  }
  const uint64_t dictionary_offset =
      piece->offset - block_.dictionary_distance();
  const bool is_first = block_.dictionary_distance() == 0;
  const bool is_new =
      is_first || dictionary_ == 0 || block_.dictionary_id() != dictionary_id_;
  piece->follows_gap = !std::exchange(follows_damage_, false) && !is_first &&
                       (is_new || dictionary_offset != dictionary_offset_);
  if (is_new) {
    ++dictionary_;
    dictionary_id_ = block_.dictionary_id();
    name_bytes_ = 0;
  }
  dictionary_offset_ = dictionary_offset;
  return Define() && (!wants_rows_ || ExpandRows());
}

bool CompactReader::Define() {
  // Each entry has taken some bytes of the file.
  const uint64_t max_entries =
      std::min<uint64_t>(offset_, kMaxDictionaryEntries);
  const uint64_t subject_count =
      uint64_t{block_.first_subject()} + block_.subjects_size();
  const uint64_t kind_count =
      uint64_t{block_.first_kind()} + block_.kinds_size();
  if (subject_count > max_entries || kind_count > max_entries) {
    return false;
  }
  subjects_.resize(std::max<size_t>(subjects_.size(), subject_count));
  sequences_.resize(subjects_.size());
  kinds_.resize(std::max<size_t>(kinds_.size(), kind_count));

  uint32_t index = block_.first_subject();
  for (const compact::Subject& subject : block_.subjects()) {
    if (!IsKnown(subjects_, index)) {
      name_bytes_ += subject.name().size();
      if (!IsEscapedText(subject.name()) ||
          name_bytes_ > kMaxDictionaryNameBytes) {
        return false;
      }
      subjects_[index] = {dictionary_,
                          {subject.name(), subject.writer_id(), {}, {}}};
    }
    ++index;
  }
  index = block_.first_kind();
  for (const compact::Kind& kind : block_.kinds()) {
    // A kind whose subject was lost spoils only the blocks that use it.
    if (!IsKnown(kinds_, index) && IsKnown(subjects_, kind.subject()) &&
        (!kind.has_reader() || IsKnown(subjects_, kind.reader())) &&
        (!kind.has_task() || IsKnown(subjects_, kind.task()))) {
      kinds_[index] = {dictionary_, KindOf(kind)};
    }
    ++index;
  }
  return true;
}

inline uint64_t CompactReader::StepSeq(uint32_t subject, int64_t step) {
  Sequence& sequence = sequences_[subject];
  sequence = {blocks_, (sequence.block == blocks_ ? sequence.seq : 0) +
                           static_cast<uint64_t>(step)};
  return sequence.seq;
}

bool CompactReader::ExpandRows() {
  const uint32_t kind_bits = block_.kind_bits();
  if (kind_bits >= 64 || !absl::c_all_of(block_.adders(), IsEscapedText)) {
    return false;
  }
  ++blocks_;
  works_.clear();
  causes_.clear();
  usages_.clear();
  absl::Span<const int64_t> seq_steps = block_.seq_steps();
  absl::Span<const uint64_t> stamps = block_.stamps();
  absl::Span<const uint64_t> causes = block_.causes();
  UsageList usages(block_.usages());
  uint32_t adders = 0;
  uint64_t stamp_ns = block_.first_ns();
  rows_.resize(block_.events_size());
  Row* row = rows_.data();
  for (const uint64_t number : block_.events()) {
    const uint64_t index = number & ((uint64_t{1} << kind_bits) - 1);
    if (!IsKnown(kinds_, index)) {
      return false;
    }
    Kind& kind = kinds_[index].value;
    const auto work = static_cast<uint32_t>(works_.size());
    int64_t step = kind.seq_step;
    stamp_ns += static_cast<uint64_t>(event::FromZigZag(number >> kind_bits));
    if ((kind.lists_causes && !ExpandWork(&causes)) ||
        (kind.lists_seq_step && !Take(&seq_steps, &step)) ||
        (kind.lists_stamp && !Take(&stamps, &stamp_ns))) {
      return false;
    }
    *row = {&kind, stamp_ns, StepSeq(kind.subject, step), adders, work, 0};
    if (kind.lists_usage) {
      row->usage_index = static_cast<uint32_t>(usages_.size());
      usages_.push_back(usages.Next());
      if (!usages.is_sound()) {
        return false;
      }
    }
    ++row;
    adders += kind.lists_adder ? 1 : 0;
  }
  return seq_steps.empty() && stamps.empty() && causes.empty() &&
         usages.empty() &&
         adders == static_cast<uint32_t>(block_.adders_size());
}

bool CompactReader::ExpandWork(absl::Span<const uint64_t>* numbers) {
  uint64_t work_ns = 0;
  uint64_t count = 0;
  if (!Take(numbers, &work_ns) || !Take(numbers, &count) ||
      count > numbers->size() / 2) {
    return false;
  }
  works_.push_back({work_ns, static_cast<uint32_t>(causes_.size()),
                    static_cast<uint32_t>(count)});
  for (; count > 0; --count, numbers->remove_prefix(2)) {
    if (!IsKnown(subjects_, (*numbers)[0])) {
      return false;
    }
    const auto subject = static_cast<uint32_t>((*numbers)[0]);
    causes_.push_back(
        {subject, StepSeq(subject, event::FromZigZag((*numbers)[1]))});
  }
  return true;
}

}  // namespace apollo::cyber::perf
