#include "cyber/benchmarks/analyser/car_files.h"

#include <type_traits>

#include "cyber/benchmarks/harness.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

template <typename Encoder>
PartWriter<Encoder>::PartWriter(const std::string& directory,
                                const event::RunInfo& run)
    : directory_(directory), run_(run) {
  Open(0, run.started_ns);
}

template <typename Encoder>
void PartWriter<Encoder>::Open(uint64_t number, uint64_t now_ns) {
  part_ = {};
  part_.number = number;
  part_.opened_ns = now_ns;
  stem_ = directory_ + "/cyber_perf_" + std::to_string(now_ns) + "_" +
          std::to_string(run_.pid);
  file_.open(stem_ + Encoder::kFileExtension, std::ios::binary);
  const std::string opening = Encoder::Opening(now_ns);
  Append({opening.data(), opening.size()});
  if constexpr (std::is_same_v<Encoder, event::CompactEncoder>) {
    encoder_.Restart();
  }
  batch_ = encoder_.BeginBatch();
}

template <typename Encoder>
void PartWriter<Encoder>::Append(event::Text bytes) {
  file_.write(bytes.data, static_cast<std::streamsize>(bytes.size));
  part_.size += bytes.size;
}

template <typename Encoder>
void PartWriter<Encoder>::WriteBatch() {
  const event::EncodedBatch batch = batch_->Finish();
  Append(batch.bytes);
  part_.written += batch.events;
  batch_ = encoder_.BeginBatch();
}

template <typename Encoder>
void PartWriter<Encoder>::Rotate(uint64_t now_ns) {
  Close(now_ns, event::PartStatus::kContinued);
  Open(part_.number + 1, now_ns);
}

template <typename Encoder>
void PartWriter<Encoder>::Close(uint64_t now_ns, event::PartStatus status) {
  const std::string closing = Encoder::Closing(now_ns);
  Append({closing.data(), closing.size()});
  file_.close();
  std::ofstream meta(stem_ + ".meta");
  meta << event::FormatMeta(run_, {"6b1f0c52-3a7e-4d19-9c40-5e2d8a71b3f6"},
                            part_, {}, status)
       << std::flush;
  Require(file_.good() && meta.good(), "$TMPDIR has room for the car's trace");
}

template class PartWriter<event::TextEncoder>;
template class PartWriter<event::CompactEncoder>;

void ModuleFiles::WriteBatch(uint64_t now_ns, uint64_t part_bytes) {
  text_.WriteBatch();
  compact_.WriteBatch();
  if (text_.part_bytes() >= part_bytes) {
    text_.Rotate(now_ns);
    compact_.Rotate(now_ns);
  }
}

void ModuleFiles::Close(uint64_t now_ns) {
  WriteBatch(now_ns, /*part_bytes=*/UINT64_MAX);
  text_.Close(now_ns, event::PartStatus::kClosed);
  compact_.Close(now_ns, event::PartStatus::kClosed);
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
