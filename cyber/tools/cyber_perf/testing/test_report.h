#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_REPORT_H_

// For tests: getting a report, and looking things up in it.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/report/analyze.h"
#include "cyber/tools/cyber_perf/testing/test_trace.h"

namespace apollo::cyber::perf {

inline Report ReportOn(const std::string& path,
                       const AnalysisOptions& options = {}) {
  const absl::StatusOr<Report> report = Analyze({path}, options);
  EXPECT_TRUE(report.ok()) << report.status();
  return report.value_or(Report());
}

inline Report ReportOn(const TestDirectory& directory,
                       const AnalysisOptions& options = {}) {
  return ReportOn(directory.path(), options);
}

inline Report ReportOn(const TestTrace& trace,
                       const AnalysisOptions& options = {}) {
  return ReportOn(TestDirectory().Add("a", trace), options);
}

// Fails the test, and gives an empty message, if none has that name.
template <typename Message>
Message Named(const google::protobuf::RepeatedPtrField<Message>& all,
              absl::string_view name) {
  for (const Message& message : all) {
    if (message.name() == name) {
      return message;
    }
  }
  ADD_FAILURE() << "nothing is named " << name;
  return {};
}

// One a line.
inline std::string Warnings(const Report& report) {
  std::string text;
  for (const std::string& warning : report.warnings()) {
    text += warning + "\n";
  }
  return text;
}

inline std::string Findings(const Report& report) {
  std::string text;
  for (const Finding& finding : report.findings()) {
    text += finding.text() + "\n";
  }
  return text;
}

// As exact as a percentile promises to be.
inline testing::Matcher<int64_t> Within1Percent(int64_t ns) {
  return testing::AllOf(testing::Ge(ns - std::abs(ns) / 100),
                        testing::Le(ns + std::abs(ns) / 100));
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_REPORT_H_
