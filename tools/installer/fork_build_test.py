"""Installs into each style of stand-in fork, builds it, and runs its programs."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import List, Set

from .testing import compact_trace, first_release
from .testing.compact_trace import SCHED, TRANSPORT, Event, Message
from .testing.prebuilt import PrebuiltTestCase

# Each task must record these pairs of event and state: RT_CREATE, NOTIFY_IN and
# NEXT_RT with no state, SWAP_IN as READY, and SWAP_OUT as DATA_WAIT.
TASK_EVENTS = [(5, -1), (3, -1), (4, -1), (1, 0), (2, 4)]

SEND, DISPATCH, FETCH, CALLBACK, CALLBACK_END = 0, 6, 8, 9, 10
SWAP_IN, SWAP_OUT, NOTIFY_IN, RT_CREATE = 1, 2, 3, 5
JOB_QUEUED = -2

# These are the sends of flow.cc that have a task or causes. A message is written
# as its channel and seq, with a prime if it is from that channel's second writer.
CAUSES = {
    "/fused:1": ("one", "/trigger:1"),
    "/fused:2": ("two", "/b':2 /trigger:1"),
    "/fused:3": ("three", "/b':2 /c:3 /trigger:1"),
    "/fused:4": ("four", "/b':2 /c:3 /d:4 /trigger:1"),
    "/plan:1": ("planning_/tick", "/pose:2 /tick:1"),
    "/plan:2": ("planning_/tick", "/pose:1 /tick:2"),
    "/plan:3": ("planning_/tick", "/tick:3"),
    "/command:1": ("control", "/pose:2"),
    "/polled:1": ("", "/pose:2"),
    "/threaded:1": ("worker_/job", "/job:1"),
    "/threaded:3": ("worker_/job", "/job:2"),
    "/done:1": ("worker_/job", "/job:1"),
    "/done:2": ("worker_/job", "/job:2"),
    "/map__SRV__REQUEST:1": ("router_/ask", "/ask:1"),
    "/map__SRV__RESPONSE:1": ("map_/map__SRV__REQUEST", "/map__SRV__REQUEST:1"),
    "/answered:1": ("router_/ask", "/ask:1 /map__SRV__RESPONSE:1"),
    "/answered:2": ("router_/ask", "/ask:1"),
    "/map__SRV__REQUEST':1": ("router_/ask", "/ask:1"),
    "/map__SRV__RESPONSE':1": ("map_/map__SRV__REQUEST", "/map__SRV__REQUEST':1"),
    "/answered:3": ("router_/ask", "/ask:1 /map__SRV__RESPONSE':1"),
    "/after:1": ("end_/relay", ""),
    "/after:2": ("end_/relay", ""),
}

CALLBACKS = {
    **{component: "/trigger:1" for component in ("one", "two", "three", "four")},
    "planning_/tick": "/tick:1 /tick:2 /tick:3",
    "worker_/job": "/job:1 /job:2",
    "router_/ask": "/ask:1",
    "map_/map__SRV__REQUEST": "/map__SRV__REQUEST:1 /map__SRV__REQUEST':1",
    "racer_/shared": "/shared:2 /shared:1",
}


class ForkBuildTest(PrebuiltTestCase):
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
        self.check_programs(fork / "bazel-bin/cyber/examples")

    def check_programs(self, directory: Path) -> None:
        [text] = self.record(directory / "drive", "all").glob("*.data")
        self.check_stages(text)
        [compact] = self.record(directory / "flow", "full").glob("*.trace")
        events = compact_trace.read(compact)
        self.check_messages([event for event in events if event.type == TRANSPORT])
        self.check_tasks([event for event in events if event.type == SCHED])
        self.record(directory / "flow", "off")
        # This program records nothing, so it is Init() that opens its trace.
        self.assertTrue(list(self.record(directory / "mainboard", "full").glob("*.trace")))
        self.assertEqual(list(self.record(directory / "mainboard", "off").iterdir()), [])

    def check_core_library(self, cyber: Path) -> None:
        """Apollo 8's shared library must have all of our code, used there or not."""
        def functions(*arguments: object) -> Set[str]:
            listing = self.run_command(["nm", "-C", *map(str, arguments)])
            return set(re.findall(r" T (.*)", listing))

        ours = functions(*(
            file for package in ("time", "timer", "event")
            for file in (cyber / package / "_objs").rglob("*.o")
        ))
        self.assertIn("apollo::cyber::Rate::Reset()", ours)
        self.assertEqual(ours - functions("--dynamic", cyber / "libcyber_core.so"), set())

    def record(self, program: Path, mode: str) -> Path:
        traces = self.directory()
        tracing = {"CYBER_PERF": mode, "CYBER_PERF_DIR": str(traces)}
        self.run_command([str(program)], env={**os.environ, **tracing})
        return traces

    def check_messages(self, events: List[Event]) -> None:
        sends = [event for event in events if event.id == SEND]
        self.assertEqual(len({send.subject for send in sends}), len(sends))
        writers = defaultdict(list)
        for channel, writer in dict.fromkeys(send.subject[:2] for send in sends):
            writers[channel].append(writer)

        def label(message: Message) -> str:
            primes = "'" * writers[message.channel].index(message.writer)
            return f"{message.channel}{primes}:{message.seq}"

        self.assertEqual({
            label(send.subject): (send.task, " ".join(sorted(map(label, send.causes))))
            for send in sends if send.task or send.causes
        }, CAUSES)
        self.assertEqual(writers["/map__SRV__RESPONSE"], writers["/map__SRV__REQUEST"])

        for stage in (FETCH, CALLBACK, CALLBACK_END):
            triggers = defaultdict(list)
            for event in events:
                if event.id == stage:
                    triggers[event.reader].append(label(event.subject))
            self.assertEqual({name: " ".join(ids) for name, ids in triggers.items()}, CALLBACKS)

        # Every message on a channel that has readers arrives once. One more
        # arrives from an unknown writer.
        dispatches = Counter(event.subject for event in events if event.id == DISPATCH)
        read = {message.channel for message in dispatches}
        self.assertLessEqual({"/kept", "/pose", "/map__SRV__RESPONSE"}, read)
        expected = [send.subject for send in sends if send.subject.channel in read]
        self.assertEqual(dispatches, Counter(expected + [Message("/relay", 0, 0)]))

    def check_tasks(self, events: List[Event]) -> None:
        names = {RT_CREATE: "create", NOTIFY_IN: "notify", SWAP_IN: "in", SWAP_OUT: "out"}
        tasks = defaultdict(list)
        for event in events:
            name = "job" if event.state == JOB_QUEUED else names.get(event.id, "pick")
            tasks[event.subject.channel].append(name)
        self.assertEqual(tasks["control"], ["notify", "in", "out"])
        pool = Counter(name for n in range(3) for name in tasks[f"/internal/task{n}"])
        # The timer has one job and Async has three, of which two yield once.
        self.assertEqual(pool, {"create": 3, "job": 4, "in": 6, "out": 6})
        for n in range(3):
            swaps = [name for name in tasks[f"/internal/task{n}"] if name in ("in", "out")]
            self.assertEqual(swaps, ["in", "out"] * (len(swaps) // 2))

    def check_stages(self, trace: Path) -> None:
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
        self.check_core_library(fork / "bazel-bin/cyber")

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
        self.check_programs(build)
        self.check_prebuilt_code(fork, build)
