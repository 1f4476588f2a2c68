#ifndef CYBER_TOOLS_CYBER_PERF_HTML_PAGE_HEAD_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_PAGE_HEAD_H_

#include <string>

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Returns a short name for a run: the folder of its traces, and when it began.
std::string NameOfRun(const Report& report);

// Adds the title, the headline figures, the notes and the suggestions.
void AddHead(const Report& report, page::Page* page);

void AddFigure(const std::string& label, const std::string& text,
               bool is_alarming, page::Page* page);
page::Sentence* AddSentence(const std::string& tag, const std::string& text,
                            page::Page* page);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_PAGE_HEAD_H_
