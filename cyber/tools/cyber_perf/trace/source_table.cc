#include "cyber/tools/cyber_perf/trace/source_table.h"

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/source_registry.h"

namespace apollo::cyber::perf {

absl::StatusOr<uint32_t> SourceTable::Add(EventType type,
                                          std::string_view name) {
  if (name.size() > kMaxNameBytes) {
    return Error("a name is longer than the limit of ",
                 Counted(kMaxNameBytes, "byte"));
  }
  int& names = names_[type == EventType::TRANS_EVENT ? 1 : 0];
  if (names >= kMaxNamesPerProcess &&
      (registry_ == nullptr || !registry_->Has(type, name))) {
    return kNone;
  }
  ++names;
  const auto added = static_cast<uint32_t>(sources_.size());
  Append({type, process_, /*name_index=*/0, texts_.emplace_back(name), added});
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

uint32_t SourceTable::FindOrAddVariant(uint32_t base, uint64_t writer_id,
                                       std::string_view reader) {
  if (writer_id == 0 && reader.empty()) {
    return base;
  }
  if (const auto known = variants_.find({base, writer_id, reader});
      known != variants_.end()) {
    return last_variants_[base] = known->second;
  }
  if (variants_.size() >= max_variants_ || reader.size() > kMaxNameBytes) {
    return kNone;
  }
  Source variant = sources_[base];
  variant.writer_id = writer_id;
  if (!reader.empty()) {
    std::vector<std::string_view>& readers = readers_[base];
    if (const auto known = absl::c_find(readers, reader);
        known != readers.end()) {
      variant.reader = *known;
    } else if (readers.size() < kMaxReadersPerChannel) {
      variant.reader = readers.emplace_back(texts_.emplace_back(reader));
    } else {
      return kNone;
    }
  }
  return variants_[{base, writer_id, variant.reader}] = Append(variant);
}

uint32_t SourceTable::Append(Source source) {
  sources_.push_back(source);
  return last_variants_.emplace_back(sources_.size() - 1);
}

void SourceTable::Place(uint32_t index) {
  size_t slot = Hash(sources_[index].name);
  while (slots_[slot & (slots_.size() - 1)] != kNone) {
    ++slot;
  }
  slots_[slot & (slots_.size() - 1)] = index;
}

}  // namespace apollo::cyber::perf
