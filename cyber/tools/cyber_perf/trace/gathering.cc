#include "cyber/tools/cyber_perf/trace/gathering.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"

#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/piped_trace.h"
#include "cyber/tools/cyber_perf/trace/trace_search.h"
#include "cyber/tools/cyber_perf/trace/unpacker.h"

namespace apollo::cyber::perf {

namespace {

using Paths = std::vector<std::string>;

// More threads would only wait for the disk.
constexpr size_t kMaxThreads = 8;

// One trace that is yet to be inspected.
struct Candidate {
  // Its plain and its compressed files, sorted.
  Paths forms;
  bool is_pipe = false;
};

bool HasTraceAmong(const Paths& sorted, const std::string& stem) {
  return absl::c_any_of(event::kTraceFormats, [&](TraceFormat format) {
    const std::string trace = stem + ExtensionOf(format);
    const auto next = absl::c_lower_bound(sorted, trace);
    return next != sorted.end() && absl::StartsWith(*next, trace);
  });
}

class Finder {
 public:
  absl::Status Add(const std::string& path) {
    struct stat status;
    if (IsPipe(path)) {
      AddFile(path, /*is_pipe=*/true);
    } else if (stat(path.c_str(), &status) != 0) {
      const int cause = errno;
      return Error(Printable(path), ": ", std::strerror(cause));
    } else if (S_ISDIR(status.st_mode)) {
      AddDirectory(path);
    } else if (const std::optional<std::string> stem = MetaStem(path)) {
      AddTraceOfMeta(*stem);
    } else {
      AddFile(path);
    }
    return absl::OkStatus();
  }

  const std::vector<Candidate>& candidates() const { return candidates_; }
  const std::vector<Unread>& unread() const { return unread_; }

 private:
  void AddFile(const std::string& path, bool is_pipe = false) {
    if (struct stat status;
        stat(path.c_str(), &status) == 0 &&
        !seen_.emplace(status.st_dev, status.st_ino).second) {
      return;
    }
    const auto [entry, is_new] = by_plain_path_.try_emplace(
        std::string{WithoutCompression(path)}, candidates_.size());
    if (is_new) {
      candidates_.push_back({{}, is_pipe});
    }
    Paths& forms = candidates_[entry->second].forms;
    forms.insert(absl::c_lower_bound(forms, path), path);
  }

  // A shell's * also gives the .meta files, which stand for their traces.
  void AddTraceOfMeta(const std::string& stem) {
    const std::string text = stem + ExtensionOf(TraceFormat::kText);
    Paths forms = StoredForms(stem + ExtensionOf(TraceFormat::kCompact));
    if (forms.empty()) {
      forms = StoredForms(text);
    }
    for (const std::string& form : forms.empty() ? Paths{text} : forms) {
      AddFile(form);
    }
  }

  void AddDirectory(const std::string& directory) {
    const absl::StatusOr<TraceListing> listing = SearchDirectory(directory);
    if (!listing.ok()) {
      unread_.push_back({std::string{listing.status().message()}});
      return;
    }
    const size_t unread_before = unread_.size();
    for (const std::string& error : listing->errors) {
      unread_.push_back({error});
    }
    bool has_traces = false;
    for (const std::string& entry : listing->files) {
      if (TraceStem(entry)) {
        has_traces = true;
        AddFile(entry);
      } else {
        NoteUnreadable(entry, listing->files);
      }
    }
    if (!has_traces && unread_.size() == unread_before) {
      unread_.push_back(
          {Printable(directory) +
           ": no cyber_perf_*.data or .trace file in this directory; record "
           "with CYBER_PERF=full, or give the directory that holds the "
           "traces"});
    }
  }

  // `entry` is not named like a trace, but may show that one is missing.
  void NoteUnreadable(const std::string& entry, const Paths& entries) {
    const std::string shortened =
        std::filesystem::path(entry).replace_extension();
    if (const std::optional<std::string> stem = MetaStem(entry)) {
      if (!HasTraceAmong(entries, *stem)) {
        unread_.push_back(
            {Printable(entry) + ": its trace file is gone", entry});
      }
    } else if (TraceStem(shortened) &&
               StoredForms(std::string{WithoutCompression(shortened)})
                   .empty()) {
      unread_.push_back(
          {Printable(entry) +
               ": the name does not end in .data, .trace, .gz or .zst; if it "
               "is compressed, unpack it first",
           MetaPathOf(*TraceStem(shortened))});
    }
  }

  std::vector<Candidate> candidates_;
  std::map<std::string, size_t> by_plain_path_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::vector<Unread> unread_;
};

std::vector<absl::StatusOr<TraceFile>> InspectAll(
    const std::vector<Candidate>& candidates) {
  std::vector<absl::StatusOr<TraceFile>> files(candidates.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < candidates.size(); i = next++) {
      const auto& [forms, is_pipe] = candidates[i];
      files[i] = is_pipe ? InspectPipe(forms.front()) : InspectBestForm(forms);
    }
  };
  // A plain file takes less time than a thread takes to start.
  const size_t slow = absl::c_count_if(candidates, [](const Candidate& each) {
    return each.is_pipe ||
           CompressionOfName(each.forms.front()) != Compression::kNone;
  });
  const auto threads = std::min<size_t>(
      {std::thread::hardware_concurrency(), kMaxThreads, slow});
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < threads; ++i) {
    helpers.push_back(std::async(work));
  }
  work();
  for (std::future<void>& helper : helpers) {
    helper.get();
  }
  return files;
}

}  // namespace

absl::StatusOr<Gathering> GatherTraces(const Paths& paths) {
  Finder finder;
  for (const std::string& path : paths) {
    CYBER_PERF_RETURN_IF_ERROR(finder.Add(InputPath(path)));
  }
  std::vector<absl::StatusOr<TraceFile>> files =
      InspectAll(finder.candidates());
  CYBER_PERF_RETURN_IF_ERROR(Unpacker::Shared().spool_status());

  Gathering gathering = {{}, finder.unread()};
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].ok()) {
      gathering.traces.push_back(*std::move(files[i]));
    } else {
      const std::optional<std::string> stem =
          TraceStem(finder.candidates()[i].forms.front());
      gathering.unread.push_back({std::string{files[i].status().message()},
                                  stem ? MetaPathOf(*stem) : ""});
    }
  }
  return gathering;
}

}  // namespace apollo::cyber::perf
