#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_EXPLANATION_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_EXPLANATION_H_

#include <ostream>
#include <string>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// These are the words of the table of steps.
const char* TitleOf(Step::Kind kind);
std::string StageTitle(const Step& step);
std::string StepsTitle(const Explanation& explanation);

// Prints which message or run it is, a table of its steps, and then its cause
// and its notes. It leaves the warnings to the caller.
void PrintExplanation(const Explanation& explanation, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_EXPLANATION_H_
