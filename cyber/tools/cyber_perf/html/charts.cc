#include "cyber/tools/cyber_perf/html/charts.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/figures/task_figures.h"
#include "cyber/tools/cyber_perf/html/breaks.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxBreaks = 200;
constexpr int64_t kManyPeriods = 10;

// More digits would only make the page larger.
double FourDigits(double value) {
  if (value <= 0) {
    return value;
  }
  const double scale =
      std::pow(10, std::max(0.0, 3 - std::floor(std::log10(value))));
  return std::round(value * scale) / scale;
}

// Returns the steps that have samples. A reader's task runs once more after its
// work, to find no message. A step with only that run is left out, since a line
// through it would zigzag.
std::vector<int> StepsWithWork(const Series& series) {
  constexpr int64_t kBriefNs = TaskCounts::kEmptyRunNs;
  const auto is_empty_run = [&](int step, int previous) {
    return series.max_seq().empty() && series.max_ns(step) < kBriefNs &&
           series.max_ns(step) < series.max_ns(previous) &&
           series.max_at_ns(step) - series.max_at_ns(previous) -
                   series.max_ns(previous) <
               kBriefNs;
  };
  std::vector<int> steps;
  for (int step = 0; step < series.count_size(); ++step) {
    if (series.count(step) > 0 &&
        (steps.empty() || !is_empty_run(step, steps.back()))) {
      steps.push_back(step);
    }
  }
  return steps;
}

std::vector<TimeSpan> SpansOf(const std::vector<Break>& breaks) {
  std::vector<TimeSpan> spans;
  for (const Break& each : breaks) {
    spans.push_back(each.span);
  }
  return spans;
}

// Returns the usual time from one beginning of a task's work to the next, or 0.
int64_t PeriodOf(const Task& task) {
  if (task.period_ns() > 0) {
    return task.period_ns();
  }
  const Series& runs = task.run_over_time();
  std::vector<int64_t> intervals_ns;
  const std::vector<int> busy = StepsWithWork(runs);
  for (size_t i = 1; i < busy.size(); ++i) {
    intervals_ns.push_back(runs.max_at_ns(busy[i]) -
                           runs.max_at_ns(busy[i - 1]));
  }
  const auto steps = static_cast<int64_t>(busy.size());
  const int64_t works =
      task.activations() > 0 ? task.activations() : task.runs();
  // Where steps hold many runs, the intervals are only those of the steps.
  if (intervals_ns.empty() || works > 2 * steps) {
    return works > 0 ? Prorated(runs.step_ns(), steps, works) : 0;
  }
  const auto median =
      intervals_ns.begin() + static_cast<ptrdiff_t>(intervals_ns.size() / 2);
  absl::c_nth_element(intervals_ns, median);
  return *median;
}

class Charts {
 public:
  Charts(const Report& report, const SubjectSources& sources,
         page::Details* details)
      : report_(report),
        details_(*details),
        breaks_(UnseenBreaks(report, sources.paths)),
        unseen_(SpansOf(breaks_)) {}

  void Add(const Chain& chain) {
    AddPeaks("Reaction time", chain.reaction_over_time());
    AddHistogram("Reaction time", chain.reaction());
    // If each input leads to one output, the two are the same.
    if (chain.latency().count() != chain.reaction().count()) {
      AddPeaks("Data age", chain.latency_over_time());
      AddHistogram("Data age", chain.latency());
    }
    AddBreakdown("Hops of the data age", chain.hops(), [](const Hop& hop) {
      return (hop.from() == hop.to() ? "" : "-> ") + hop.to();
    });
    AddBreaks(EmptyBreaks(report_, chain, unseen_));
  }

  void Add(const Channel& channel) {
    AddPeaks("Latency", channel.latency_over_time());
    const Series& messages = channel.messages_over_time();
    AddLevels("Rate", page::Levels::RATE, messages,
              [&](int step) { return FourDigits(messages.rate_hz(step)); });
    const Series& missed = channel.missed_over_time();
    AddLevels(channel.maybe_lost() > 0 ? "Lost or maybe lost" : "Lost",
              page::Levels::COUNT, missed, [&](int step) {
                return static_cast<double>(missed.count(step));
              });
    AddHistogram("Latency", channel.latency());
    AddBreakdown("Stages", channel.stages(), [](const Stage& stage) {
      return stage.from() + " -> " + stage.to();
    });
    AddBreaks(EmptyBreaks(report_, channel, unseen_));
  }

  void Add(const Task& task) {
    const Series& runs = task.run_over_time();
    AddPeaks("Longest run", runs);
    AddLoad(task);
    details_.set_load(FourDigits(task.load()));
    details_.set_on_thread(task.on_thread());
    AddHistogram("Run time", task.run_time());
    AddHistogram("Wait", task.wait());
    AddHistogram("Activation", task.activation_time());
    AddBreaks(EmptyBreaks(report_, task, unseen_));
  }

  void Add(const SubjectSources::Reading& reading) {
    const std::string of = " for " + reading.channel->name();
    AddHistogram("Queue" + of, reading.reader->queue_time());
    AddHistogram("Callback" + of, reading.reader->callback_time());
  }

  void Finish() {
    absl::c_stable_sort(breaks_, [](const Break& a, const Break& b) {
      return a.span.length_ns() > b.span.length_ns();
    });
    breaks_.resize(std::min(breaks_.size(), kMaxBreaks));
    for (const auto& [span, text, is_unseen] : breaks_) {
      page::Break* added = details_.add_breaks();
      added->set_begin_us(PageTime(report_, span.begin_ns));
      added->set_end_us(PageTime(report_, span.end_ns));
      added->set_text(text);
      added->set_unseen(is_unseen);
    }
  }

