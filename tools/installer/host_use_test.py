"""Checks that shipped code uses only those parts of a fork that every fork has.

These tests check the included headers and the labels. fork_build_test checks
the names used, because the stand-in forks declare nothing else.
"""

import itertools
import re
import unittest

from .release import PACKAGES, PROBES_LABEL, Release
from .testing.stand_in import CHECKOUT
from .tree import Tree

# Any shipped library may use these headers, by these labels.
HOST = {
    "cyber/base/atomic_rw_lock.h": "//cyber/base:atomic_rw_lock",
    "cyber/base/macros.h": "//cyber/base:macros",
    "cyber/common/global_data.h": "//cyber/common:global_data",
    "cyber/common/log.h": "//cyber/common:log",
    "cyber/common/macros.h": "//cyber/common:macros",
    "cyber/common/util.h": "//cyber/common:util",
    "cyber/proto/cyber_conf.proto": "//cyber/proto:cyber_conf_cc_proto",
    "cyber/proto/run_mode_conf.proto": "//cyber/proto:run_mode_conf_cc_proto",
    "cyber/state.h": "//cyber:state",
}

# A fork's scheduler depends on cyber/event, so only timers may depend on these.
SCHEDULER = {
    "cyber/croutine/croutine.h": "//cyber/croutine:croutine",
    "cyber/scheduler/scheduler_factory.h": "//cyber/scheduler:scheduler_factory",
    "cyber/task/task.h": "//cyber/task:task",
}

# The fork's BUILD files or its workspace also define these labels.
OTHER_LABELS = {
    "//cyber/base:bounded_queue",
    "//cyber/base:wait_strategy",
    "//cyber/proto:perf_conf_cc_proto",
    "@com_github_google_glog//:glog",
    "@com_google_protobuf//:protobuf",
}


class HostUseTest(unittest.TestCase):
    def setUp(self) -> None:
        self.release = Release(Tree(CHECKOUT), with_probes=True)

    def test_headers(self) -> None:
        self.assertIn("cyber/common/log.h", self.release.host_files())
        self.assertEqual(self.release.host_files() - {*HOST, *SCHEDULER}, set())

    def test_labels_point_down_the_layers(self) -> None:
        allowed = {*HOST.values(), *OTHER_LABELS}
        for package in PACKAGES:
            libraries = self.release.libraries[package]
            allowed |= {f"//{package}:{rule.name}" for rule in libraries}
            if package == "cyber/timer":
                allowed |= set(SCHEDULER.values())
            for rule in libraries:
                self.assertEqual(set(rule.strings("deps")) - allowed, set(), rule.name)

    def test_files_suit_the_forks_build_rules(self) -> None:
        for path in self.release.files:
            self.assertRegex(path, r"^cyber/(\w+/)+\w+\.(cc|h|proto)$")

    def test_no_test_code_is_shipped(self) -> None:
        for path, text in self.release.files.items():
            self.assertNotRegex(path, r"/(testing|testdata)/|test\.cc$")
            self.assertNotRegex(text, r"#include .(gtest|gmock)/", path)

    def test_nothing_needs_the_optional_probes(self) -> None:
        release = Release(Tree(CHECKOUT), with_probes=False)
        self.assertNotIn("cyber/event/probes.h", release.host_files())
        for rule in itertools.chain(*release.libraries.values()):
            self.assertNotIn(PROBES_LABEL, rule.strings("deps"), rule.name)

    def test_no_namespace_hides_the_c_librarys_time(self) -> None:
        for path, text in self.release.files.items():
            self.assertIsNone(re.search(r"\bnamespace time\b", text), path)
