"""The targets that each folder of the analyser has."""

_ANALYSER = "//cyber/tools/cyber_perf"

def analyser_folder(name, uses = [], deps = [], generated = [], exclude = [], test_deps = [], **test_args):
    """Builds a folder's sources as one library, and its tests as `name`_test.

    With one library a folder, Bazel refuses a cycle between two folders.

    Args:
      name: The folder's name.
      uses: The folders, or FOLDER:TARGET, of the analyser that it depends on.
      deps: Its other dependencies.
      generated: Targets that generate further sources.
      exclude: Patterns of files that belong to other targets.
      test_deps: What the tests need besides the library and GoogleTest.
      **test_args: Passed on to the cc_test.
    """
    tests = native.glob(["*_test.cc"], exclude = exclude, allow_empty = True)
    native.cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = tests + exclude) + generated,
        hdrs = native.glob(["*.h"], exclude = exclude),
        # Without this, GCC inlines few calls in position-independent code.
        copts = ["-fno-semantic-interposition"],
        visibility = [_ANALYSER + ":__subpackages__"],
        deps = [_ANALYSER + "/" + folder for folder in uses] + deps,
    )
    if tests:
        native.cc_test(
            name = name + "_test",
            size = "small",
            srcs = tests,
            deps = [name, "@com_google_googletest//:gtest_main"] + test_deps,
            **test_args
        )
