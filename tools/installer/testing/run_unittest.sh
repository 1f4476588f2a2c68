#!/usr/bin/env bash
# Runs one of this package's test modules, or one test in it, under Bazel.
set -euo pipefail
export TMPDIR=$TEST_TMPDIR
cd tools
exec python3 -B -m unittest "installer.$1"
