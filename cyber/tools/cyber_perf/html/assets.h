#ifndef CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_

namespace apollo::cyber::perf {

// A rule in BUILD generates these from page.css, and from Chart.js and the
// scripts in this folder.
extern const char kPageStyle[];
extern const char kPageScripts[];

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_
