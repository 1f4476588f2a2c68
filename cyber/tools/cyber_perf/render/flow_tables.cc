#include "cyber/tools/cyber_perf/render/flow_tables.h"

#include <string>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/render/cells.h"
#include "cyber/tools/cyber_perf/render/table.h"

namespace apollo::cyber::perf {

namespace {

std::string RemarkOn(const Hop& hop) {
  return absl::StrCat(hop.estimated() ? "estimated" : "",
                      hop.estimated() && !hop.task().empty() ? "; " : "",
                      hop.task().empty() ? "" : "by ", hop.task());
}

// Adds a row that has no share of the chain's time, unless it has no samples.
void AddPart(const std::string& title, const Distribution& times,
             const std::string& remark, Table* table) {
  if (times.count() > 0) {
    table->AddRow(Cells{title, ""} + Percentiles(times) + Cells{"", remark});
  }
}

void AddHop(const Hop& hop, bool brief, Table* table) {
  table->AddRow(Cells{"-> " + hop.to(), FormatShare(hop.share())} +
                Percentiles(hop.latency()) +
                Cells{CountIfAny(hop.unpaired_outputs()), RemarkOn(hop)});
  if (hop.work().count() > 0) {
    AddPart("     queue", hop.queue(), "", table);
    AddPart("     work", hop.work(), "", table);
  } else if (brief) {
    return;
  } else {
    AddPart("     until sent", hop.processing(), "", table);
  }
  AddPart("     transport", hop.transport(), "", table);
}

void PrintChain(const Report& report, const Chain& chain, bool brief,
                std::ostream& out) {
  const auto worst_of = [&](const Distribution& times, const Worst& worst) {
    return times.count() == 0 ? "" : "worst: " + SeqAndTime(report, worst);
  };
  Table table({"HOP", "SHARE>", "p50>", "p99>", "MAX>", "UNPAIRED>", ""});
  const Hop& first = chain.hops(0);
  table.AddRow(Cells{first.to(), FormatShare(first.share())} +
               Percentiles(first.latency()) + Cells{"", "transport"});
  for (int i = 1; i < chain.hops_size(); ++i) {
    AddHop(chain.hops(i), brief, &table);
  }
  table.AddRow(Cells{"end to end: data age", ""} +
               Percentiles(chain.latency()) +
               Cells{CountIfAny(chain.unpaired()),
                     worst_of(chain.latency(), chain.worst())});
  AddPart("end to end: reaction", chain.reaction(),
          worst_of(chain.reaction(), chain.worst_reaction()), &table);
  for (const ChainEnd& end : chain.first_callbacks()) {
    AddPart("before: callback", end.callback_time(), "by " + end.task(),
            &table);
  }
  for (const ChainEnd& end : chain.last_callbacks()) {
    AddPart("after: queue", end.queue_time(), "of " + end.task(), &table);
    AddPart("after: callback", end.callback_time(), "by " + end.task(), &table);
  }
  table.PrintSection(
      absl::StrFormat("Chain %s (%s%s%s%s)",
                      absl::StrJoin(chain.channels(), ","),
                      Counted(chain.latency().count(), "message"),
                      chain.exact() ? "; exact" : "",
                      chain.estimated() ? "; an estimate" : "",
                      chain.lower_bound() ? "; times are lower bounds" : ""),
      out);
}

void PrintMainPaths(const Report& report, std::ostream& out) {
  Table table({"DATA AGE p50>", "p99>", "MAX>", "REACTION p50>", "p99>", "MAX>",
               "", "PATH"});
  for (const Chain& chain : report.chains()) {
    table.AddRow(Percentiles(chain.latency()) + Percentiles(chain.reaction()) +
                 Cells{chain.estimated() ? "estimated" : "",
                       absl::StrJoin(chain.channels(), " -> ")});
  }
  table.PrintSection("Main paths (--chain=FIRST,LAST gives the hops of one)",
                     out);
}

}  // namespace

void PrintChains(const Report& report, bool brief, std::ostream& out) {
  const bool has_main_paths =
      report.chains_size() > 1 && report.chains(0).requested().empty();
  if (has_main_paths) {
    PrintMainPaths(report, out);
  }
  for (const Chain& chain : report.chains()) {
    PrintChain(report, chain, brief, out);
    if (has_main_paths && brief) {
      break;
    }
  }
}

void PrintConsumers(const Report& report, std::ostream& out) {
  Table table({"CHANNEL", "READER", "CALLBACKS>", "SKIPPED>", "MAYBE SKIPPED>",
               "QUEUE p50>", "p99>", "MAX>", "CALLBACK p50>", "p99>", "MAX>"});
  for (const Channel& channel : report.channels()) {
    std::string name = channel.name();
    for (const Consumer& consumer : channel.consumers()) {
      table.AddRow(Cells{name, consumer.name(),
                         FormatCount(consumer.callbacks()),
                         FormatCount(consumer.skipped()),
                         CountIfAny(consumer.maybe_skipped())} +
                   Percentiles(consumer.queue_time()) +
                   Percentiles(consumer.callback_time()));
      name.clear();
    }
  }
  table.PrintSection("Readers: time in the queue and in the callback", out);
}

void PrintServices(const Report& report, std::ostream& out) {
  Table table({"SERVICE", "CALLS>", "UNANSWERED>", "p50>", "p99>", "MAX>",
               "WORST", ""});
  for (const Service& service : report.services()) {
    table.AddRow(
        Cells{service.name(), FormatCount(service.calls()),
              CountIfAny(service.unanswered())} +
        Percentiles(service.round_trip()) +
        Cells{WorstMessage(report, service.round_trip(), service.worst()),
              service.estimated() ? "estimated" : ""});
  }
  table.PrintSection("Services: round trip", out);
}

void PrintEdges(const Report& report, std::ostream& out) {
  Table table({"FROM", "TO", "MESSAGES>", "BY"});
  for (const Edge& edge : report.edges()) {
    table.AddRow(
        {edge.from(), edge.to(), FormatCount(edge.messages()), edge.task()});
  }
  table.PrintSection("What feeds what", out);
}

}  // namespace apollo::cyber::perf
