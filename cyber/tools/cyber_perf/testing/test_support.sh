# shellcheck shell=bash
# Assertions for a shell test whose first argument is the path of cyber_perf.
# Sourcing this file moves to a scratch directory. The test ends with `finish`.
set -uo pipefail
cyber_perf=$PWD/$1
cd "$TEST_TMPDIR" || exit

failures=0
fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $1"
  head -c 4000 output
  failures=$((failures + 1))
}
finish() { exit $((failures > 0)); }

# Says in the log what this machine cannot test.
skip() { echo "SKIPPED: $1"; }

# run STATUS ARGUMENT...: runs cyber_perf and expects that exit status. Standard
# output and standard error both go to the file `output`.
run() {
  "$cyber_perf" "${@:2}" >output 2>&1
  local status=$?
  ((status == $1)) || fail "status $status, not $1"
}

# These look for a regular expression in `output`, or in the file that follows.
says() { grep -aqE -- "$1" "${2:-output}" || fail "no match for: $1"; }
never_says() {
  grep -aqE -- "$1" "${2:-output}"
  (($? == 1)) || fail "a match for: $1"
}
same() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }
