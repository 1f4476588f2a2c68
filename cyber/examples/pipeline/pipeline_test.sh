#!/usr/bin/env bash
# Traces the pipeline, and checks that the report's counts match the program's.
set -euo pipefail
pipeline=$1 cyber_perf=$2 traces=$TEST_TMPDIR/traces

summary=$(CYBER_PERF=full CYBER_PERF_DIR=$traces "$pipeline" --frames=30 --hz=100)
grep '^30 lidar frames led to 30 steering commands' <<<"$summary"
drawn=${summary##* }
# On a loaded machine a frame can stay queued for longer than the default horizon.
"$cyber_perf" report --horizon=10min --format=json --out="$TEST_TMPDIR/report.json" \
  --chain=/sensor/lidar,/control/command "$traces"

python3 - "$TEST_TMPDIR/report.json" "${drawn%.}" <<'PYTHON'
import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    report = json.load(file)
[trace] = report["files"]
assert [int(trace[key]) for key in ("bad_lines", "dropped")] == [0, 0], trace
channels = {channel["name"]: channel for channel in report["channels"]}
assert len(channels) == 8, list(channels)
for channel in channels.values():
    assert int(channel["sent"]) == int(channel["received"]) > 0, channel
    assert int(channel["lost"]) == 0, channel
for name in "/sensor/lidar", "/perception/obstacles", "/planning/trajectory", "/control/command":
    assert int(channels[name]["sent"]) == 30, channels[name]
stages = channels["/perception/obstacles"]["stages"]
assert [int(stage["latency"]["count"]) for stage in stages[:9]] == [30] * 9, stages
runs = {task["name"]: int(task["runs"]) for task in report["tasks"]}
assert len(runs) == 11 and runs["lidar_driver"] == 30, runs
assert runs["localization"] == int(channels["/localization/pose"]["sent"]), runs
drawn = int(sys.argv[2])
readers = {
    reader["name"]: (int(reader["callbacks"]), int(reader["skipped"]))
    for reader in channels["/sensor/lidar"]["consumers"]
}
assert readers == {
    "perception_/sensor/lidar": (30, 0),
    "visualizer_/sensor/lidar": (drawn, 30 - drawn),
}, readers
edges = {(edge["from"], edge["to"]): edge["task"] for edge in report["edges"]}
assert len(edges) == 9 and edges["/control/command", "/canbus/frame"] == "canbus", edges
[chain] = [chain for chain in report["chains"] if chain["requested"]]
assert chain["exact"] and int(chain["latency"]["count"]) == 30, chain
PYTHON
