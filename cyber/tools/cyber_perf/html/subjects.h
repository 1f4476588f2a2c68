#ifndef CYBER_TOOLS_CYBER_PERF_HTML_SUBJECTS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_SUBJECTS_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/html/room.h"
#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// Returns a stamp as a page gives it. It is cut off, as the text's times are.
inline double PageTime(const Report& report, int64_t stamp_ns) {
  const int64_t whole_us = (stamp_ns - report.origin_ns()) / 1000;
  return static_cast<double>(whole_us);
}

// What a report has on one subject of a page. At most one of the first three is
// set.
struct SubjectSources {
  struct Reading {
    const Channel* channel;
    const Consumer* reader;
  };

  const Chain* chain = nullptr;
  const Channel* channel = nullptr;
  // It is of one program.
  const Task* task = nullptr;
  std::vector<Reading> readings = {};
  std::vector<const Exhibit*> exhibits = {};

  // This is what commands call it, and the title tells programs apart.
  std::string name = {};
  std::string title = {};
  // The processes that it took place in.
  std::set<absl::string_view> paths = {};
};

// Numbers the subjects and the modules of a page.
class SubjectIndex {
 public:
  // Adds them to the page, without their details. Where `room` runs out, the
  // least interesting subjects are left out. The report must outlive this.
  SubjectIndex(const Report& report, Room room, page::Page* page);

  // The name of a task may also be its title.
  std::optional<int> Find(const About& about) const;
  std::optional<int> Find(const Explanation& explanation) const;
  // `path` must be that of a process of the report.
  int ModuleOf(absl::string_view path) const {
    return module_by_path_.at(path);
  }

  // They are in the order of the page's subjects.
  const std::vector<SubjectSources>& sources() const { return sources_; }
  // This counts those that were left out too.
  int count_in_report() const { return count_in_report_; }

 private:
  void AddModules(const Report& report, page::Page* page);
  void Add(SubjectSources sources, Room* room, page::Page* page);

  std::vector<SubjectSources> sources_;
  absl::flat_hash_map<std::pair<About::Kind, std::string>, std::vector<int>>
      by_name_;
  absl::flat_hash_map<absl::string_view, int> module_by_path_;
  int count_in_report_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_SUBJECTS_H_
