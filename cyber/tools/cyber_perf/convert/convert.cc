#include "cyber/tools/cyber_perf/convert/convert.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/convert/compact_to_text.h"
#include "cyber/tools/cyber_perf/convert/new_file.h"
#include "cyber/tools/cyber_perf/convert/plan.h"
#include "cyber/tools/cyber_perf/convert/step_offsets.h"
#include "cyber/tools/cyber_perf/convert/text_to_compact.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/unpacker.h"

namespace apollo::cyber::perf {

namespace {

namespace fs = std::filesystem;

absl::Status About(const fs::path& path, const absl::Status& status) {
  return status.ok() ? status : Error(path.native(), ": ", status.message());
}

absl::StatusOr<std::string> ReadMetaText(const fs::path& path) {
  const auto file = InputFile::Open(path);
  CYBER_PERF_RETURN_IF_ERROR(About(path, file.status()));
  if ((*file)->defect()) {
    return Error(path.native(), ": ", (*file)->defect()->text);
  }
  if ((*file)->size() > kMaxMetaBytes) {
    return Error(path.native(), ": larger than the limit of ",
                 Counted(kMaxMetaBytes, "byte"));
  }
  Block block((*file)->size());
  CYBER_PERF_RETURN_IF_ERROR(About(path, (*file)->Read(0, &block)));
  return std::string(block.view());
}

absl::StatusOr<LeftOut> Copy(const InputFile& input, NewFile* output) {
  Block block(kMaxLineBytes);
  do {
    CYBER_PERF_RETURN_IF_ERROR(input.Read(output->size(), &block));
    output->Append(block.view());
  } while (!block.reaches_end() && output->status().ok());
  return LeftOut();
}

absl::Status Exists(const fs::path& path) {
  return Error(path.native(),
               " exists, and is not replaced; remove it, or choose another "
               "--out");
}

// Writes `text` to `path`, unless a file there has just that. Returns whether
// it wrote it.
absl::StatusOr<bool> PublishMeta(const std::optional<std::string>& text,
                                 const fs::path& path) {
  if (IsTaken(path)) {
    const absl::StatusOr<std::string> existing = ReadMetaText(path);
    if (existing.ok() && *existing == text) {
      return false;
    }
    return Exists(path);
  }
  if (text) {
    NewFile file(path);
    file.Append(*text);
    CYBER_PERF_RETURN_IF_ERROR(file.Close());
    CYBER_PERF_RETURN_IF_ERROR(file.Publish());
  }
  return text.has_value();
}

class Converter {
 public:
  explicit Converter(TraceFormat format) : format_(format) {}

  absl::Status Run(const ConversionJob& job) {
    std::optional<std::string> meta;
    if (!job.meta.empty()) {
      absl::StatusOr<std::string> text = ReadMetaText(job.meta);
      CYBER_PERF_RETURN_IF_ERROR(text.status());
      meta = *std::move(text);
    }
    const fs::path meta_path = job.stem + ".meta";
    if (job.trace_forms.empty()) {
      return PublishMeta(meta, meta_path).status();
    }
    fs::path path = job.stem + ExtensionOf(format_);
    if (IsTaken(path)) {
      return Exists(path);
    }
    // A trace that no report can read is converted all the same, so that the
    // new directory does not look more complete than the old.
    const absl::StatusOr<TraceFile> best = InspectBestForm(job.trace_forms);
    const absl::Status& readable = best.status();
    const std::string& trace = best.ok() ? best->path : job.trace_forms.front();
    if (!readable.ok() && !TraceStem(trace)) {
      return readable;
    }
    auto input = InputFile::Open(trace);
    CYBER_PERF_RETURN_IF_ERROR(About(trace, input.status()));
    // Neither format can say that an archive was cut or damaged. So it is
    // copied, and a report on the copy has the same blind span.
    const std::optional<ArchiveDefect> defect = (*input)->defect();
    if (defect) {
      path = fs::path(job.stem).replace_filename(fs::path(trace).filename());
      input = InputFile::OpenAsStored(trace);
      CYBER_PERF_RETURN_IF_ERROR(About(trace, input.status()));
      CYBER_PERF_RETURN_IF_ERROR(IsTaken(path) ? Exists(path)
                                               : absl::OkStatus());
    }

    StepOffsets steps(meta.value_or(""));
    NewFile output(path);
    const absl::StatusOr<LeftOut> left_out =
        defect ? Copy(**input, &output)
               : Write(trace, **input, &steps, &output);
    CYBER_PERF_RETURN_IF_ERROR(About(trace, left_out.status()));
    CYBER_PERF_RETURN_IF_ERROR(output.Close());

    // A trace must not appear without the .meta file that tells of its drops.
    const absl::StatusOr<bool> is_meta_new = PublishMeta(
        meta ? std::optional(steps.Meta()) : std::nullopt, meta_path);
    CYBER_PERF_RETURN_IF_ERROR(is_meta_new.status());
    if (!output.Publish().ok()) {
      if (std::error_code ignored; *is_meta_new) {
        fs::remove(meta_path, ignored);
      }
      return output.status();
    }
    ++result_.traces;
    result_.bytes_read += (*input)->size();
    result_.bytes_written += output.size();
    if (defect) {
      result_.warnings.push_back(absl::StrCat(
          Printable(trace), ": ", defect->text, ", so it is copied as it is."));
    } else if (!readable.ok()) {
      result_.warnings.push_back(absl::StrCat(readable.message(), "."));
    }
    Note(trace, *left_out);
    return absl::OkStatus();
  }

