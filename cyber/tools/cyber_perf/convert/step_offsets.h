#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_STEP_OFFSETS_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_STEP_OFFSETS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

// Rewrites the offsets of the clock steps in the text of a .meta file, for a
// trace that is being converted. Every other byte of the text stays.
class StepOffsets {
 public:
  explicit StepOffsets(std::string meta = "");

  // Returns whether a step that has no new offset yet lies at or before
  // `old_offset`.
  bool IsDue(uint64_t old_offset) const {
    return moved_ < by_offset_.size() &&
           steps_[by_offset_[moved_]].offset <= old_offset;
  }
  // Gives those steps `new_offset`.
  void Move(uint64_t old_offset, uint64_t new_offset);

  // These get and set the offsets as the text spells them, in its order.
  // Spellings that are too many, too few or no numbers are ignored.
  std::vector<std::string> Spellings() const;
  void Respell(const std::vector<std::string>& spellings);

  // Returns the text as it is now.
  std::string Meta() const;

 private:
  struct Step {
    // Where the number is in `meta_`, and what it is there.
    size_t begin;
    size_t end;
    uint64_t offset;
    std::string spelling;
  };

  std::string meta_;
  std::vector<Step> steps_;
  std::vector<size_t> by_offset_;
  size_t moved_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_STEP_OFFSETS_H_
