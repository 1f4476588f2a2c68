#include "cyber/tools/cyber_perf/render/flow_tables.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/pairing/service_pairer.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// A short report keeps room for this many tables on the chains that were asked
// for. With more chains, one of those is an overview.
constexpr size_t kChainsSureOfRoom = 3;

About AboutOf(const Chain& chain) { return {About::kChain, FullNameOf(chain)}; }

class ChainRows {
 public:
  ChainRows(const Report& report, const Chain& chain, Detail detail,
            Section* section)
      : report_(report),
        about_(AboutOf(chain)),
        detail_(detail),
        section_(*section) {}

  void AddHop(const Hop& hop, bool is_first) {
    part_badness_ = Slowness(hop.latency().max_ns());
    std::vector<std::string> remarks;
    if (is_first || hop.estimated()) {
      remarks.emplace_back(is_first ? "transport" : "estimated");
    }
    if (!hop.task().empty()) {
      remarks.push_back("by " + hop.task());
    }
    Cell worst = detail_ == Detail::kFull ? WorstCell(hop.worst()) : Cell();
    if (worst.link) {
      worst.link->length_ns = hop.worst_age_ns();
      remarks.push_back(worst.text);
    }
    section_.AddRow(
        about_,
        Cells{(is_first ? "" : "-> ") + hop.to(), FormatShare(hop.share())} +
            Percentiles(hop.latency()) +
            Cells{CountIfAny(hop.unpaired_outputs()),
                  Cell(absl::StrJoin(remarks, "; "), worst.link)},
        part_badness_);
    if (hop.work().count() > 0) {
      AddPart("     queue", hop.queue());
      AddPart("     work", hop.work());
    } else if (is_first || detail_ == Detail::kBrief) {
      return;
    } else {
      AddPart("     until sent", hop.processing());
    }
    AddPart("     transport", hop.transport());
  }

  void AddEnds(const Chain& chain) {
    part_badness_ = {};
    section_.AddRow(
        about_,
        Cells{"end to end: data age", ""} + Percentiles(chain.latency()) +
            Cells{CountIfAny(chain.unpaired()), WorstCell(chain.worst())},
        std::max(kEndToEnd, BadnessOf(chain)));
    if (chain.reaction().count() > 0) {
      section_.AddRow(about_,
                      PartCells("end to end: reaction", chain.reaction(),
                                WorstCell(chain.worst_reaction())),
                      kEndToEnd);
    }
    for (const ChainEnd& end : chain.first_callbacks()) {
      AddPart("before: callback", end.callback_time(), "by " + end.task());
    }
    for (const ChainEnd& end : chain.last_callbacks()) {
      AddPart("after: queue", end.queue_time(), "of " + end.task());
      AddPart("after: callback", end.callback_time(), "by " + end.task());
    }
  }

 private:
  // A short report keeps these rows before any hop.
  static constexpr Badness kEndToEnd = {Badness::kSlow, INFINITY};

  static Cells PartCells(const std::string& title, const Distribution& times,
                         const Cell& remark) {
    return Cells{title, ""} + Percentiles(times) + Cells{"", remark};
  }

  Cell WorstCell(const Worst& worst) const {
    const MaybeLink link = LinkToMessage(worst);
    return {link ? "worst: " + SeqAndTime(report_, worst) : "", link};
  }

  // Adds a row that has no share of the chain's time, unless it has no samples.
  void AddPart(const std::string& title, const Distribution& times,
               const Cell& remark = {}) {
    if (times.count() > 0) {
      // The parts of a hop rank as that does, so they are shown together.
      section_.AddRow(about_, PartCells(title, times, remark), part_badness_);
      section_.rows.back().is_minor = true;
    }
  }

  const Report& report_;
  const About about_;
  const Detail detail_;
  Section& section_;
  Badness part_badness_;
};

Section OverviewOfChains(const Report& report, Section section) {
  section.Times("Data age").Times("Reaction").Text("Remark", "").Text("Path");
  for (const Chain& chain : report.chains()) {
    const bool is_bound = chain.lower_bound() && !chain.requested().empty();
    section.AddRow(AboutOf(chain),
                   Percentiles(chain.latency(), LinkToMessage(chain.worst())) +
                       Percentiles(chain.reaction(),
                                   LinkToMessage(chain.worst_reaction())) +
                       Cells{chain.estimated() ? "estimated"
                             : is_bound        ? "lower bounds"
                                               : "",
                             absl::StrJoin(chain.channels(), " -> ")},
                   BadnessOf(chain));
  }
  return section;
}

std::vector<Section> MainPathSections(const Report& report, Detail detail) {
  std::vector<Section> sections;
  if (report.chains_size() > 1) {
    sections.push_back(OverviewOfChains(
        report, Section("Main paths (--chain=FIRST,LAST gives the hops of one)",
                        "main path", Importance::kMain)));
  }
  for (const Chain& chain : report.chains()) {
    sections.push_back(ChainSection(report, chain, detail));
    if (detail == Detail::kBrief) {
      break;
    }
  }
  return sections;
}

