#!/usr/bin/env python3
"""Plants each fault in the pipeline, and checks the cause that cyber_perf names.

Usage: faults_test.py PIPELINE WATCHDOG CYBER_PERF [unittest's arguments]

A busy machine adds true causes of its own. So the faults are long, each test
asks about the frame that its fault struck, and another cause passes only if it
is longer still and the program's own clocks confirm it.
"""

import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

PIPELINE, WATCHDOG, CYBER_PERF = sys.argv[1:4]

MS = 1_000_000
FAULT_NS = 400 * MS
CHAIN = "--chain=/sensor/lidar,/control/command"
PERCEPTION = "perception_/sensor/lidar"
PLANNING = "planning_/perception/obstacles"
CONTROL = "control_/planning/trajectory"

# The stage that a message on each channel is on its way to.
READERS = {
    "/sensor/lidar": "perception",
    "/perception/obstacles": "planning",
    "/map__SRV__REQUEST": "map",
    "/map__SRV__RESPONSE": "search",
    "/planning/trajectory": "control",
    "/canbus/frame": "steering",
}
# These have no callback, so the program does not see when their messages arrive.
UNREAD = ("/localization/pose", "/control/command")
AT_100_HZ = ("localization", "canbus", "steering")

Json = dict[str, Any]


def ns(message: Json, field: str) -> int:
    return int(message.get(field + "_ns", 0))


def spent(call: Json, clock: str) -> int:
    return int(call["end"][clock] - call["begin"][clock])


class Truth:
    """The calls of each stage, as the program logged them with --truth."""

    def __init__(self, path: Path, hz: int) -> None:
        self.hz = hz
        self.calls = [json.loads(line) for line in path.read_text().splitlines()]

    def of(self, stage: str) -> list[Json]:
        return [call for call in self.calls if call["stage"] == stage]

    def struck(self) -> list[Json]:
        return [call for call in self.calls if call["struck"]]

    def first_after(self, stage: str, other: Json) -> Json:
        return next(c for c in self.of(stage) if c["begin"]["wall"] > other["end"]["wall"])

    def confirms(self, step: Json) -> bool:
        """Returns whether the stage can have spent that long in that way."""
        stage = step["stage"].split("_/")[0]
        if step.get("in_worker") or step["kind"] == "WORKER":
            stage = "search"
        stage = READERS.get(stage, stage)
        calls = self.of(stage)
        begin, end = ns(step, "earliest"), ns(step, "latest")
        least = 0.9 * ns(step, "length")
        during = [c for c in calls if c["begin"]["wall"] < end and c["end"]["wall"] > begin]
        off_cpu = sum(spent(call, "wall") - spent(call, "cpu") for call in during)
        if step["kind"] == "COMPUTING":
            return self._advance(calls, "cpu", begin, end) >= least
        if step["kind"] == "PREEMPTED":
            # The kernel does not count a thread as ready while a hypervisor has its CPU.
            stolen = off_cpu - sum(spent(call, "ready") for call in during)
            return self._advance(calls, "ready", begin, end) + stolen >= least
        if step["kind"] in ("BLOCKED", "SERVICE"):
            return off_cpu >= least
        # The other kinds are waits for the stage, so its next call must have come late.
        period = 10 * MS if stage in AT_100_HZ else 1000 * MS // self.hz
        offsets = {c["begin"]["wall"]: c["begin"]["wall"] - c["call"] * period for c in calls}
        late = [offset for start, offset in sorted(offsets.items()) if start >= begin + least]
        on_time = min(offsets.values())
        return any(offset - on_time >= least - ns(step, "usual") for offset in late[:2])

    def _advance(self, calls: list[Json], clock: str, begin: int, end: int) -> float:
        """Returns the most that a clock of these calls' threads can have run between two stamps."""
        most = 0.0
        for thread in {call["thread"] for call in calls}:
            own = [call for call in self.calls if call["thread"] == thread]
            readings = [call[edge] for call in own for edge in ("begin", "end")]
            before = max((r[clock] for r in readings if r["wall"] <= begin), default=0)
            after = min((r[clock] for r in readings if r["wall"] >= end), default=math.inf)
            most = max(most, after - before)
        return most


class FaultsTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(dir=os.environ.get("TEST_TMPDIR"))
        self.addCleanup(folder.cleanup)
        self.traces = Path(folder.name, "traces")
        self.log = Path(folder.name, "truth.jsonl")
        self.env = dict(os.environ, CYBER_PERF="full", CYBER_PERF_DIR=str(self.traces))

    def run_pipeline(self, fault: str, frames: int, hz: int) -> int:
        command = [PIPELINE, f"--fault={fault}", f"--fault_ms={FAULT_NS // MS}"]
        command += [f"--truth={self.log}", f"--frames={frames}", f"--hz={hz}"]
        return subprocess.run(command, env=self.env, stdout=subprocess.DEVNULL).returncode

    def drive(self, fault: str, frames: int = 36, hz: int = 50) -> Truth:
        self.assertEqual(self.run_pipeline(fault, frames, hz), 0)
        self.truth = Truth(self.log, hz)
        return self.truth

    def analyse(self, *command: str) -> Json:
        # On a loaded machine a frame can stay queued for longer than the default horizon.
        flags = ["--horizon=10min", "--format=json", str(self.traces)]
        result: Json = json.loads(subprocess.check_output([CYBER_PERF, *command, *flags]))
        return result

    def explain_frame(self, call: Json) -> Json:
        return self.analyse("explain", CHAIN, f"--seq={call['call']}")

    def expect(self, explanation: Json, kind: str, stage: str, *words: str) -> Json:
        """Checks the cause and its words, and returns it, or {} if noise outdid it."""
        shown = json.dumps(explanation, indent=1)
        steps = explanation["steps"]
        self.assertEqual(sum(ns(step, "length") for step in steps), ns(explanation, "total"))
        planted = [step for step in steps if (step["kind"], step["stage"]) == (kind, stage)]
        self.assertTrue(planted and "cause" in explanation, shown)
        length = max(ns(step, "length") for step in planted)
        cause: Json = explanation["cause"]
        named = steps[cause.get("step", 0)]
        self.assertTrue(self.truth.confirms(named), shown)
        if named not in planted:
            self.assertGreater(length, 0.9 * FAULT_NS, shown)
            self.assertGreater(ns(named, "length"), length - ns(planted[0], "usual"), shown)
            print(f"The machine outdid the fault: {cause['text']}")
            return {}
        self.assertEqual((cause["kind"], cause["stage"]), (kind, stage), shown)
        for word in words:
            self.assertIn(word, cause["text"])
        return cause

    def expect_in_struck_frame(self, fault: str, kind: str, stage: str, *words: str) -> Json:
        [call] = self.drive(fault).struck()
        return self.expect(self.explain_frame(call), kind, stage, *words)

    def test_traced_task_on_the_cpu(self) -> None:
        cause = self.expect_in_struck_frame("map_loader", "PREEMPTED", PERCEPTION)
        # On a very busy machine, the loader has too little of the CPU to be worth naming.
        if cause and ns(cause, "cost") < 5 * FAULT_NS:
            self.assertEqual(cause["holders"][0]["task"], "map_loader")
            self.assertIn("map_loader", cause["text"])

    def test_untraced_hog_on_the_cpu(self) -> None:
        cause = self.expect_in_struck_frame("hog", "PREEMPTED", PERCEPTION)
        if cause:
            self.assertEqual(cause["certainty"], "UNTRACED", cause)

    def test_mutex(self) -> None:
        self.expect_in_struck_frame("mutex", "BLOCKED", PLANNING, "another thread")

    def test_sleep(self) -> None:
        self.expect_in_struck_frame("sleep", "BLOCKED", CONTROL, "seen in a sleep")

    def test_more_computing(self) -> None:
        self.expect_in_struck_frame("compute", "COMPUTING", PERCEPTION)

    def test_backlog(self) -> None:
        last = self.drive("backlog").struck()[-1]
        self.expect(self.explain_frame(last), "QUEUE", CONTROL, "backlog")

    def test_two_tasks_on_one_processor(self) -> None:
        truth = self.drive("processor")
        [upload] = truth.struck()
        held_up = truth.first_after("control", upload)
        cause = self.expect(self.explain_frame(held_up), "PROCESSOR", CONTROL, "Processor 1")
        if cause:
            self.assertEqual(cause["holders"][0]["task"], "telemetry_/perception/obstacles")

    def test_slow_service(self) -> None:
        self.expect_in_struck_frame("service", "SERVICE", PLANNING, "service /map")

    def test_slow_worker(self) -> None:
        truth = self.drive("worker")
        [slow] = truth.struck()
        self.expect(self.explain_frame(slow), "BLOCKED", PLANNING, "worker thread")
        self.expect(self.explain_frame(truth.first_after("search", slow)), "WORKER", PLANNING)

    def test_timer_that_overruns(self) -> None:
        truth = self.drive("overrun", frames=48, hz=25)
        slow = truth.struck()[0]
        held_up = truth.first_after("canbus", slow)
        explanation = self.analyse("explain", "--name=canbus", f"--at={held_up['begin']['wall']}")
        self.expect(explanation, "OVERRUN", "canbus", "overran its period")

    def test_stopped_process(self) -> None:
        self.expect_in_struck_frame("stop", "STOPPED", PERCEPTION)

    def test_killed_process(self) -> None:
        pipe = subprocess.PIPE
        with subprocess.Popen([WATCHDOG], env=self.env, stdin=pipe, stdout=pipe) as watchdog:
            assert watchdog.stdout is not None
            watchdog.stdout.readline()
            self.assertEqual(self.run_pipeline("kill", frames=36, hz=50), -signal.SIGKILL)
            # Processes that end within 2 s of each other may count as ending together.
            time.sleep(2.5)
        subprocess.check_call([CYBER_PERF, "recover", self.traces], stdout=subprocess.DEVNULL)
        first = self.analyse("report")["findings"][0]
        self.assertEqual(first["cause"]["kind"], "DIED", first)
        self.assertRegex(first["cause"]["stage"], "^pipeline")

    def test_sound_run(self) -> None:
        truth = self.drive("none", frames=26, hz=10)
        self.assertEqual(truth.struck(), [])
        explanations = self.analyse("report").get("explanations", [])
        explanations += [self.analyse("explain"), self.analyse("explain", CHAIN)]
        for explanation in explanations:
            if "cause" in explanation:
                named = explanation["steps"][explanation["cause"].get("step", 0)]
                is_true = named["stage"] in UNREAD or truth.confirms(named)
                self.assertTrue(is_true, json.dumps(explanation, indent=1))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
