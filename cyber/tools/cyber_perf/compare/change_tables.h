#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_CHANGE_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_CHANGE_TABLES_H_

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/compare/diff.h"
#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

int64_t CountOf(Change::Kind kind, const std::vector<Change>& changes);

// Returns a sentence that counts the changes of each kind.
std::string Summary(const std::vector<Change>& changes);

// Returns a table for each kind of change, the most important first.
std::vector<Section> SectionsOf(const std::vector<Change>& changes);

// Prints those. Without `verbose`, it shortens the table of noise and leaves
// out the small changes.
void PrintChanges(const std::vector<Change>& changes, bool verbose,
                  std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_CHANGE_TABLES_H_
