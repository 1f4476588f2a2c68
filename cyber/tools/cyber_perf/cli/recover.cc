#include "cyber/tools/cyber_perf/cli/recover.h"

#include <filesystem>
#include <map>

#include "cyber/event/recovery.h"
#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

namespace fs = std::filesystem;

std::string Owner(const event::Orphan& orphan) {
  return orphan.process_name + " (pid " + std::to_string(orphan.pid) + ")";
}

std::string Events(const event::Orphan& orphan) {
  return Counted(static_cast<int64_t>(orphan.events), "event");
}

}  // namespace

bool RunRecover(const std::string& directory, std::ostream& out,
                std::string* error) {
  std::error_code cause;
  if (!fs::is_directory(directory, cause)) {
    *error =
        directory + ": " +
        (cause ? cause.message() : "recover takes the directory of a trace");
    return false;
  }
  const std::vector<event::Orphan> orphans = event::Recover(directory);
  if (orphans.empty()) {
    out << "Nothing to recover: no dead process of this user left a buffer for "
        << Printable(directory) << ".\n";
  }
  error->clear();
  for (const event::Orphan& orphan : orphans) {
    if (orphan.error.empty()) {
      out << Printable("Recovered " + Events(orphan) + " of " + Owner(orphan) +
                       " into " + orphan.trace_path)
          << '\n';
    } else {
      *error += (error->empty() ? "" : "\n") + orphan.error;
    }
  }
  out.flush();
  return error->empty();
}

std::vector<std::string> RecoveryWarnings(
    const std::vector<std::string>& paths) {
  std::map<std::string, std::vector<event::Orphan>> by_directory;
  std::map<std::string, std::string> by_buffer;
  for (const std::string& path : paths) {
    std::error_code ignored;
    const bool whole = fs::is_directory(path, ignored);
    const std::string directory =
        whole ? path : fs::absolute(path, ignored).parent_path().string();
    if (by_directory.count(directory) == 0) {
      by_directory[directory] = event::FindOrphans(directory);
    }
    for (const event::Orphan& orphan : by_directory[directory]) {
      if (!whole && !fs::equivalent(path, orphan.trace_path, ignored)) {
        continue;
      }
      if (!orphan.error.empty()) {
        by_buffer[orphan.buffer_path] = orphan.error;
      } else {
        by_buffer[orphan.buffer_path] =
            Owner(orphan) + " died with " + Events(orphan) +
            " not yet in its trace. Before the next reboot, run: cyber_perf "
            "recover " +
            ShellWord(directory);
      }
    }
  }
  std::vector<std::string> warnings;
  for (const auto& [buffer, warning] : by_buffer) {
    warnings.push_back(Printable(warning));
  }
  return warnings;
}

}  // namespace apollo::cyber::perf
