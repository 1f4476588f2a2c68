#include "cyber/tools/cyber_perf/render/text_report.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/line_budget.h"
#include "cyber/tools/cyber_perf/render/list_block.h"
#include "cyber/tools/cyber_perf/render/module_table.h"
#include "cyber/tools/cyber_perf/render/report_parts.h"
#include "cyber/tools/cyber_perf/render/sentence_lists.h"
#include "cyber/tools/cyber_perf/render/table_block.h"

namespace apollo::cyber::perf {

namespace {

// Returns the name of the worst of some channels or tasks, which must not be
// empty.
template <typename Subjects>
const std::string& NameOfWorst(const Subjects& subjects) {
  return absl::c_max_element(subjects,
                             [](const auto& a, const auto& b) {
                               return BadnessOf(a) < BadnessOf(b);
                             })
      ->name();
}

// The commands narrow the report to what is worst.
std::string CommandsForMore(const Report& report, const Section& modules,
                            const ReportArguments& arguments) {
  std::string text;
  const auto add = [&](const char* purpose, const std::string& flag,
                       const std::string& rest) {
    absl::StrAppend(&text, "  ", purpose, "  $ cyber_perf report ",
                    Printable(flag + " " + rest), "\n");
  };
  add("Everything: ", "--verbose", arguments.same);
  if (modules.rows.size() > 1) {
    add("One module: ", "--module=" + ShellWord(modules.rows[0].about.name),
        arguments.whole_system);
  }
  if (!report.channels().empty()) {
    add("One channel:", "--name=" + ShellWord(NameOfWorst(report.channels())),
        arguments.whole_system);
  }
  if (!report.tasks().empty()) {
    add("One task:   ", "--name=" + ShellWord(NameOfWorst(report.tasks())),
        arguments.whole_system);
  }
  return text;
}

class ShortReport {
 public:
  ShortReport(const Report& report, const ReportArguments& arguments)
      : opening_(Opening(report, Detail::kBrief)),
        findings_(FindingsList(report, Detail::kBrief)),
        warnings_(WarningsList(report, Detail::kBrief)),
        suggestions_(SuggestedChainsList(report)),
        notes_(NotesList(report, Detail::kBrief)) {
    const Section modules = ModulesSection(report, arguments.module_globs);
    commands_ = CommandsForMore(report, modules, arguments);
    tables_.emplace_back(modules);
    ForEachSection(report, Detail::kBrief, [&](Section section) {
      tables_.emplace_back(std::move(section));
    });
    blocks_ = {&findings_, &warnings_};
    for (const TableBlock& table : tables_) {
      blocks_.push_back(&table);
    }
    blocks_.insert(blocks_.end(), {&suggestions_, &notes_});
  }
  ShortReport(const ShortReport&) = delete;
  ShortReport& operator=(const ShortReport&) = delete;

  std::string Text() const {
    if (std::optional<std::string> whole = WholeIfItFits()) {
      return *std::move(whole);
    }
    // The ending grows with each table that gets no room, so the blocks may
    // have to give lines back. Without any entry all fits, because every
    // paragraph that is left has a limit.
    size_t room =
        kMaxShortReportLines - CountLines(opening_ + Ending(AllEntries()));
    for (;; --room) {
      const std::vector<size_t> shown = ShareLines(blocks_, room);
      std::string text = Body(shown) + Ending(shown);
      if (CountLines(text) <= kMaxShortReportLines || room == 0) {
        return text;
      }
    }
  }

 private:
  // The findings and the warnings come before the tables in `blocks_`.
  static constexpr size_t kFirstTable = 2;

  std::vector<size_t> AllEntries() const {
    std::vector<size_t> entries;
    entries.reserve(blocks_.size());
    for (const TextBlock* block : blocks_) {
      entries.push_back(block->entries());
    }
    return entries;
  }

  std::optional<std::string> WholeIfItFits() const {
    const std::vector<size_t> all = AllEntries();
    if (absl::c_accumulate(all, size_t{0}) > kMaxShortReportLines) {
      return std::nullopt;
    }
    std::string text = Body(all);
    return CountLines(text) <= kMaxShortReportLines
               ? std::optional(std::move(text))
               : std::nullopt;
  }

  std::string Body(const std::vector<size_t>& shown) const {
    std::string text = opening_;
    for (size_t i = 0; i < blocks_.size(); ++i) {
      text += blocks_[i]->Text(shown[i]);
    }
    return text;
  }

  // Counts the rows of the tables that are not shown at all. Those of several
  // chains are counted together.
  std::string Ending(const std::vector<size_t>& shown) const {
    std::vector<std::pair<std::string, int64_t>> counts;
    for (size_t i = 0; i < tables_.size(); ++i) {
      const TableBlock& table = tables_[i];
      if (shown[kFirstTable + i] == 0 && table.entries() > 0) {
        if (counts.empty() || counts.back().first != table.noun()) {
          counts.emplace_back(table.noun(), 0);
        }
        counts.back().second += table.CountSubjects();
      }
    }
    const auto append = [](std::string* out, const auto& noun_and_count) {
      *out += Counted(noun_and_count.second, noun_and_count.first);
    };
    return absl::StrCat(
        "\nTo see the rest\n",
        counts.empty()
            ? ""
            : Paragraph("  ",
                        "No room was left for " +
                            absl::StrJoin(counts, ", ", append) + ".",
                        kMaxParagraphLines),
        commands_);
  }

  const std::string opening_;
  const ListBlock findings_;
  const ListBlock warnings_;
  const ListBlock suggestions_;
  const ListBlock notes_;
  std::vector<TableBlock> tables_;
  // All of those, in the order in which they are printed.
  std::vector<const TextBlock*> blocks_;
  std::string commands_;
};

}  // namespace

void PrintShortReport(const Report& report, const ReportArguments& arguments,
                      std::ostream& out) {
  out << ShortReport(report, arguments).Text();
}

void PrintFullReport(const Report& report, const ReportArguments& arguments,
                     std::ostream& out) {
  const auto print = [&](const ListBlock& list) {
    out << list.Text(list.entries());
  };
  out << Opening(report, Detail::kFull);
  print(FindingsList(report, Detail::kFull));
  print(WarningsList(report, Detail::kFull));
  ModulesSection(report, arguments.module_globs).Print(out);
  ForEachSection(report, Detail::kFull,
                 [&](const Section& section) { section.Print(out); });
  print(SuggestedChainsList(report));
  print(NotesList(report, Detail::kFull));
}

}  // namespace apollo::cyber::perf
