package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

genrule(
    name = "assets_source",
    srcs = [
        "charts.js",
        "page.css",
        "page.js",
        "widgets.js",
        "@chart_js//:chart.min.js",
    ],
    outs = ["assets.cc"],
    cmd = """
        constant() {
          echo "const char apollo::cyber::perf::$$1[] = R\\"embedded("
          awk 1 "$${@:2}"
          echo ')embedded";'
        }
        {
          echo '#include "cyber/tools/cyber_perf/html/assets.h"'
          constant kPageStyle $(location page.css)
          constant kPageScripts $(location @chart_js//:chart.min.js) \\
            $(location widgets.js) $(location charts.js) $(location page.js)
        } > $@
    """,
)

cc_library(
    name = "assets",
    srcs = ["assets.cc"],
    hdrs = ["assets.h"],
    visibility = ["//visibility:private"],
)

cc_library(
    name = "html_report",
    srcs = ["html_report.cc"],
    hdrs = ["html_report.h"],
    deps = [
        ":assets",
        "//cyber/tools/cyber_perf/render:json_report",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
        "//cyber/tools/cyber_perf:version",
    ],
)

sh_test(
    name = "browser_test",
    size = "medium",
    srcs = ["browser_test.sh"],
    args = [
        "$(location //cyber/tools/cyber_perf)",
        "$(location browser_test.js)",
    ],
    data = [
        "browser_test.js",
        "//cyber/tools/cyber_perf",
        "//cyber/tools/cyber_perf/testdata:traces",
    ],
)
