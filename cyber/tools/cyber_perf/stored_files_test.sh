#!/usr/bin/env bash
# Calls the program on compressed files and on pipes, as gzip, zstd and a shell
# make them.
shm=$PWD/cyber/tools/cyber_perf/testdata/v10_pipeline_shm
classic=$(echo "$PWD"/cyber/tools/cyber_perf/testdata/sched_restored_classic/*.data)
budget=--budget=$PWD/cyber/tools/cyber_perf/compare/sample_budget.txt
# shellcheck source=cyber/tools/cyber_perf/testing/test_support.sh
source cyber/tools/cyber_perf/testing/test_support.sh
mkdir spool
export TMPDIR=$PWD/spool

cp -rL "$shm" text
chmod -R u+w text
pid=0
for trace in text/*.data; do
  echo "process_name: 'p' pid: $((++pid)) run_id: '$pid' command: '$pid'" >"${trace%.data}.meta"
done
run 0 convert --format=compact --out=compact text
"$cyber_perf" export --format=csv --out=expected.csv text 2>output

# gives_the_same PATH...: expects all rows of the plain files, and no complaint.
gives_the_same() {
  run 0 export --out=actual.csv "$@" && never_says 'Skipped|compressed'
  cmp expected.csv actual.csv || fail "other rows from $*"
}
fresh() { rm -rf t && cp -r "$1" t; }

for original in text compact; do
  fresh $original && gzip -r t && gives_the_same t && gives_the_same t/* && gives_the_same t/*.meta.gz
  rm -rf back && run 0 convert --format=data --out=back t && same "$(diff -r back text)" ''
  fresh $original && zstd -q --rm t/* && gives_the_same t
  fresh $original && pzstd -q --rm t/*.[dt]* && gives_the_same t
  fresh $original && gzip -k t/* && zstd -q t/*[ae] && gives_the_same t && gives_the_same t/*
  # Packing, or else unpacking, was broken off.
  truncate -s 200 t/*.gz && gives_the_same t
  rm t/*.gz && truncate -s -50 t/*.[dt]*[ae] && gives_the_same t
done
fresh text
for trace in t/*.data; do
  { split -b 1000 --filter=gzip "$trace" && head -c 100 /dev/zero; } >"$trace.gz" && rm "$trace"
done
gives_the_same t

# Many parts need few descriptors.
mkdir many
gzip <<<$'1800000000000000000\n1\t0\t/a\t1\t1800000000000000001\t-' >one.gz
tee many/cyber_perf_{1..200}.data.gz <one.gz >/dev/null
(ulimit -n 40 && "$cyber_perf" report --format=json many >output) && says '"sent": "200"'

# What is cut or damaged is read as far as it goes, but passes no check.
check_cannot_pass() {
  run 0 report "$1" && says "$2" && says '^  /sensor/imu '
  run 1 check "$budget" "$1" && says '^UNSHOWN' && never_says '^BROKEN'
  rm -rf copy && run 0 convert --format=compact --out=copy "$1" && says '^warning: .*the compressed data'
  cmp "$1" "copy/$1" || fail "$1 was not copied"
}
for pack in gzip zstd; do
  $pack <"$classic" >whole
  run 0 check "$budget" whole && says '^PASS'
  head -c -3000 whole >cut.data.gz && check_cannot_pass cut.data.gz 'data is cut short'
  run 0 export --format=csv --out=- cut.data.gz && same "$(grep -c '^blind,.*,damaged,' output)" 1
  head -c -2 whole >cut.data.gz && check_cannot_pass cut.data.gz 'data is cut short'
  { head -c -4 whole && echo sum; } >bad.data.gz && check_cannot_pass bad.data.gz 'data is damaged'
  run 1 check "$budget" --to=1s bad.data.gz && says ' 0 held'
  head -c 20 whole >cut.data.gz && run 2 report cut.data.gz && says 'cut short, and gives no event'
done
fresh text && gzip t/*.meta && truncate -s -1 t/*.meta.gz
run 0 report t && says 'meta\.gz is ignored'

# What is refused.
tar -cf all.tar text && gzip -k all.tar && zstd -q all.tar
for archive in all.tar*; do
  run 2 report "$archive" && says 'a tar archive; unpack it with tar -xf'
done
gzip <one.gz >twice.gz && run 2 report twice.gz && says 'compressed twice'
head -c 100M /dev/zero | zstd -1 >bomb.zst && run 2 report bomb.zst && says 'limit of 500 times'
TMPDIR=absent run 2 report text one.gz && says 'absent: No such file.*set TMPDIR'
(ulimit -f 50 && "$cyber_perf" report text whole >output 2>&1)
same $? 2 && says 'File too large; set TMPDIR'

# Pipes.
run 0 check "$budget" - <"$classic" && says '^PASS: 0 broken, 28 held' && says 'is a pipe'
run 0 check "$budget" /dev/stdin < <(gzip <"$classic") && says '^PASS: 0 broken, 28 held'
run 0 diff <(zstd <"$classic") - < <(cat "$classic") && says '^No real change'
parts=(compact/*.trace)
run 0 report --format=json <(cat "${parts[0]}") <(gzip <"${parts[1]}") - <"${parts[2]}"
says '"sent": "550"' && says '"lost": "0"'
run 0 explain --format=json <(cat "$classic") && says '"command": "cyber_perf explain .* .+\(\.\.\.\)"'
run 0 explain --format=json - <"$classic" && says '"command": "cyber_perf explain .* -"'
run 0 convert --format=data --out=piped - < <(cat "${parts[0]}")
cmp piped/cyber_perf_*.data "text/$(basename "${parts[0]}" .trace).data" || fail 'not converted'
texts=(text/*.data)
for files in 'text/*.data' 'compact/*.trace' "${texts[0]} ${parts[1]}"; do
  # shellcheck disable=SC2086  # The patterns are expanded on purpose.
  run 2 report - < <(cat $files) && says 'several files came through'
done
run 2 report - < <(head -n 9 "${texts[0]}" && printf '1\t0\t/hal' && cat "${texts[1]}")
says 'several files came through'
run 2 report - < <(cat all.tar.gz) && says 'a tar archive'
run 2 report - </dev/null && says 'nothing came through'
run 2 top - </dev/null && says 'cannot read a pipe'
run 2 recover <(:) && says 'cannot read a pipe'
# shellcheck disable=SC2094  # This is the mistake that is to be refused.
run 2 report --out=whole - <whole && says 'names an input'

# Compressed output.
run 0 export --out=rows.csv.gz text && { gzip -d <rows.csv.gz | cmp - expected.csv || fail gzip; }
run 0 export --out=rows.csv.zst text && { zstd -d <rows.csv.zst | cmp - expected.csv || fail zstd; }
run 0 report --out=report.json.gz text && gzip -d <report.json.gz >output && says '"sent": "550"'
run 2 report --out=cyber_perf_a.data.gz text && says 'names an input or a trace'
run 2 report --out=new.gz absent && same "$(echo new.*)" 'new.*'

same "$(ls -A spool)" ''
finish
