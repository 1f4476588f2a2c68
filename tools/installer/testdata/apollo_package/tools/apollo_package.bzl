"""Macros that behave as Apollo 9's do where a BUILD file can tell."""

def apollo_cc_library(name, srcs = [], hdrs = [], **attrs):
    """A shared library of its own, and a cc_library that stands for it."""
    shared = "lib{}.so".format(name)
    native.cc_binary(name = shared, srcs = srcs + hdrs, linkshared = True, **attrs)
    native.cc_library(name = name, srcs = [shared], hdrs = hdrs, **attrs)

def apollo_cc_test(**attrs):
    native.cc_test(**attrs)

def apollo_package():
    """Gathers the rules above the call into the target that parents name."""
    native.filegroup(
        name = "install",
        srcs = [name for name in native.existing_rules() if name.endswith(".so")],
    )
