#include "cyber/tools/cyber_perf/html/html_report.h"

#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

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
)";

}  // namespace

void PrintPage(const page::Page& page, std::ostream& out) {
  // Names from the trace reach the page only in the title and in the JSON. With
  // every '<' escaped, none of them can close its element.
  out << kHead << "<title>"
      << absl::StrReplaceAll(page.title(), {{"&", "&amp;"}, {"<", "&lt;"}})
      << " - cyber_perf</title>\n"
      << R"(<meta name="generator" content="cyber_perf )" << kVersion
      << "\">\n<style>\n"
      << kPageStyle << "</style>\n</head>\n<body>\n"
      << "<noscript>This page needs JavaScript. Without --format=html, "
         "cyber_perf prints its figures as text.</noscript>\n"
      << R"(<script id="data" type="application/json">)";
  const std::string json = ToJson(page, JsonLayout::kSparse);
  const char* escaped = "";
  for (const absl::string_view piece : absl::StrSplit(json, '<')) {
    out << std::exchange(escaped, "\\u003c") << piece;
  }
  out << "</script>\n<script>\n"
      << kPageLibraries << "</script>\n<script type=\"module\">\n"
      << kPageScripts << "</script>\n</body>\n</html>\n";
}

}  // namespace apollo::cyber::perf
