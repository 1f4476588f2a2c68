#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_SENTENCE_LISTS_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_SENTENCE_LISTS_H_

// The parts of a text report that are not tables.

#include <string>

#include "cyber/tools/cyber_perf/render/list_block.h"
#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// With Detail::kBrief, these cut a paragraph at kMaxParagraphLines.

// Returns the summary, how complete the trace is, and what the report covers.
std::string Opening(const Report& report, Detail detail);

ListBlock FindingsList(const Report& report, Detail detail);
// This lacks those that a finding has word for word. With Detail::kFull, it has
// those too that Report.warnings only counts.
ListBlock WarningsList(const Report& report, Detail detail);
ListBlock SuggestedChainsList(const Report& report);
ListBlock NotesList(const Report& report, Detail detail);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_SENTENCE_LISTS_H_
