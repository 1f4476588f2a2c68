# Prints a report as one HTML page with charts.
cc_library(
    name = "html",
    srcs = glob(["*.cc"]) + [":assets_source"],
    hdrs = glob(["*.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        "//cyber/tools/cyber_perf:version",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/render",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
    ],
)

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
        "//cyber/tools/cyber_perf/testing:test_support.sh",
    ],
)
