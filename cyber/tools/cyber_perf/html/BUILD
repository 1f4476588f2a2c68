load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# A report or a diff to the Page message, and that to one file of HTML.
analyser_folder(
    name = "html",
    data = ["//cyber/tools/cyber_perf/testdata:traces"],
    deps = [
        ":page_cc_proto",
        "//cyber/tools/cyber_perf:version",
    ],
    generated = [":assets_source"],
    test_deps = ["//cyber/tools/cyber_perf/testing:test_report"],
    uses = [
        "compare",
        "render",
    ],
)

proto_library(
    name = "page_proto",
    srcs = ["page.proto"],
)

cc_proto_library(
    name = "page_cc_proto",
    deps = [":page_proto"],
)

# They become one module, in this order.
SCRIPTS = ["page/" + name + ".js" for name in [
    "text",
    "view",
    "tables",
    "charts",
    "time_charts",
    "waterfall",
    "graph",
    "subject",
    "page",
]]

genrule(
    name = "assets_source",
    srcs = SCRIPTS + [
        "page/page.css",
        "@chart_js//:chart.min.js",
        "@dagre//:dagre.js",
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
          constant kPageStyle $(location page/page.css)
          constant kPageLibraries $(location @chart_js//:chart.min.js) $(location @dagre//:dagre.js)
          constant kPageScripts %s
        } > $@
    """ % " ".join(["$(location %s)" % script for script in SCRIPTS]),
)

sh_test(
    name = "browser_test",
    size = "medium",
    srcs = ["browser_test.py"],
    args = ["$(rootpath //cyber/tools/cyber_perf)"],
    data = [
        "//cyber/tools/cyber_perf",
        "//cyber/tools/cyber_perf/testdata:compact_usages",
        "//cyber/tools/cyber_perf/testdata:traces",
        "//cyber/tools/cyber_perf/testing:text_traces.py",
    ],
)

sh_test(
    name = "large_page_test",
    size = "medium",
    srcs = ["large_page_test.py"],
    args = ["$(rootpath //cyber/tools/cyber_perf)"],
    data = [
        "//cyber/tools/cyber_perf",
        "//cyber/tools/cyber_perf/testing:text_traces.py",
    ],
    # Sanitizers also take far more memory.
    tags = ["slow_with_sanitizers"],
)
