#ifndef CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_

namespace apollo::cyber::perf {

// A rule in BUILD generates these from Chart.js and dagre, and from the folder
// `page`.
extern const char kPageStyle[];
extern const char kPageLibraries[];
extern const char kPageScripts[];

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_
