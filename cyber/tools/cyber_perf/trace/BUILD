load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Files, through their decoders, to one timeline of events.
analyser_folder(
    name = "trace",
    deps = [
        "//cyber/base:bounded_queue",
        "//cyber/common:text_format_error",
        "//cyber/event",
        "//cyber/event:compact_encoder",
        "//cyber/event:compact_frame",
        "//cyber/event:compact_trace_cc_proto",
        "//cyber/event:encoding",
        "//cyber/event:file_format",
        "//cyber/event:part_info",
        "//cyber/proto:perf_conf_cc_proto",
        "@com_google_protobuf//:protobuf",
    ],
    tags = ["threaded"],
    test_deps = [
        "//cyber/event:text_encoder",
        "//cyber/tools/cyber_perf/testing:test_reading",
        "//cyber/tools/cyber_perf/testing:test_trace",
    ],
    uses = ["base"],
)
