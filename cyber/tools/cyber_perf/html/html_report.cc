#include "cyber/tools/cyber_perf/html/html_report.h"

#include "absl/strings/str_replace.h"

#include "cyber/tools/cyber_perf/html/assets.h"
#include "cyber/tools/cyber_perf/render/json_report.h"
#include "cyber/tools/cyber_perf/version.h"

namespace apollo::cyber::perf {

namespace {

constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>cyber_perf report</title>
)";

}  // namespace

void PrintHtmlReport(const Report& report, std::ostream& out) {
  out << kHead << R"(<meta name="generator" content="cyber_perf )" << kVersion
      << "\">\n<style>\n"
      << kPageStyle << "</style>\n</head>\n<body>\n"
      << "<noscript>This report needs JavaScript. 'cyber_perf report' prints "
         "it as text.</noscript>\n"
      << R"(<script id="report" type="application/json">)";
  // Names from the trace reach the page only here. With every '<' escaped, none
  // of them can close the script element.
  out << absl::StrReplaceAll(ToJson(report, JsonLayout::kCompact),
                             {{"<", "\\u003c"}})
      << "</script>\n<script>\n"
      << kPageScripts << "</script>\n</body>\n</html>\n";
}

}  // namespace apollo::cyber::perf
