# shellcheck shell=bash
# For shell tests whose first argument is the program. Moves to a scratch
# directory; a test ends with `finish`.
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

# run STATUS ARGUMENT...: leaves both of the program's streams in `output`.
run() {
  "$cyber_perf" "${@:2}" >output 2>&1
  local status=$?
  ((status == $1)) || fail "status $status, not $1"
}
says() { grep -aqE -- "$1" "${2:-output}" || fail "no match for: $1"; }
never_says() { ! grep -aqE -- "$1" "${2:-output}" || fail "a match for: $1"; }
same() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }
