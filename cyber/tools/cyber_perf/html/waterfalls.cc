#include "cyber/tools/cyber_perf/html/waterfalls.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/html/subjects.h"
#include "cyber/tools/cyber_perf/render/text_explanation.h"

namespace apollo::cyber::perf {

namespace {

std::string PlaceOf(const Report& report, const Exhibit::Neighbour& run) {
  std::string place = report.processes(run.process()).label();
  if (run.processor() >= 0) {
    absl::StrAppend(&place, ", processor ", run.processor());
  }
  const auto [low, high] = std::minmax({run.first_cpu(), run.last_cpu()});
  if (high >= 0) {
    absl::StrAppend(&place, ", CPU ",
                    low >= 0 && low != high ? absl::StrCat(low, " and ") : "",
                    high);
  }
  return place;
}

void AddLanes(const Report& report, const Exhibit& exhibit,
              page::Waterfall* waterfall) {
  std::map<std::tuple<std::string, std::string, bool>, page::Waterfall::Lane*>
      lanes;
  for (const Exhibit::Neighbour& run : exhibit.neighbours()) {
    const std::string place = PlaceOf(report, run);
    page::Waterfall::Lane*& lane = lanes[{run.task(), place, run.on_the_way()}];
    if (lane == nullptr) {
      lane = waterfall->add_lanes();
      lane->set_task(run.task());
      lane->set_place(place);
      lane->set_on_the_way(run.on_the_way());
    }
    waterfall->set_placed(waterfall->placed() || run.last_cpu() >= 0 ||
                          run.processor() >= 0);
    lane->set_cpu_ns(run.cpu_ns() < 0 || lane->cpu_ns() < 0
                         ? -1
                         : lane->cpu_ns() + static_cast<double>(run.cpu_ns()));
    for (const int64_t stamp_ns : {run.begin_ns(), run.end_ns()}) {
      lane->add_edges_ns(
          static_cast<double>(stamp_ns - exhibit.explanation().at_ns()));
    }
  }
  if (!report.tasks().empty() || !exhibit.neighbours().empty()) {
    waterfall->set_resolution_ns(static_cast<double>(exhibit.resolution_ns()));
  }
  waterfall->set_more_runs(exhibit.more_neighbours());
}

}  // namespace

page::Waterfall WaterfallOf(const Report& report, const Exhibit& exhibit) {
  const Explanation& explanation = exhibit.explanation();
  page::Waterfall waterfall;
  waterfall.set_at_us(PageTime(report, explanation.at_ns()));
  waterfall.set_begin_us(PageTime(report, exhibit.begin_ns()));
  if (explanation.subject() != Explanation::TASK) {
    waterfall.set_seq(explanation.seq());
  }
  waterfall.set_total_ns(static_cast<double>(explanation.total_ns()));
  waterfall.set_usual_ns(static_cast<double>(explanation.usual_ns()));
  waterfall.set_usual(exhibit.usual());
  waterfall.set_reuse(exhibit.reuse());
  waterfall.set_headline(explanation.headline());
  waterfall.add_sentences(explanation.text());
  if (exhibit.notable() && !explanation.cause().group().empty()) {
    waterfall.add_sentences(explanation.cause().group());
  }
  for (const std::string& note : explanation.notes()) {
    waterfall.add_sentences("Note: " + note);
  }
  waterfall.set_steps_title(StepsTitle(explanation));
  for (const Step& source : explanation.steps()) {
    const bool is_cause = explanation.has_cause() &&
                          explanation.cause().step() == waterfall.steps_size();
    page::Waterfall::Step* step = waterfall.add_steps();
    step->set_stage(StageTitle(source));
    step->set_title(TitleOf(source.kind()));
    step->set_length_ns(static_cast<double>(source.length_ns()));
    step->set_usual_ns(static_cast<double>(source.usual_ns()));
    step->set_kind(Step::Kind_Name(source.kind()));
    step->set_cause(is_cause);
  }
  AddLanes(report, exhibit, &waterfall);
  return waterfall;
}

page::Link LinkTo(const Report& report, int subject,
                  const Explanation& explanation) {
  page::Link link;
  link.set_subject(subject);
  link.set_at_us(PageTime(report, explanation.at_ns()));
  link.set_length_ns(static_cast<double>(explanation.total_ns()));
  if (explanation.subject() != Explanation::TASK) {
    link.set_seq(explanation.seq());
  }
  return link;
}

}  // namespace apollo::cyber::perf
