#include "cyber/tools/cyber_perf/render/text_explanation.h"

#include <string>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/table.h"
#include "cyber/tools/cyber_perf/render/text_width.h"

namespace apollo::cyber::perf {

namespace {

void PrintSteps(const Explanation& explanation, std::ostream& out) {
  Table table({"STAGE", "STEP", "TIME>", "USUAL>", ""});
  std::string previous;
  for (int i = 0; i < explanation.steps_size(); ++i) {
    const Step& step = explanation.steps(i);
    const std::string stage = StageTitle(step);
    const bool is_cause =
        explanation.has_cause() && explanation.cause().step() == i;
    table.AddRow({stage == previous ? "" : stage, TitleOf(step.kind()),
                  FormatDuration(step.length_ns()),
                  step.usual_ns() == 0 ? "-" : FormatDuration(step.usual_ns()),
                  is_cause ? "<- cause" : ""});
    previous = stage;
  }
  table.AddRow({"total", "", FormatDuration(explanation.total_ns()),
                FormatDuration(explanation.usual_ns())});
  table.PrintSection(StepsTitle(explanation), out);
}

}  // namespace

const char* TitleOf(Step::Kind kind) {
  switch (kind) {
    case Step::TRANSPORT:
      return "transport";
    case Step::NEXT_TICK:
      return "waiting for the next tick";
    case Step::OVERRUN:
      return "waiting for an overrun to end";
    case Step::QUEUE:
      return "queue";
    case Step::PROCESSOR:
      return "waiting for a processor";
    case Step::WORKER:
      return "waiting for a worker";
    case Step::COMPUTING:
      return "computing";
    case Step::PREEMPTED:
      return "preempted";
    case Step::BLOCKED:
      return "blocked";
    case Step::OFF_CPU:
      return "preempted or blocked";
    case Step::RUNNING:
      return "running";
    case Step::SERVICE:
      return "waiting for a service";
    case Step::SUSPENDED:
      return "suspended";
    case Step::STOPPED:
      return "process stopped";
    default:
      return "waiting or working";
  }
}

std::string StageTitle(const Step& step) {
  return step.stage() + (step.in_worker() ? " (worker)" : "");
}

std::string StepsTitle(const Explanation& explanation) {
  return absl::StrCat(
      "Steps, each beside its median in ",
      explanation.sampled() == explanation.count()
          ? "all "
          : FormatCount(explanation.sampled()) + " of ",
      Counted(explanation.count(),
              explanation.subject() == Explanation::TASK ? "run" : "message"));
}

void PrintExplanation(const Explanation& explanation, std::ostream& out) {
  PrintParagraph("", explanation.headline(), out);
  if (!explanation.steps().empty()) {
    PrintSteps(explanation, out);
  }
  out << '\n';
  PrintParagraph("", explanation.text(), out);
  if (!explanation.cause().group().empty()) {
    PrintParagraph("", explanation.cause().group(), out);
  }
  for (const std::string& note : explanation.notes()) {
    PrintParagraph("Note: ", note, out);
  }
}

}  // namespace apollo::cyber::perf
