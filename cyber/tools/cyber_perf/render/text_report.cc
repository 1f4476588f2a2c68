#include "cyber/tools/cyber_perf/render/text_report.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/render/report_parts.h"
#include "cyber/tools/cyber_perf/render/text_width.h"

namespace apollo::cyber::perf {

namespace {

void PrintFindings(const Report& report, std::ostream& out) {
  out << (report.findings().empty() ? "" : "\nFindings\n");
  int number = 0;
  for (const Finding& finding : report.findings()) {
    PrintParagraph(absl::StrCat("  ", ++number, ". "), finding.text(), out);
    if (!finding.command().empty()) {
      out << "     $ " << finding.command() << '\n';
    }
  }
}

template <typename Sentences>
void PrintSentences(const char* title, const Sentences& sentences,
                    std::ostream& out) {
  if (!sentences.empty()) {
    out << '\n' << title << '\n';
  }
  for (const std::string& sentence : sentences) {
    PrintParagraph("  - ", sentence, out);
  }
}

}  // namespace

void PrintTextReport(const Report& report, Detail detail, std::ostream& out) {
  out << Summary(report) << '\n';
  PrintParagraph("", report.completeness().text(), out);
  if (!report.selection().empty()) {
    PrintParagraph("", report.selection(), out);
  }
  PrintFindings(report, out);
  PrintSentences("Warnings", FurtherWarnings(report), out);
  ForEachSection(report, detail,
                 [&](const Section& section) { section.Print(out); });
  const char* title = "\nChains that this trace suggests\n";
  for (const std::string& line : FurtherChains(report)) {
    out << std::exchange(title, "") << "  " << line << '\n';
  }
  PrintSentences("Notes", report.notes(), out);
}

}  // namespace apollo::cyber::perf
