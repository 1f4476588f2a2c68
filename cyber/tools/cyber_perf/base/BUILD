load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Text, compression, containers and statistics that know nothing of traces.
analyser_folder(
    name = "base",
    deps = [
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
        "@com_google_absl//absl/types:span",
        "@zlib",
        "@zstd",
    ],
    tags = ["threaded"],
)
