#ifndef CYBER_BENCHMARKS_ANALYSER_CAR_FILES_H_
#define CYBER_BENCHMARKS_ANALYSER_CAR_FILES_H_

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

#include "cyber/event/format/compact_encoder.h"
#include "cyber/event/format/part_info.h"
#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

// Writes the parts of one process with the recorder's own encoder, as the
// recorder would: a batch every 40 ms, and a .meta file for each part.
template <typename Encoder>
class PartWriter {
 public:
  PartWriter(const std::string& directory, const event::RunInfo& run);
  PartWriter(const PartWriter&) = delete;  // The batch refers to the encoder.

  // Takes any of the fields in encoding.h.
  template <typename Fields>
  void Add(const Fields& fields) {
    batch_->Add(fields);
  }
  void WriteBatch();

  // These two come directly after WriteBatch().
  void Rotate(uint64_t now_ns);
  void Close(uint64_t now_ns, event::PartStatus status);

  uint64_t part_bytes() const { return part_.size; }

 private:
  void Open(uint64_t number, uint64_t now_ns);
  void Append(event::Text bytes);

  const std::string directory_;
  const event::RunInfo run_;
  Encoder encoder_;
  std::optional<typename Encoder::BatchBuilder> batch_;
  event::PartInfo part_ = {};
  std::string stem_;
  std::ofstream file_;
};

// Writes one module's trace in both formats, with parts that end together.
class ModuleFiles {
 public:
  ModuleFiles(const std::string& text_directory,
              const std::string& compact_directory, const event::RunInfo& run)
      : text_(text_directory, run), compact_(compact_directory, run) {}

  template <typename Fields>
  void Add(const Fields& fields) {
    text_.Add(fields);
    compact_.Add(fields);
  }
  // Starts another part if the text has reached `part_bytes`.
  void WriteBatch(uint64_t now_ns, uint64_t part_bytes);
  void Close(uint64_t now_ns);

 private:
  PartWriter<event::TextEncoder> text_;
  PartWriter<event::CompactEncoder> compact_;
};

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_ANALYSER_CAR_FILES_H_
