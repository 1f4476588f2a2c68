load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Prints a report as one HTML page with charts.
analyser_folder(
    name = "html",
    deps = ["//cyber/tools/cyber_perf:version"],
    generated = [":assets_source"],
    uses = ["render"],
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
        "//cyber/tools/cyber_perf/testdata:compact_usages",
        "//cyber/tools/cyber_perf/testdata:traces",
        "//cyber/tools/cyber_perf/testing:test_support.sh",
    ],
)
