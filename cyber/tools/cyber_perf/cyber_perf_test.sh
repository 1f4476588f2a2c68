#!/usr/bin/env bash
# Calls the program as its users do, on traces that Cyber RT wrote.
traces=$PWD/cyber/tools/cyber_perf/testdata
shm=$traces/v10_pipeline_shm
classic=$traces/sched_restored_classic
sample_budget=$PWD/cyber/tools/cyber_perf/compare/sample_budget.txt
# shellcheck source=cyber/tools/cyber_perf/testing/test_support.sh
source cyber/tools/cyber_perf/testing/test_support.sh

# Help and wrong calls.
run 0 --version && says '^cyber_perf [0-9]+\.[0-9]+\.[0-9]+$'
run 0 --help && says '^Examples:'
for command in report explain export diff check top convert recover; do
  run 0 "$command" --help && says "^  cyber_perf $command "
done
run 2
run 2 reprot x && says "Did you mean 'report'"
run 2 "$shm" && says 'cyber_perf report /'
run 2 report --fromat=json x && says "Did you mean '--format'"
run 2 report --format=csv x && says "Did you mean 'cyber_perf export'"
run 2 report --budget=b x && says 'report has no flag --budget'
run 2 report x --out && says 'needs a value'
run 2 report --from=2 x && says '1\.5s'
run 2 report --from=2s --to=1s x && says 'later than'
run 2 report --horizon=0 x && says 'above zero'
run 2 report --chain=/a x && says 'two or more'
run 2 diff x && says 'takes 2 paths, not 1'
run 2 export x && says 'needs --out'
run 2 report absent && says 'absent'
run 2 top absent
run 2 recover absent
run 2 recover --out=rescued . && says 'not both'

# The report.
run 0 report "$shm"
same "$(sed -n 2p output | cut -d, -f1)" 'The trace shows no gap'
same "$(sed -n 4p output)" Findings
says '^  /sensor/imu +550 +550 +0 +25[0-9] us +7[45][0-9] us +2\.27 ms +seq 1 at \+0\.000 s$'
run 0 report --chain '/sensor/lidar, /perception/objects' "$classic"
says '^Chain /sensor/lidar,/perception/objects \(20 messages\)'
says '^  perception_/sensor/lidar +41 .* 25\.1 ms'
run 0 report --format=json "$shm"
says '"sent": "550"' && says '"lost": "0"' && says '"truncated": false'

# Explanations. The command of a finding is run as it is printed.
cp -r "$traces/apollo5_format_choreography" "it's pinned"
run 0 report "it's pinned"
eval "command=($(sed -n 's/^ *\$ cyber_perf //p' output | sed -n 2p))"
run 0 "${command[@]}" && says '^  localization_/sensor/imu +waiting for a processor +23\.3 ms .* <- cause$'
tr '\n' ' ' <output | grep 'Processor 0 was held by perception_/sensor/lidar for 23\.3 ms'
run 0 explain --chain=/sensor/lidar,/perception/objects --seq=7 --format=json "$classic"
says '"kind": "RUNNING"' && says '"seq": "7"'
run 0 explain "$shm" && says '^No step is far enough'
run 2 explain --name=/sensor/lidr "$shm" && says "Did you mean '/sensor/lidar'"
run 2 explain --name=/sensor/lidar --seq=9999 "$shm" && says 'no message or callback with seq 9999'
run 2 explain --seq=-1 "$shm" && says "cannot be '-1'"
run 0 explain --name=/sensor/imu --seq=1 "$shm" && says 'sent at \+0.000 s'
run 0 explain --name=/sensor/imu --seq=1 --at=0.5s "$shm" && says 'sent at \+0.502 s'
run 0 explain --name=/sensor/imu --seq=1 --took=750us "$shm" && says 'sent at \+0.502 s'
run 2 explain --took=1ms "$shm" && says 'give one too'
run 2 explain --seq=1 --took=soon "$shm" && says "took cannot be 'soon'"
run 2 explain --name=/a --chain=/a,/b "$shm" && says 'one --chain or one --name'

# A large system fits 150 lines, and the commands at the end are run as they are printed.
mkdir 'a car'
for module in {1..30}; do
  awk -v module="$module" 'BEGIN { print "1800000000000000000"
    for (i = 10; i < 30; ++i) printf "1\t0\t/it\047s %d/%d\t1\t18000000000%d000000\t-\n", module, i, i
    for (i = 10; i < 30; ++i) printf "1\t6\t/it\047s %d/%d\t1\t18000000001%d%06d\t-\n", module % 30 + 1, i, i, module
    printf "0\t1\ttask %d\t-1\t0\t1800000000200000000\n", module
    printf "0\t2\ttask %d\t-1\t4\t18000000002000%05d\n1800000000300000000\n", module, module
  }' >"a car/cyber_perf_$module.data"
  echo "format_version: 1 run_id: '$module' process_name: 'my [$module]'" >"a car/cyber_perf_$module.meta"
done
run 0 report --to=1s --out=short 'a car' && same "$(($(wc -l <short) <= 150))" 1
run_printed() {
  eval "command=($(sed -n "s/^  $1: *\$ cyber_perf //p" short))"
  run 0 "${command[@]}" && says 'up to \+1\.000 s' && never_says '\.\.\. and'
}
run_printed Everything && same "$(grep -c "^  /it's .* seq 1 at " output)" 600
run_printed 'One module' && same "$(grep -c "^  /it's .* seq 1 at " output)" 40
says '^  my \[30\] +20 +20 +1 ' && says '^  task 30 ' && never_says '^  task 29 '
run_printed 'One channel' && same "$(grep -c "^  /it's .* seq 1 at " output)" 1
run_printed 'One task' && says '^  task 30 '
run 2 report --module=plannign 'a car' && says 'matches the whole name of no module'
run 2 report --module='my*' --format=json 'a car' && says 'only the text'

# More processes at once than the limit on open files.
mkdir crowd
for copy in {1..40}; do
  awk -v copy="$copy" 'BEGIN { print 1; for (seq = 1; seq <= 15000; ++seq)
    printf "1\t0\t/a\t%d\t1800000000%06d%03d\t-\n", seq, seq, copy }' >"crowd/cyber_perf_$copy.data"
done
limit=$(ulimit -Sn)
ulimit -Sn 24
run 0 report --format=json crowd && says '"sent": "600000"'
ulimit -Sn "$limit"

