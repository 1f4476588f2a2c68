workspace(name = "cyber_perf")

load("//third_party:dependencies.bzl", "cyber_perf_dependencies")

cyber_perf_dependencies()
