#!/usr/bin/env bash
# Checks that tools/setup refuses a Bazel that cannot work, and no other.
set -euo pipefail
scratch=$1

# setup_with SCRIPT: runs tools/setup with a Bazel that is this shell script.
setup_with() {
  printf '#!/bin/sh\n%s\n' "$1" >"$scratch/bazel"
  chmod +x "$scratch/bazel"
  PATH=$scratch:$PATH tools/setup 2>"$scratch/message"
}

# refuses SCRIPT CAUSE
refuses() {
  if setup_with "$1" || ! grep -qF "$2" "$scratch/message" ||
    ! grep -q 'from 4 to 8' "$scratch/message"; then
    echo "tools/setup should refuse '$1' with '$2', but said: $(<"$scratch/message")"
    exit 1
  fi
}

refuses 'echo bazel 3.7.1' "$scratch/bazel is Bazel 3.7.1,"
refuses 'echo bazel 9.0.0' 'is Bazel 9.0.0,'
refuses 'echo Downloading >&2; echo bazel 10.0.0-pre.1' 'is Bazel 10.0.0,'
refuses "[ \$1 = version ] && echo bazel 9.1.0" 'is Bazel 9.1.0,'
refuses 'echo corrupt installation >&2; exit 36' 'corrupt installation'

for version in '4.2.3- (@non-git)' 7.7.1 8.7.0 no_version; do
  if ! setup_with "echo 'bazel $version'"; then
    echo "tools/setup should accept Bazel $version, but said: $(<"$scratch/message")"
    exit 1
  fi
done
echo "tools/setup refuses 5 Bazels that cannot work, and accepts 4 others"