 private:
  void AddBreaks(const std::vector<Break>& breaks) {
    breaks_.insert(breaks_.end(), breaks.begin(), breaks.end());
  }

  void AddLoad(const Task& task) {
    std::vector<TimeSpan> spans = SpansOf(breaks_);
    for (const std::string& path : task.paths()) {
      const Process& process = ProcessAt(report_, path);
      spans.push_back(TimeSpan{process.begin_ns(), process.end_ns()}.Within(
          {report_.begin_ns(), report_.end_ns()}));
    }
    const SpanSet lived_or_unseen(std::move(spans));
    const Series& runs = task.run_over_time();
    const int64_t period_ns = PeriodOf(task);
    details_.set_period_us(static_cast<double>(period_ns) / 1000);
    AddLevels("Load", page::Levels::LOAD, runs, [&](int step) {
      const TimeSpan span = SpanOfStep(runs, step);
      const int64_t seen_ns =
          lived_or_unseen.LengthWithin(span) - unseen_.LengthWithin(span);
      // A sliver of a step would show a wild load.
      const bool is_sliver = seen_ns <= span.length_ns() / 2 &&
                             seen_ns / kManyPeriods <= period_ns;
      return is_sliver ? -1
                       : FourDigits(static_cast<double>(runs.sum_ns(step)) /
                                    static_cast<double>(seen_ns));
    });
  }

  void AddPeaks(const char* title, const Series& series) {
    page::Peaks peaks;
    peaks.set_title(title);
    peaks.set_step_us(static_cast<double>(series.step_ns()) / 1000);
    // The mean of a task's runs says little, since many find nothing to do.
    const bool has_means =
        !series.max_seq().empty() &&
        absl::c_any_of(series.count(), [](int64_t count) { return count > 1; });
    for (const int step : StepsWithWork(series)) {
      peaks.add_at_us(PageTime(report_, series.max_at_ns(step)));
      peaks.add_max_ns(static_cast<double>(series.max_ns(step)));
      if (!series.max_seq().empty()) {
        peaks.add_seq(series.max_seq(step));
      }
      if (has_means) {
        const int64_t mean_ns = series.sum_ns(step) / series.count(step);
        peaks.add_count(static_cast<double>(series.count(step)));
        peaks.add_mean_ns(static_cast<double>(mean_ns));
      }
    }
    if (!peaks.at_us().empty()) {
      *details_.add_peaks() = std::move(peaks);
    }
  }

  template <typename ValueAt>
  void AddLevels(const char* title, page::Levels::Unit unit,
                 const Series& series, ValueAt value_at) {
    page::Levels levels;
    levels.set_title(title);
    levels.set_unit(unit);
    levels.set_begin_us(PageTime(report_, series.begin_ns()));
    levels.set_step_us(static_cast<double>(series.step_ns()) / 1000);
    for (int step = 0; step < series.count_size(); ++step) {
      levels.add_values(value_at(step));
    }
    if (absl::c_any_of(levels.values(),
                       [](double value) { return value > 0; })) {
      *details_.add_levels() = std::move(levels);
    }
  }

  void AddHistogram(const std::string& title, const Distribution& values) {
    if (!values.histogram().empty()) {
      page::Histogram* histogram = details_.add_histograms();
      histogram->set_title(title);
      *histogram->add_runs() = BinsOf(values);
    }
  }

  template <typename Parts, typename NameOfPart>
  void AddBreakdown(const char* title, const Parts& parts, NameOfPart name_of) {
    page::Breakdown breakdown;
    breakdown.set_title(title);
    for (const auto& source : parts) {
      if (source.latency().count() > 0) {
        page::Breakdown::Part* part = breakdown.add_parts();
        part->set_name(name_of(source));
        part->set_mean_ns(static_cast<double>(source.latency().mean_ns()));
        part->set_p99_ns(static_cast<double>(source.latency().p99_ns()));
      }
    }
    if (breakdown.parts_size() > 1) {
      *details_.add_breakdowns() = std::move(breakdown);
    }
  }

  const Report& report_;
  page::Details& details_;
  std::vector<Break> breaks_;
  const SpanSet unseen_;
};

}  // namespace

void AddCharts(const Report& report, const SubjectSources& sources,
               page::Details* details) {
  Charts charts(report, sources, details);
  if (sources.chain != nullptr) {
    charts.Add(*sources.chain);
  } else if (sources.channel != nullptr) {
    charts.Add(*sources.channel);
  } else if (sources.task != nullptr) {
    charts.Add(*sources.task);
  }
  for (const SubjectSources::Reading& reading : sources.readings) {
    charts.Add(reading);
  }
  charts.Finish();
}

page::Histogram::Bins BinsOf(const Distribution& values) {
  page::Histogram::Bins bins;
  for (const Distribution::Bucket& bucket : values.histogram()) {
    const auto count = static_cast<double>(bucket.count());
    if (bucket.low_ns() <= 0) {
      bins.set_least(bins.least() + count);
      continue;
    }
    // A positive bucket begins at 8 ns or more.
    const int doubling = 63 - __builtin_clzll(bucket.low_ns());
    const int bin =
        doubling * 8 + static_cast<int>(bucket.low_ns() >> (doubling - 3) & 7);
    if (bins.counts().empty()) {
      bins.set_first(bin);
    }
    bins.mutable_counts()->Resize(bin - bins.first(), 0);
    bins.add_counts(count);
  }
  return bins;
}

}  // namespace apollo::cyber::perf
