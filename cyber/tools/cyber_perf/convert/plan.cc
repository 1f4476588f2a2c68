#include "cyber/tools/cyber_perf/convert/plan.h"

#include <filesystem>
#include <iterator>
#include <map>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/convert/new_file.h"
#include "cyber/tools/cyber_perf/trace/piped_trace.h"
#include "cyber/tools/cyber_perf/trace/trace_search.h"
#include "cyber/tools/cyber_perf/trace/unpacker.h"

namespace apollo::cyber::perf {

namespace {

namespace fs = std::filesystem;

// Returns one spelling for all paths that lead to a folder.
fs::path Resolved(const fs::path& folder) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(folder, ignored), ignored) / "";
}

class Planner {
 public:
  Planner(TraceFormat format, fs::path directory)
      : format_(format), directory_(std::move(directory)) {}

  absl::Status AddDirectory(const fs::path& folder) {
    const absl::StatusOr<TraceListing> listing = SearchDirectory(folder);
    CYBER_PERF_RETURN_IF_ERROR(listing.status());
    absl::c_copy(listing->errors, std::back_inserter(errors_));
    const std::string output = Resolved(directory_);
    const bool is_in_output =
        absl::StartsWith(Resolved(folder).native(), output);
    for (const fs::path file : listing->files) {
      // What an earlier call wrote into a subfolder is no input.
      if (!is_in_output &&
          absl::StartsWith(Resolved(file.parent_path()).native(), output)) {
        continue;
      }
      const fs::path stem = fs::path(file).replace_extension();
      if (TraceStem(file.native()) || MetaStem(file.native())) {
        CYBER_PERF_RETURN_IF_ERROR(
            AddFile(file, file.lexically_relative(folder).parent_path()));
      } else if (TraceStem(stem.native()) && !IsTaken(stem)) {
        errors_.push_back(absl::StrCat(file.native(),
                                       ": the name does not end in ",
                                       ".data, .trace, .gz or .zst; if it is "
                                       "compressed, unpack it first"));
      }
    }
    return absl::OkStatus();
  }

  // A .meta file stands for its trace.
  absl::Status AddFile(const fs::path& file, const fs::path& subfolder) {
    const bool is_meta = MetaStem(file.native()).has_value();
    const bool has_stem = is_meta || TraceStem(file.native());
    fs::path stem = std::string{WithoutCompression(file.native())};
    if (has_stem) {
      stem.replace_extension();
    }
    const fs::path source =
        Resolved("." / stem.parent_path()) / stem.filename();
    const absl::StatusOr<ConversionJob*> job =
        JobFor(source, file, subfolder / stem.filename());
    CYBER_PERF_RETURN_IF_ERROR(job.status());
    if (const std::string meta = MetaPathOf(stem); has_stem && IsTaken(meta)) {
      (*job)->meta = meta;
    }
    if (!is_meta) {
      Offer(file, *job);
      return absl::OkStatus();
    }
    for (const TraceFormat format : event::kTraceFormats) {
      for (const std::string& trace :
           StoredForms(stem.native() + ExtensionOf(format))) {
        Offer(trace, *job);
      }
    }
    return absl::OkStatus();
  }

  // Only a file that is named like a trace is found in a directory.
  absl::Status AddPipe(const std::string& path) {
    const absl::StatusOr<TraceFile> file = InspectPipe(path);
    CYBER_PERF_RETURN_IF_ERROR(file.status());
    if (file->archive_defect) {
      return Error(path, ": ", file->archive_defect->text);
    }
    const absl::StatusOr<ConversionJob*> job =
        JobFor(path, path, absl::StrCat("cyber_perf_", file->opening_ns));
    CYBER_PERF_RETURN_IF_ERROR(job.status());
    Offer(path, *job);
    return absl::OkStatus();
  }

  absl::StatusOr<ConversionPlan> Finish() && {
    ConversionPlan plan = {{}, std::move(errors_)};
    bool has_traces = false;
    for (const auto& [stem, part] : parts_) {
      const std::vector<std::string>& forms = part.job.trace_forms;
      has_traces |= !forms.empty();
      // A file that is its own result needs nothing done.
      if (std::error_code ignored;
          forms.empty() ||
          !fs::equivalent(forms.front(), stem + ExtensionOf(format_),
                          ignored)) {
        plan.jobs.push_back(part.job);
      }
    }
    if (!has_traces) {
      plan.errors.emplace_back(
          "found no cyber_perf_*.data or .trace file to convert");
      return Error(absl::StrJoin(plan.errors, "\n"));
    }
    return plan;
  }

 private:
  struct Part {
    // The resolved path of its files, without their extensions.
    fs::path source;
    fs::path first_file;
    ConversionJob job = {};
  };

  // `name` is that of the new files, without their extensions.
  absl::StatusOr<ConversionJob*> JobFor(const fs::path& source,
                                        const fs::path& file,
                                        const fs::path& name) {
    const std::string new_stem = directory_ / name;
    Part& part = parts_.try_emplace(new_stem, Part{source, file}).first->second;
    if (part.source != source) {
      return Error(part.first_file.native(), " and ", file.native(),
                   " would both become ", new_stem, ExtensionOf(format_),
                   "; convert them into different directories");
    }
    part.job.stem = new_stem;
    return &part.job;
  }

  // Of a part that is there in both formats, the wanted one is taken.
  void Offer(const std::string& trace, ConversionJob* job) const {
    std::vector<std::string>& forms = job->trace_forms;
    const absl::string_view plain = WithoutCompression(trace);
    if (!forms.empty() && WithoutCompression(forms.front()) == plain) {
      if (!absl::c_linear_search(forms, trace)) {
        forms.push_back(trace);
        absl::c_sort(forms);
      }
    } else if (forms.empty() || absl::EndsWith(plain, ExtensionOf(format_))) {
      forms = {trace};
    }
  }

  const TraceFormat format_;
  const fs::path directory_;
  // The key is the new stem.
  std::map<std::string, Part> parts_;
  std::vector<std::string> errors_;
};

}  // namespace

absl::StatusOr<ConversionPlan> PlanConversion(
    const std::vector<std::string>& paths, TraceFormat format,
    const std::string& directory) {
  if (std::error_code ignored;
      IsTaken(directory) && !fs::is_directory(directory, ignored)) {
    return Error("--out=", directory, " is not a directory");
  }
  Planner planner(format, directory);
  for (const std::string& path : paths) {
    if (IsPipe(InputPath(path))) {
      CYBER_PERF_RETURN_IF_ERROR(planner.AddPipe(InputPath(path)));
      continue;
    }
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) {
      return Error(path, ": ", error.message());
    }
    CYBER_PERF_RETURN_IF_ERROR(fs::is_directory(status)
                                   ? planner.AddDirectory(path)
                                   : planner.AddFile(path, ""));
  }
  return std::move(planner).Finish();
}

}  // namespace apollo::cyber::perf
