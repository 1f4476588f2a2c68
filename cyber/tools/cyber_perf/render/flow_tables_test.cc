#include "cyber/tools/cyber_perf/render/flow_tables.h"

#include <sstream>

#include "cyber/tools/cyber_perf/testing/test_car.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(FlowTables, ShowAChainsPartsItsReadersAndTheGraph) {
  TestCar car;
  car.skipped_frame = 20;
  AnalysisOptions options;
  options.main_paths = true;
  const Report report = ReportOnAll(car.Traces(), options);
  std::ostringstream out;
  ChainSection(report, report.chains(0), Detail::kBrief).Print(out);
  ReadersSection(report).Print(out);
  EdgesSection(report).Print(out);
  EXPECT_THAT(out.str(),
              HasSubstr("Chain /lidar,/plan,/cmd (250 messages; exact)"));
  for (const char* row :
       {"queue +4.00 ms", "work +150 ms", "reaction +163 ms",
        "after: callback +5.00 ms.* by canbus", "/lidar +planner +49 +1 ",
        "/plan +/cmd +250 +control"}) {
    EXPECT_THAT(out.str(), ContainsRegex(row));
  }
}

}  // namespace
}  // namespace apollo::cyber::perf
