#include "cyber/tools/cyber_perf/html/page_head.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/render/report_parts.h"

namespace apollo::cyber::perf {

namespace {

// A count of 0 is a claim, and is made only if nothing can be hidden.
void AddCount(const char* noun, const std::string& rest, int64_t count,
              bool is_whole, page::Page* page) {
  AddFigure(absl::StrCat(noun, count == 1 ? " " : "s ", rest),
            is_whole    ? FormatCount(count)
            : count > 0 ? "at least " + FormatCount(count)
                        : "unknown",
            count > 0, page);
}

void AddLosses(const Report& report, page::Page* page) {
  int64_t lost = 0;
  int64_t skipped = 0;
  bool has_latencies = false;
  bool has_readers = false;
  bool knows_losses = true;
  bool knows_skips = true;
  for (const Channel& channel : report.channels()) {
    lost += channel.lost();
    skipped += channel.skipped();
    has_latencies |= channel.latency().count() > 0;
    knows_losses &= channel.maybe_lost() == 0 && !channel.has_deaf_start() &&
                    (channel.readers().empty() || !channel.has_loss_unseen());
    for (const Consumer& reader : channel.consumers()) {
      has_readers = true;
      knows_skips &= reader.maybe_skipped() == 0 && !reader.has_stall() &&
                     !reader.has_unseen();
    }
  }
  const char* const where =
      report.selection().empty() ? "" : " in this selection";
  AddCount("message", absl::StrCat("lost", where), lost,
           has_latencies && knows_losses, page);
  if (has_readers) {
    AddCount("message", absl::StrCat("skipped", where), skipped, knows_skips,
             page);
  }
}

// The sends that a gap in a seq shows may be among the dropped events.
void AddMissingEvents(const Report& report, page::Page* page) {
  int64_t dropped = 0;
  int64_t unrecorded = 0;
  bool is_whole =
      absl::c_all_of(report.blind_spans(), [](const BlindSpan& blind) {
        return blind.cause() == BlindSpan::DROPPED;
      });
  for (const File& file : report.files()) {
    dropped = SaturatingAdd(dropped, file.dropped());
    is_whole &= file.has_meta() && !file.end_missing();
  }
  for (const Channel& channel : report.channels()) {
    unrecorded = SaturatingAdd(unrecorded, channel.unrecorded_sends());
  }
  AddCount("event", "missing", std::max(dropped, unrecorded),
           is_whole && unrecorded <= dropped, page);
}

}  // namespace

std::string NameOfRun(const Report& report) {
  namespace fs = std::filesystem;
  std::optional<fs::path> common;
  for (const Process& process : report.processes()) {
    std::error_code ignored;
    const fs::path folder =
        fs::absolute(process.path(), ignored).lexically_normal().parent_path();
    common = common.value_or(folder);
    while (common->has_relative_path() &&
           absl::c_mismatch(*common, folder).first != common->end()) {
      common = common->parent_path();
    }
  }
  constexpr size_t kUpToSeconds = sizeof("2031-05-04T12:00:00") - 1;
  const std::string folder = Printable(common.value_or("").filename().string());
  return absl::StrCat(folder, folder.empty() ? "" : ", ",
                      Time(static_cast<uint64_t>(report.origin_ns()))
                          .ToRfc3339()
                          .substr(0, kUpToSeconds),
                      "Z");
}

void AddHead(const Report& report, page::Page* page) {
  page->set_title(NameOfRun(report));
  page->set_summary(Summary(report));
  page->set_selection(report.selection());
  AddFigure("traced", FormatDuration(RecordedNs(report)), /*is_alarming=*/false,
            page);
  AddLosses(report, page);
  AddMissingEvents(report, page);
  for (const std::string& line : FurtherChains(report)) {
    page->add_suggestions(line);
  }
  *page->mutable_notes() = report.notes();
}

void AddFigure(const std::string& label, const std::string& text,
               bool is_alarming, page::Page* page) {
  page::Figure* figure = page->add_figures();
  figure->set_label(label);
  figure->set_text(text);
  figure->set_alarming(is_alarming);
}

page::Sentence* AddSentence(const std::string& tag, const std::string& text,
                            page::Page* page) {
  page::Sentence* sentence = page->add_findings();
  sentence->set_tag(tag);
  sentence->set_text(text);
  return sentence;
}

}  // namespace apollo::cyber::perf
