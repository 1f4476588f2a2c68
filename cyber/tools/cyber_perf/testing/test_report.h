#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_REPORT_H_

// For tests: getting a report, and looking things up in it.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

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

// On the channel /a, seq n goes out or arrives at n * 10 ms, plus `offset_ns`.
inline void SendAll(int first, int last, TestTrace* trace,
                    int64_t offset_ns = 0) {
  for (int seq = first; seq <= last; ++seq) {
    trace->Send("/a", seq, seq * 10 * kMs + offset_ns);
  }
}

inline void ReceiveAll(int first, int last, TestTrace* trace,
                       int64_t offset_ns = kMs) {
  for (int seq = first; seq <= last; ++seq) {
    trace->Receive("/a", seq, seq * 10 * kMs + offset_ns);
  }
}

// The processes are named by their position: cyber_perf_0.data and so on.
inline Report ReportOnAll(const std::vector<TestTrace>& traces,
                          const AnalysisOptions& options = {}) {
  const TestDirectory directory;
  for (size_t i = 0; i < traces.size(); ++i) {
    directory.Add(std::to_string(i), traces[i]);
  }
  return ReportOn(directory, options);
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

// These two give one sentence a line.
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

// Matches as exactly as a percentile promises to be.
inline testing::Matcher<int64_t> Within1Percent(int64_t ns) {
  return testing::AllOf(testing::Ge(ns - std::abs(ns) / 100),
                        testing::Le(ns + std::abs(ns) / 100));
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_REPORT_H_