# Narrowing. Each way to write a time selects the same second of lidar scans.
origin=$(head -n 1 "$classic"/*.data)
stamp=$((origin + 2500000000))
date=$(date -u -d "@${stamp:0:10}.${stamp:10}" +%FT%T.%NZ)
for from in 2.5s "$stamp" "$date"; do
  run 0 report --name='*r/lidar' --from="$from" --to='+3.5 s' "$classic"
  says '^  /sensor/lidar +10 ' && never_says '^  /sensor/imu'
done
run 0 report --name=lidar "$shm" && says "Did you mean '/sensor/lidar'"

# A command that fails leaves the file of --out as it was. A failed write is an error.
seq 100000 >kept.json
run 2 report --out=kept.json absent && same "$(wc -l <kept.json)" 100000
run 0 report --out=kept.json "$shm" && same "$(tail -n 1 kept.json)" '}'
run 2 report --out=made absent && same "$(compgen -G made)" ''
run 2 report --out=no/such/file "$shm" && says 'No such file'
if [[ -c /dev/full ]]; then
  run 2 export --out=/dev/full "$shm" && says 'No space left'
  "$cyber_perf" report "$shm" >/dev/full 2>output
  same $? 2
else
  skip 'writing to a full disk, because there is no /dev/full'
fi
cp "$classic"/*.data copy.data
run 2 report --out copy.data copy.data && says 'names an input'

# Export.
run 0 export --out=rows.csv "$classic"
same "$(grep -c '^message,.*,delivered,' rows.csv)" 240
same "$(grep -c '^run,' rows.csv)" 925
run 0 export --format=perfetto --out=timeline "$shm"
says 'receive /sensor/imu' timeline

# Diff and check.
run 0 diff "$shm" "$shm" && says '^No real change'
run 0 diff "$traces/v10_pipeline_intra" "$shm"
says '^Worse' && says 'channel /sensor/lidar +latency p50'
cat >budget <<'BUDGET'
channel { name: "/sensor/*" max_lost: 0 min_rate_hz: 9 }
chain { name: "/sensor/lidar,/perception/objects" latency { p50: "10ms" } }
BUDGET
run 0 check --budget=budget "$classic" && says '^PASS: 0 broken, 5 held'
echo 'task { name: "perception*" run_time { max: "20ms" } }' >>budget
run 1 check --budget=budget "$classic" && says '^BROKEN +task perception_.* 25\.1 ms'
echo "$origin" >empty.data
run 1 check --budget=budget empty.data && says 'no events'
run 0 check --budget="$sample_budget" "$classic" && says '^PASS: 0 broken, 28 held'
run 2 check --budget=absent "$classic" && says 'absent: No such file'

# Convert. Every command then takes the compact format, and a mix of both.
run 2 convert --out=compact "$shm" && says 'needs --format=FORMAT'
run 2 convert --format=compact "$shm" && says 'needs --out=DIR'
run 0 convert --format=compact --out=compact "$shm" && says '^Wrote 3 traces into compact'
run 2 convert --format=compact --out=compact "$shm" && says 'exists, and is not replaced'
run 0 convert --format=data --out=text compact && same "$(diff -r text "$shm")" ''
run 0 diff "$shm" compact && says '^No real change'
run 0 top --count=1 compact && says '/sensor/imu'
rm text/*3.data compact/*9.trace
run 0 report --format=json text compact && says '"sent": "550"' && says 'a copy of'
run 0 convert --format=compact --out=classic "$classic"
run 0 check --budget="$sample_budget" classic && says '^PASS: 0 broken, 28 held'
run 0 export --out=compact.csv classic && same "$(wc -l <compact.csv)" "$(wc -l <rows.csv)"
run 2 report --out classic/*.trace text && says 'names an input or a trace'

# A clock's offset by hand is checked, and goes into the commands to run next.
run 2 report --clock-offset=37s "$shm" && says 'does not say whose clock'
run 2 report --clock-offset=orin=37 "$shm" && says "cannot be 'orin=37'"
run 2 report --clock-offset=orin=37s "$shm" && says "no host 'orin'"
run 0 report --format=json --clock-offset=0 "$classic" && says 'explain .*--clock-offset=0'

# Control characters in names are escaped. Marks and clock steps are listed.
mkdir odd
name=$'=\e[2J\xff'
printf '%s\n1\t0\t%s\t1\t%s\t-\n' "$origin" "$name" "$origin" >"odd/cyber_perf_$name.data"
cat >"odd/cyber_perf_$name.meta" <<META
format_version: 1
marks { stamp_ns: $((origin + 250000000)) reason: "hard \\033[2J brake" }
clock_steps { before_ns: $((origin + 500000000)) step_ns: 2000000000 offset: 999 }
META
for call in report 'report --format=json' 'export --format=csv --out=-' 'top --count=1'; do
  # shellcheck disable=SC2086  # The call is split into words on purpose.
  run 0 $call odd && says 'x1b\[2J\\+xff'
  same "$(LC_ALL=C grep -c $'[\e\xff]' output)" 0
done
run 0 report odd
says '^  \+0\.250 s .* hard \\x1b\[2J brake' && says '^  \+0\.500 s +2\.00 s'
run 2 report "$name" && same "$(LC_ALL=C grep -c $'[\e\xff]' output)" 0

# Into a pipe, top prints plain snapshots.
run 0 top --count=2 --interval=1ms "$classic"
same "$(grep -c 'CHANNEL$' output)" 2
run 0 recover odd && says '^Nothing to recover'

finish
