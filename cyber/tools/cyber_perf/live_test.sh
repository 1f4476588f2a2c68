#!/usr/bin/env bash
# Follows a program that records with rotation, in a pipe and on a terminal,
# and recovers its trace once it has been killed. The third argument is the
# format to record in: TEXT or COMPACT.
program=$PWD/$2
format=$3
extension=$([[ $format == TEXT ]] && echo data || echo trace)
# shellcheck source=cyber/tools/cyber_perf/testing/test_support.sh
source cyber/tools/cyber_perf/testing/test_support.sh

# Repeats a command until it succeeds. If it never does, Bazel's time limit ends
# the test, and the log shows what it was waiting for.
await() {
  echo "Waiting for: $*"
  until "$@"; do sleep 0.02; done
}
# shellcheck disable=SC2317  # Called through await.
has_parts() { (($(compgen -G "traces/*.$extension" | wc -l) >= $1)); }
# shellcheck disable=SC2317
shows() { grep -aqE -- "$1" output; }
# This matches a row of top that has a rate, latencies and some loss.
busy_channel='[1-9][0-9.]* k?Hz( +[0-9.]+ [nµum]?s){3} +[1-9][0-9]* +[0-9,]+  /live'

mkdir conf traces
echo "perf_conf { enable: true format: $format output_dir: 'traces' max_file_mb: 1 }" >conf/cyber.pb.conf
mkfifo input keyboard

"$cyber_perf" top --interval=100ms traces >output &
top=$!
await shows '^Waiting for'
CYBER_PATH=$PWD "$program" <input >rounds &
recording=$!
exec 3>input
await has_parts 3
await shows "$busy_channel"
await shows '%.* round/deliver$'
kill $top
wait $top
never_says $'\e|Warning'

# The buffer of a live program is left alone.
run 0 recover traces && says '^Nothing to recover'
run 0 report traces && never_says 'recover'

# script(1) runs top on a terminal, whose settings top must restore.
if SHELL=/bin/sh script -qec 'test -t 1' /dev/null </dev/null; then
  : >output
  SHELL=/bin/sh script -qefc "stty -g >before; '$cyber_perf' top --interval=100ms traces &&
    stty -g >after" /dev/null <keyboard >output 3>&- &
  top=$!
  exec 4>keyboard
  await shows "$busy_channel"
  printf q >&4
  wait $top
  same $? 0
  cmp before after || fail 'the settings of the terminal changed'
  says $'^\e\\[\\?1049h' && says $'\e\\[\\?1049l$'
else
  skip 'top on a terminal, because script(1) cannot open one'
fi

# At the end of its input the program kills itself.
exec 3>&-
wait $recording 2>/dev/null
if [[ ! -w /dev/shm ]]; then
  skip 'recovery, because the crash buffer needs a writable /dev/shm'
  finish
fi
rounds=$(<rounds)
run 0 report --format=json traces && says 'recording_program \(pid [0-9]+\) died.*cyber_perf recover traces'
run 0 recover traces && says '^Recovered [0-9,]+ events? of recording_program'
run 0 recover traces && says '^Nothing to recover'
run 0 report --format=json traces && never_says 'cyber_perf recover|damaged blocks|DAMAGED'
says "\"sent\": \"$rounds\"" && says "\"runs\": \"$rounds\""
says "\"lost\": \"$(((rounds - 1) / 10))\""

run 0 report traces
says ' from 1 process ' && says 'recording_program [0-9 ]+about to die$' && says '^  round/deliver '
run 0 export --format=perfetto --out=timeline traces
says 'mark: about to die' timeline && says 'task round/deliver' timeline

finish
