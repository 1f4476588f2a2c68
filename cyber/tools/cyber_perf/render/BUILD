load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# A report's tables, and its text and JSON.
analyser_folder(
    name = "render",
    deps = [
        ":table",
        "//cyber/time",
        "@com_github_google_glog//:glog",
    ],
    exclude = [
        "table.*",
        "text_width.*",
    ],
    test_deps = ["//cyber/tools/cyber_perf/testing:test_report"],
    uses = ["report"],
)

# Tables and text layout stand apart, because the benchmarks use them too.
cc_library(
    name = "table",
    srcs = [
        "table.cc",
        "text_width.cc",
    ],
    hdrs = [
        "table.h",
        "text_width.h",
    ],
    visibility = [
        "//cyber/benchmarks:__pkg__",
        "//cyber/tools/cyber_perf:__subpackages__",
    ],
    deps = [
        "//cyber/tools/cyber_perf/base",
        "@utf8proc",
    ],
)
