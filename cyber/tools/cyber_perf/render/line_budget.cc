#include "cyber/tools/cyber_perf/render/line_budget.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

// Fewer entries are not worth the title and the headings.
constexpr size_t kMinEntries = 3;

size_t EntitledLines(Importance importance) {
  switch (importance) {
    case Importance::kFindings:
      return 60;
    case Importance::kWarnings:
    case Importance::kRequested:
      return 20;
    case Importance::kModules:
      return 30;
    case Importance::kNotes:
    case Importance::kMain:
      return 9;
    case Importance::kSecondary:
      return 7;
    case Importance::kMinor:
      break;
  }
  return 0;
}

class Budget {
 public:
  Budget(const std::vector<const TextBlock*>& blocks, size_t max_lines)
      : blocks_(blocks), max_lines_(max_lines), shown_(blocks.size()) {
    for (const TextBlock* block : blocks) {
      used_lines_ += lines_.emplace_back(CountLines(block->Text(0)));
    }
  }

  // Lets a block show `step` more entries, or as many as it has left. Returns
  // false if it has none left, or if they fit into neither the budget nor
  // `max_block_lines`.
  bool Grow(size_t block, size_t step, size_t max_block_lines = SIZE_MAX) {
    const size_t shown =
        std::min(shown_[block] + step, blocks_[block]->entries());
    if (shown == shown_[block]) {
      return false;
    }
    const size_t lines = CountLines(blocks_[block]->Text(shown));
    const size_t used_lines = used_lines_ - lines_[block] + lines;
    if (lines > max_block_lines || used_lines > max_lines_) {
      return false;
    }
    shown_[block] = shown;
    lines_[block] = lines;
    used_lines_ = used_lines;
    return true;
  }

  // Lets blocks add an entry in turn, while it fits and they show fewer than
  // `wanted` returns.
  void TakeTurns(std::vector<size_t> growing,
                 size_t (*wanted)(const TextBlock&)) {
    while (!growing.empty()) {
      for (const size_t block : std::exchange(growing, {})) {
        if (shown_[block] < wanted(*blocks_[block]) &&
            Grow(block, shown_[block] == 0 ? kMinEntries : 1)) {
          growing.push_back(block);
        }
      }
    }
  }

  const std::vector<size_t>& shown() const { return shown_; }

 private:
  const std::vector<const TextBlock*>& blocks_;
  const size_t max_lines_;
  std::vector<size_t> shown_;
  std::vector<size_t> lines_;
  size_t used_lines_ = 0;
};

}  // namespace

size_t CountLines(absl::string_view text) { return absl::c_count(text, '\n'); }

std::vector<size_t> ShareLines(const std::vector<const TextBlock*>& blocks,
                               size_t max_lines) {
  std::vector<size_t> order(blocks.size());
  absl::c_iota(order, 0);
  absl::c_stable_sort(order, [&](size_t a, size_t b) {
    return blocks[a]->importance() < blocks[b]->importance();
  });
  Budget budget(blocks, max_lines);
  for (const size_t block : order) {
    while (budget.Grow(block, 1, EntitledLines(blocks[block]->importance()))) {
    }
  }
  budget.TakeTurns(order, [](const TextBlock& block) {
    return block.importance() <= Importance::kMain ? block.major_entries() : 0;
  });
  budget.TakeTurns(order,
                   [](const TextBlock& block) { return block.entries(); });
  return budget.shown();
}

}  // namespace apollo::cyber::perf
