"""Shipped code uses of the host only what every fork offers.

This holds the headers and labels to the list. The stand-in forks, whose headers
declare nothing more, hold the names to it in fork_build_test.
"""

import re
import unittest

from .release import PACKAGES, Release
from .stand_in import CHECKOUT
from .tree import Tree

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

# Labels that are defined by the fork's BUILD files, or its workspace.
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
            self.assertRegex(path, r"^cyber/\w+/\w+\.(cc|h|proto)$")
            self.assertFalse(path.endswith("test.cc"), path)

    def test_no_namespace_hides_the_c_librarys_time(self) -> None:
        for path, text in self.release.files.items():
            self.assertIsNone(re.search(r"\bnamespace time\b", text), path)
