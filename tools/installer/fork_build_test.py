"""Installs into each style of stand-in fork, builds it, and runs a program."""

import os
from collections import defaultdict
from pathlib import Path

from .testing import first_release
from .testing.fixture import InstallerTestCase

# Each task must record these pairs of event and state: RT_CREATE, NOTIFY_IN and
# NEXT_RT with no state, SWAP_IN as READY, and SWAP_OUT as DATA_WAIT.
TASK_EVENTS = [(5, -1), (3, -1), (4, -1), (1, 0), (2, 4)]


class ForkBuildTest(InstallerTestCase):
    def installed(self, fork: Path) -> Path:
        self.assertNotIn("warning", self.install(fork, "--instrument"))
        return fork

    def check_with_bazel(self, fork: Path, *flags: str) -> None:
        self.run_command([
            "bazel", "--batch", "--nohome_rc", f"--output_user_root={fork.parent}/bazel",
            "--host_jvm_args=-XX:TieredStopAtLevel=1",
            "build", "--experimental_repository_disable_download", "--force_pic",
            *flags, "//cyber/...",
        ], cwd=str(fork), env={**os.environ, "HOME": str(fork.parent)})
        self.addCleanup(self.run_command, ["chmod", "-R", "u+w", str(fork.parent)])
        self.check_trace_of(fork / "bazel-bin/cyber/examples/drive")

    def check_trace_of(self, program: Path) -> None:
        traces = self.directory()
        tracing = {"CYBER_PERF": "all", "CYBER_PERF_DIR": str(traces)}
        self.run_command([str(program)], env={**os.environ, **tracing})
        [trace] = traces.glob("*.data")
        tasks, messages = defaultdict(list), defaultdict(list)
        for line in trace.read_text().splitlines()[1:-1]:
            kind, event, name, *rest = line.split("\t")
            if kind == "0":
                processor, state, _stamp = rest
                tasks[name, int(processor)].append((int(event), int(state)))
            else:
                seq, _stamp, _adder = rest
                messages[name, int(seq)].append(int(event))
        for task in [("classic", -1), ("pooled", -1), ("pinned", 2)]:
            self.assertEqual(tasks[task], TASK_EVENTS, task)
        self.assertEqual({message: sorted(stages) for message, stages in messages.items()}, {
            ("/shm", 7): [1, 2, 3, 4, 5],
            ("/shm", 8): [1, 2],
            ("/rtps", 9): [1, 2, 3, 5],
        })

    def test_per_header(self) -> None:
        fork = self.installed(self.make_fork("per_header"))
        # Apollo 6 treats these warnings as errors.
        errors = "sign-compare return-type unused-variable unused-but-set-variable switch reorder"
        flags = [f"--cxxopt=-Werror={warning}" for warning in errors.split()]
        self.check_with_bazel(fork, "--cxxopt=-std=c++14", *flags)

    def test_apollo_package(self) -> None:
        fork = self.installed(self.make_fork("apollo_package"))
        self.check_with_bazel(fork, "--cxxopt=-std=c++17")

    def test_cmake(self) -> None:
        """Upgrades the first release, in a build directory that is older than both."""
        fork = self.make_fork("cmake")
        build = fork.parent / "build"
        self.run_command(["cmake", "-S", str(fork), "-B", str(build)])
        first_release.install(fork, "cmake", instrumented=False)
        self.run_command(["cmake", str(build)])
        self.installed(fork)
        self.run_command(["cmake", "--build", str(build), "--parallel", "2"])
        self.check_trace_of(build / "drive")
