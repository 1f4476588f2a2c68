#!/usr/bin/env bash
# Runs every command of a static analyser in a root that holds no other file of
# a system, and expects the very bytes that the ordinary build writes.
#
#   tools/packaging/try_analyser.sh STATIC ORDINARY SCRATCH [EMULATOR ARGUMENT...]
set -euo pipefail
static=$1 ordinary=$(realpath "$2") scratch=$3
emulator=("${@:4}")
root=$scratch/root
crash=cyber/event/testdata/format_1

mkdir -p "$root/tmp" "$scratch/expected"
cp "$static" "$root/cyber_perf"
if ((${#emulator[@]})); then
  # The emulator's libraries are of no use to a program of another architecture.
  emulator[0]=$(command -v "${emulator[0]}")
  ldd "${emulator[0]}" | grep -oE '/\S+' | xargs cp --parents -t "$root" "${emulator[0]}"
fi

# shellcheck disable=SC2317  # try_commands calls this function.
in_root() {
  env -i "$(command -v unshare)" --map-root-user --root="$root" --wd=/actual \
    "${emulator[@]}" /cyber_perf "$@"
}

# try_commands FOLDER PROGRAM: leaves all that the commands write in FOLDER.
try_commands() (
  program=$2
  cp -r cyber/tools/cyber_perf/testdata/{v10_*,sched_*,apollo5_*,compact_usages} \
    cyber/tools/cyber_perf/compare/sample_budget.txt "$1"
  cd "$1"
  classic=sched_restored_classic shm=v10_pipeline_shm
  echo 'task { name: "perception*" run_time { max: "20ms" } }' >tight_budget.txt
  # Columns must line up without a locale.
  cp -r $shm chinese
  sed -i 's|/sensor/imu|/传感器/imu|' chinese/*
  cp -r $shm gzipped && gzip --no-name --recursive gzipped

  # run STATUS ARGUMENT...
  run() {
    local status=0
    echo "\$ cyber_perf ${*:2}" >>transcript
    "$program" "${@:2}" >>transcript 2>&1 || status=$?
    ((status == $1)) && return
    tail transcript >&2
    echo "$program ${*:2}: status $status, not $1" >&2
    return 1
  }
  run 0 --version
  for traces in */; do
    for format in text json html; do
      run 0 report --format=$format --out="${traces%/}.$format" "$traces"
    done
  done
  run 0 report --from=2026-12-25T23:22:22Z $classic
  run 0 explain apollo5_format_choreography
  run 0 explain --format=json --chain=/sensor/lidar,/perception/objects $classic
  run 0 diff v10_pipeline_intra $shm
  run 0 diff --format=html --out=diff.html v10_pipeline_intra $shm
  run 0 check --budget=sample_budget.txt $classic
  run 1 check --budget=tight_budget.txt $classic
  run 0 export --format=csv --out=rows.csv $classic
  run 0 export --out=rows.csv.gz $classic
  run 0 export --out=rows.csv.zst $classic
  zstd --stdout $classic/*.data | run 0 report -
  run 0 export --format=perfetto --out=timeline $shm
  run 0 convert --format=compact --out=compact $shm
  run 0 convert --format=data --out=text compact
  run 0 recover text
  run 2 report absent
  # The first line is the time of day.
  "$program" top --count=1 $classic | tail -n +2 >snapshot
  grep -q /sensor/imu snapshot
)

mkdir "$root/actual"
try_commands "$scratch/expected" "$ordinary"
try_commands "$root/actual" in_root
diff -r "$scratch/expected" "$root/actual" | cut -c -200

# A crashed program's buffer is the one thing that lies outside the traces.
trace=$root/crash/cyber_perf_2023-11-14_22-13-20.000000001
install -D $crash/crashed.data "$trace.data"
install -D $crash/crashed.meta "$trace.meta"
install -Dm600 $crash/crashed.pool "$root/dev/shm/cyber_perf_crashed.pool"
in_root recover /crash
cmp $crash/recovered.data "$trace.data"