  Conversion Finish(std::vector<std::string> errors) && {
    if (writer_ids_ + sends_with_causes_ > 0) {
      result_.warnings.push_back(absl::StrCat(
          "A .data file has no place for writer ids or causes, so those of ",
          Counted(writer_ids_, "event"), " and ",
          Counted(sends_with_causes_, "send"),
          " are left out. Keep the .trace files: without them, chains are "
          "estimated."));
    }
    if (usages_ + stops_ > 0) {
      result_.warnings.push_back(absl::StrCat(
          "A .data file has no place for CPU times or for stops of a process, "
          "so the times of ",
          Counted(usages_, "event"), " and ", Counted(stops_, "stop"),
          " are left out. Keep the .trace files: without them, computing is "
          "not told from waiting."));
    }
    result_.errors = std::move(errors);
    return std::move(result_);
  }

 private:
  absl::StatusOr<LeftOut> Write(const std::string& path, const InputFile& input,
                                StepOffsets* steps, NewFile* output) const {
    Block head(std::min<uint64_t>(input.size(), kMaxLineBytes));
    CYBER_PERF_RETURN_IF_ERROR(input.Read(0, &head));
    const TraceFormat format = FormatOf(path, head.bytes());
    if (format == format_) {
      return Copy(input, output);
    }
    if (format == TraceFormat::kCompact) {
      return CompactToText(input, steps, output);
    }
    CYBER_PERF_RETURN_IF_ERROR(TextToCompact(input, steps, output));
    return LeftOut();
  }

  void Note(const std::string& path, const LeftOut& left_out) {
    writer_ids_ += left_out.writer_ids;
    sends_with_causes_ += left_out.sends_with_causes;
    usages_ += left_out.usages;
    stops_ += left_out.stops;
    if (left_out.damaged_places > 0) {
      result_.warnings.push_back(absl::StrCat(
          Printable(path), " is cut or damaged in ",
          Counted(left_out.damaged_places, "place"),
          ". The .data file has a bad line for each, in place of its events."));
    }
  }

  const TraceFormat format_;
  Conversion result_;
  int64_t writer_ids_ = 0;
  int64_t sends_with_causes_ = 0;
  int64_t usages_ = 0;
  int64_t stops_ = 0;
};

}  // namespace

absl::StatusOr<Conversion> Convert(const std::vector<std::string>& paths,
                                   TraceFormat format,
                                   const std::string& directory) {
  absl::StatusOr<ConversionPlan> plan =
      PlanConversion(paths, format, directory);
  CYBER_PERF_RETURN_IF_ERROR(plan.status());
  Converter converter(format);
  for (const ConversionJob& job : plan->jobs) {
    if (const absl::Status status = converter.Run(job); !status.ok()) {
      plan->errors.emplace_back(status.message());
    }
    // So a large archive needs temporary space for only one of its parts.
    Unpacker::Shared().ForgetArchives();
  }
  return std::move(converter).Finish(std::move(plan->errors));
}

}  // namespace apollo::cyber::perf
