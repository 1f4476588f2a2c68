package(default_visibility = ["//visibility:public"])

cc_library(
    name = "common",
    deps = [
        ":global_data",
        ":log",
        ":macros",
        ":util",
    ],
)

cc_library(
    name = "log",
    hdrs = ["log.h"],
    deps = [
        "//cyber:binary",
        "@com_github_google_glog//:glog",
    ],
)

cc_library(
    name = "macros",
    hdrs = ["macros.h"],
    deps = ["//cyber/base:macros"],
)

cc_library(
    name = "util",
    hdrs = ["util.h"],
)

cc_library(
    name = "global_data",
    srcs = ["global_data.cc"],
    hdrs = ["global_data.h"],
    deps = [
        ":config_file",
        ":log",
        ":macros",
        ":name_registry",
        ":util",
        "//cyber/proto:cyber_conf_cc_proto",
    ],
)

cc_library(
    name = "config_file",
    srcs = ["config_file.cc"],
    hdrs = ["config_file.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":known_settings",
        ":text_format_error",
        "//cyber/proto:cyber_conf_cc_proto",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_library(
    name = "known_settings",
    srcs = ["known_settings.cc"],
    hdrs = ["known_settings.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":text_format_error",
        "//cyber/proto:cyber_conf_cc_proto",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_library(
    name = "text_format_error",
    hdrs = ["text_format_error.h"],
    visibility = ["//cyber/tools:__subpackages__"],
    deps = ["@com_google_protobuf//:protobuf"],
)

cc_library(
    name = "name_registry",
    srcs = ["name_registry.cc"],
    hdrs = ["name_registry.h"],
    visibility = ["//visibility:private"],
)

cc_test(
    name = "common_test",
    size = "small",
    srcs = ["common_test.cc"],
    data = ["//cyber/conf:cyber.pb.conf"],
    tags = ["threaded"],
    deps = [
        ":common",
        ":config_file",
        ":name_registry",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest_main",
    ],
)
