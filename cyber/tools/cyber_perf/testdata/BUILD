# Traces that Cyber RT wrote (minhanghuang/CyberRT v10.0.0, on x86-64), one
# directory for each run and one file for each process. v10_* are from the
# release as it is, sched_restored_* had scheduler events added, and
# apollo5_format_* had Apollo 5.0's cyber/event. A colon cannot be part of a
# label, so the last one's file was renamed.
filegroup(
    name = "traces",
    srcs = glob(["*/*.data"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
)

# A small .trace file with every number that a usage can have, and a stop.
filegroup(
    name = "compact_usages",
    srcs = glob(["compact_usages/*"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
)

# Small .trace files that use all the rest of version 1, and how they read.
# One was made by the recorder's encoder, and one by `convert`.
filegroup(
    name = "compact_version_1",
    srcs = glob(["compact_version_1/**"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
)
