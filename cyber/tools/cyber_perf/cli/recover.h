#ifndef CYBER_TOOLS_CYBER_PERF_CLI_RECOVER_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_RECOVER_H_

#include <ostream>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

// Finishes the traces in `directory` whose processes died, and says what it
// did. Returns false, with a line in `error` for each, if some could not be
// finished.
bool RunRecover(const std::string& directory, std::ostream& out,
                std::string* error);

// A warning for each trace among `paths`, or in one of them, that lacks events
// which could be recovered.
std::vector<std::string> RecoveryWarnings(
    const std::vector<std::string>& paths);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_RECOVER_H_
