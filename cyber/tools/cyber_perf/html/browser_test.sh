#!/usr/bin/env bash
# Opens the HTML report of a real trace, and of one with hostile names, in
# headless Chromium, where browser_test.js checks the charts and tables. Then it
# reads the parts of measured runs from another report.
checks=$PWD/$2
trace=$PWD/cyber/tools/cyber_perf/testdata/apollo5_format_choreography
measured=$PWD/cyber/tools/cyber_perf/testdata/compact_usages
# shellcheck source=cyber/tools/cyber_perf/testing/test_support.sh
source cyber/tools/cyber_perf/testing/test_support.sh

mkdir traces
cp "$trace"/*.data traces
start=$(head -n 1 traces/*.data)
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
  for seq in 1 3; do
    printf '1\t9\t%s\t%d\t%d\t%s\n' "$script" $seq $((start + 3500000 + seq)) "$image"
  done
  printf '0\t1\t%s\t0\t0\t%d\n' "$image" $((start + 4000000))
  printf '0\t2\t%s\t0\t4\t%d\n' "$image" $((start + 5000000))
} >"traces/cyber_perf_<b>.data"
cat >"traces/cyber_perf_<b>.meta" <<META
format_version: 1
process_name: '$image'
marks { stamp_ns: $((start + 900000000)) reason: '$script' }
META

run 0 report --out=report.html --chain=/sensor/lidar,/perception/objects traces
says 'Released under the MIT License' report.html
printf '<script>%s</script>' "$(<"$checks")" >>report.html

if ! command -v chromium >/dev/null; then
  skip 'the page in a browser, because chromium is not installed (see tools/setup)'
  finish
fi
flags=(--headless --disable-gpu --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --disable-quic
  "--user-data-dir=$PWD/profile" "--window-size=1280,900")
if ((EUID == 0)); then
  flags+=(--no-sandbox) # Chromium refuses to start its sandbox as root.
fi
# Chromium's sockets need a shorter path than Bazel's temporary directory has.
open_page() {
  HOME=$PWD TMPDIR=/tmp chromium "${flags[@]}" --dump-dom "file://$PWD/$1" \
    >dom 2>log || fail "Chromium failed: $(<log)"
}
open_page report.html
grep -o '<title>[^<]*' dom >output
says '<title>passed'

run 0 report --out=measured.html "$measured"
open_page measured.html
grep -o '<main.*</main>' dom | sed -E 's,(<[^>]*>)+,/,g' >output
says 'fusion/3.00 ms/3.00 ms/3.00 ms/1.00 ms/1.00 ms/1.00 ms/4.00 ms/'
says 'timer/5.00 ms/5.00 ms/5.00 ms/–/–/–/–/–/–/7.00 ms/7.00 ms/7.00 ms/0/1/'
says '/1/400 ms/\+0.100 s/'

finish
