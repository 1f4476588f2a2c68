#include "cyber/tools/cyber_perf/render/sentence_lists.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/render/report_parts.h"

namespace apollo::cyber::perf {

namespace {

size_t MaxLines(Detail detail) {
  return detail == Detail::kBrief ? kMaxParagraphLines : SIZE_MAX;
}

std::string Bullet(const std::string& text, Detail detail) {
  return Paragraph("  - ", text, MaxLines(detail));
}

}  // namespace

std::string Opening(const Report& report, Detail detail) {
  return absl::StrCat(
      Summary(report), "\n",
      Paragraph("", report.completeness().text(), MaxLines(detail)),
      report.selection().empty()
          ? ""
          : Paragraph("", report.selection(), MaxLines(detail)));
}

ListBlock FindingsList(const Report& report, Detail detail) {
  ListBlock::Topic all;
  for (const Finding& finding : report.findings()) {
    const std::string number = absl::StrCat("  ", all.entries.size() + 1, ". ");
    all.entries.push_back(Paragraph(number, finding.text(), MaxLines(detail)) +
                          (finding.command().empty()
                               ? ""
                               : "     $ " + finding.command() + "\n"));
  }
  return {"Findings", Importance::kFindings, {std::move(all)}};
}

ListBlock WarningsList(const Report& report, Detail detail) {
  // Advice comes first, since it may have to be followed before a reboot.
  std::vector<ListBlock::Topic> topics = {{"recovery or --name", {}}};
  int grouped = 0;
  for (const WarningGroup& group : report.warning_groups()) {
    ListBlock::Topic& topic = topics.emplace_back();
    topic.name = group.topic();
    for (int i = 0; i < group.texts_size(); ++i) {
      if (IsInAFinding(report, group.texts(i))) {
        continue;
      }
      if (detail == Detail::kFull || i < group.listed()) {
        topic.entries.push_back(Bullet(group.texts(i), detail));
      } else {
        ++topic.omitted;
      }
    }
    grouped += group.listed();
  }
  for (int i = grouped; i < report.warnings_size(); ++i) {
    topics.front().entries.push_back(Bullet(report.warnings(i), detail));
  }
  return {"Warnings", Importance::kWarnings, std::move(topics)};
}

ListBlock SuggestedChainsList(const Report& report) {
  ListBlock::Topic all;
  for (const std::string& line : FurtherChains(report)) {
    all.entries.push_back("  " + line + "\n");
  }
  return {"Chains that this trace suggests",
          Importance::kSecondary,
          {std::move(all)}};
}

ListBlock NotesList(const Report& report, Detail detail) {
  ListBlock::Topic all;
  for (const std::string& note : report.notes()) {
    all.entries.push_back(Bullet(note, detail));
  }
  return {"Notes", Importance::kNotes, {std::move(all)}};
}

}  // namespace apollo::cyber::perf
