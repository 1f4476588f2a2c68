#!/usr/bin/env bash
# A named timer is a task in the report, with a run and a wait for each call.
set -euo pipefail
loops=$1 cyber_perf=$2 traces=$TEST_TMPDIR/traces

output=$(CYBER_PERF=all CYBER_PERF_DIR=$traces "$loops")
grep '^control loop: 50 cycles, [1-9][0-9]* overruns, [1-9][0-9]* missed' <<<"$output"
grep '^simulated planner: 600 cycles, 0 overruns, 0 missed ticks' <<<"$output"
beats=$(sed -n 's/^heartbeat: \([0-9]*\) cycles.*/\1/p' <<<"$output")

"$cyber_perf" report --format=json "$traces" | python3 -c '
import json, sys
[task] = json.load(sys.stdin)["tasks"]
assert task["name"] == "heartbeat", task
assert task["runs"] == task["wait"]["count"] == sys.argv[1], task
assert int(task["run_time"]["min_ns"]) > 990000, task
' "$beats"
