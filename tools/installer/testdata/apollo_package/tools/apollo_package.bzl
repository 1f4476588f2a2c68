"""Stand-ins for Apollo 9's macros, with the behaviour that a BUILD file relies on."""

def apollo_cc_library(name, srcs = [], hdrs = [], **attrs):
    """Builds a shared library, and a cc_library through which others link it."""
    shared = "lib{}.so".format(name)
    native.cc_binary(name = shared, srcs = srcs + hdrs, linkshared = True, **attrs)
    native.cc_library(name = name, srcs = [shared], hdrs = hdrs, **attrs)

def apollo_cc_test(**attrs):
    native.cc_test(**attrs)

def apollo_package():
    """Defines the `install` target from the rules that come before this call."""
    native.filegroup(
        name = "install",
        srcs = [name for name in native.existing_rules() if name.endswith(".so")],
    )
