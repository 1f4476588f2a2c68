#include "cyber/tools/cyber_perf/trace/source_table.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

absl::StatusOr<uint32_t> SourceTable::Add(EventType type, int process,
                                          std::string_view name) {
  if (name.size() > kMaxNameBytes) {
    return Error("a name is longer than the limit of ",
                 Counted(kMaxNameBytes, "byte"));
  }
  const int kind = type == EventType::TRANS_EVENT ? 1 : 0;
  auto& indexes = name_indexes_[kind];
  int& names = names_by_process_[kind][process];
  if (names >= kMaxNamesPerProcess && indexes.count(std::string(name)) == 0) {
    return kNone;
  }
  ++names;
  const auto entry =
      indexes.try_emplace(std::string(name), indexes.size()).first;
  if (sources_.size() - variants_.size() == kMaxSources) {
    return Error("the channels and tasks of all processes pass the limit of ",
                 FormatCount(kMaxSources), "; give fewer files at a time");
  }

  const auto added = static_cast<uint32_t>(sources_.size());
  sources_.push_back({type, process, entry->second, entry->first, added});
  if ((sources_.size() - variants_.size()) * 4 > slots_.size()) {
    slots_.assign(slots_.size() * 2, kNone);
    for (uint32_t index = 0; index < added; ++index) {
      if (sources_[index].base == index) {
        Place(index);
      }
    }
  }
  Place(added);
  return added;
}

uint32_t SourceTable::VariantOf(uint32_t base, uint64_t writer_id,
                                std::string_view reader) {
  if (writer_id == 0 && reader.empty()) {
    return base;
  }
  if (const auto known = variants_.find({base, writer_id, reader});
      known != variants_.end()) {
    return known->second;
  }
  Source variant = sources_[base];
  int& variants = variants_by_process_[variant.process];
  if (variants == kMaxVariantsPerProcess || variants_.size() == kMaxVariants ||
      reader.size() > kMaxNameBytes) {
    return kNone;
  }
  if (!reader.empty()) {
    auto& readers = readers_[base];
    if (readers.size() == kMaxReadersPerChannel && readers.count(reader) == 0) {
      return kNone;
    }
    variant.reader = *readers.emplace(reader).first;
  }
  variant.writer_id = writer_id;
  ++variants;
  const auto added = static_cast<uint32_t>(sources_.size());
  variants_.try_emplace({base, writer_id, variant.reader}, added);
  sources_.push_back(variant);
  return added;
}

void SourceTable::Place(uint32_t index) {
  size_t slot = Hash(sources_[index].process, sources_[index].name);
  while (slots_[slot & (slots_.size() - 1)] != kNone) {
    ++slot;
  }
  slots_[slot & (slots_.size() - 1)] = index;
}

}  // namespace apollo::cyber::perf
