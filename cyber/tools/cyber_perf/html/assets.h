#ifndef CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_

namespace apollo::cyber::perf {

// The files beside this one, and Chart.js; BUILD turns them into constants.
extern const char kPageStyle[];
extern const char kPageScripts[];

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_ASSETS_H_
