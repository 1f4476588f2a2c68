#!/usr/bin/env bash
# Opens the HTML report of a real trace, and of one with hostile names, in
# headless Chromium, where browser_test.js tries it out.
set -euo pipefail
cyber_perf=$1
checks=$2
scratch=$TEST_TMPDIR

mkdir "$scratch/traces"
cp cyber/tools/cyber_perf/testdata/apollo5_format_choreography/*.data "$scratch/traces"
start=$(head -n 1 "$scratch"/traces/*.data)
script='</script><script>window.injected=1</script><!--'
image='<img src=x onerror="window.injected=1">'
{
  echo "$start"
  for seq in 1 2 3; do
    for name in "$script" $'\xff\e[31m'; do
      printf '1\t0\t%s\t%d\t%d\t-\n' "$name" $seq $((start + seq * 1000000))
      printf '1\t6\t%s\t%d\t%d\t-\n' "$name" $seq $((start + seq * 1000000))
    done
  done
  printf '0\t1\t%s\t0\t0\t%d\n' "$image" $((start + 4000000))
  printf '0\t2\t%s\t0\t4\t%d\n' "$image" $((start + 5000000))
} >"$scratch/traces/cyber_perf_<b>.data"
cat >"$scratch/traces/cyber_perf_<b>.meta" <<META
format_version: 1
process_name: '$image'
marks { stamp_ns: $((start + 900000000)) reason: '$script' }
META

page=$scratch/report.html
"$cyber_perf" report --out="$page" --chain=/sensor/lidar,/perception/objects "$scratch/traces"
grep -q 'Released under the MIT License' "$page"
printf '<script>%s</script>' "$(<"$checks")" >>"$page"

flags=(--headless --disable-gpu --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --disable-quic
  "--user-data-dir=$scratch/profile" "--window-size=1280,900")
if ((EUID == 0)); then
  flags+=(--no-sandbox) # Chromium refuses to start its sandbox as root.
fi
# Its sockets need a shorter path than Bazel's temporary directory has.
HOME=$scratch TMPDIR=/tmp chromium "${flags[@]}" --dump-dom "file://$page" \
  >"$scratch/dom" 2>"$scratch/log" || cat "$scratch/log"
grep -o '<title>[^<]*' "$scratch/dom" | tee /dev/stderr | grep -q '<title>passed'