std::vector<Section> RequestedChainSections(const Report& report,
                                            Detail detail) {
  std::vector<const Chain*> chains(report.chains().pointer_begin(),
                                   report.chains().pointer_end());
  std::vector<Section> sections;
  if (detail == Detail::kBrief && chains.size() > kChainsSureOfRoom) {
    sections.push_back(OverviewOfChains(
        report, Section("Chains", "chain", Importance::kRequested)));
    absl::c_stable_sort(chains, [](const Chain* a, const Chain* b) {
      return BadnessOf(*b) < BadnessOf(*a);
    });
  }
  for (const Chain* chain : chains) {
    const bool is_sure = sections.size() < kChainsSureOfRoom;
    sections.push_back(ChainSection(report, *chain, detail));
    sections.back().importance =
        is_sure ? Importance::kRequested : Importance::kMinor;
  }
  return sections;
}

}  // namespace

std::vector<Section> ChainSections(const Report& report, Detail detail) {
  // A report follows main paths only if no chain was asked for.
  return report.chains().empty() || report.chains(0).requested().empty()
             ? MainPathSections(report, detail)
             : RequestedChainSections(report, detail);
}

Section ChainSection(const Report& report, const Chain& chain, Detail detail) {
  Section section(
      absl::StrFormat("Chain %s (%s%s%s%s)", FullNameOf(chain),
                      Counted(chain.latency().count(), "message"),
                      chain.exact() ? "; exact" : "",
                      chain.estimated() ? "; an estimate" : "",
                      chain.lower_bound() ? "; times are lower bounds" : ""),
      "chain row", Importance::kMain);
  section.Text("Hop")
      .Figure("Share")
      .Times("Time", "p50")
      .Fault("Unpaired")
      .Text("Remark", "");
  section.is_sequence = true;
  ChainRows rows(report, chain, detail, &section);
  for (int i = 0; i < chain.hops_size(); ++i) {
    rows.AddHop(chain.hops(i), /*is_first=*/i == 0);
  }
  rows.AddEnds(chain);
  return section;
}

Section ReadersSection(const Report& report) {
  Section section("Readers: time in the queue and in the callback",
                  "named reader", Importance::kMain);
  section.Name("Channel")
      .Text("Reader")
      .Figure("Callbacks")
      .Fault("Skipped")
      .Fault("Maybe skipped");
  section.Times("Queue").Times("Callback");
  for (const Channel& channel : report.channels()) {
    for (const Consumer& reader : channel.consumers()) {
      section.AddRow(
          {About::kTask, reader.name(), reader.paths(0)},
          Cells{channel.name(), reader.name(), FormatCount(reader.callbacks()),
                FormatCount(reader.skipped()),
                CountIfAny(reader.maybe_skipped())} +
              Percentiles(reader.queue_time(),
                          AfterWait(LinkToCallback(reader.worst_queue()))) +
              Percentiles(reader.callback_time(),
                          LinkToCallback(reader.worst_callback())),
          BadnessOf(reader));
    }
  }
  return section;
}

Section ServicesSection(const Report& report) {
  Section section("Services: round trip", "service", Importance::kSecondary);
  section.Text("Service")
      .Figure("Calls")
      .Fault("Unanswered")
      .Times("Round trip", "p50")
      .Case("Worst")
      .Text("Remark", "");
  for (const Service& service : report.services()) {
    const Worst& worst = service.worst();
    // The caller's run shows the wait for the service, and what the server did.
    // Without it there is only the way of the request.
    const bool has_caller = !service.worst_caller().empty();
    section.AddRow(
        has_caller ? About{About::kTask, service.worst_caller(), worst.path()}
                   : About{About::kChannel,
                           ServiceChannel::RequestsOf(service.name())},
        Cells{service.name(), FormatCount(service.calls()),
              CountIfAny(service.unanswered())} +
            Percentiles(service.round_trip()) +
            Cells{Cell(service.round_trip().count() > 0
                           ? SeqAndTime(report, worst)
                           : "",
                       has_caller ? LinkToRun(worst) : LinkToCallback(worst)),
                  service.estimated() ? "estimated" : ""},
        BadnessOf(service));
  }
  return section;
}

Section EdgesSection(const Report& report) {
  Section section("What feeds what", "edge");
  section.Text("From").Text("To").Figure("Messages").Text("By");
  for (const Edge& edge : report.edges()) {
    section.AddRow(
        {About::kChannel, edge.to()},
        {edge.from(), edge.to(), FormatCount(edge.messages()), edge.task()});
  }
  return section;
}

}  // namespace apollo::cyber::perf
