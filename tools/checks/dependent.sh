#!/usr/bin/env bash
# Checks the lines in docs/building.md with which another Bazel workspace
# depends on this one. It uses the last commit, not the working tree. Set BAZEL
# to try another version of Bazel. From 7 on, that reads MODULE.bazel, and
# downloads its own rule sets.
set -euo pipefail
scratch=$1
read -ra bazel <<<"${BAZEL:-bazel}"

# documented FILE: prints the page's code block that starts with "# FILE".
documented() {
  sed -n "/^# $1\$/,/^\`\`\`/p" docs/building.md | grep -v '^```'
}
if [[ $("${bazel[@]}" --version) =~ bazel\ [78]\. ]]; then
  root_file=MODULE.bazel flags=()
else
  root_file=WORKSPACE flags=(--experimental_repository_disable_download)
fi
documented "$root_file" |
  sed "s|\"URL\"|\"file://$PWD\"|; s|\"COMMIT\"|\"$(git rev-parse HEAD)\"|" >"$scratch/$root_file"
documented BUILD >"$scratch/BUILD"
documented .bazelrc >"$scratch/.bazelrc"
cp cyber/examples/hello/hello.cc "$scratch"
bazel build --show_result=0 //cyber/tools/cyber_perf
cyber_perf=$(realpath bazel-bin/cyber/tools/cyber_perf/cyber_perf)
cd "$scratch"

trap '"${bazel[@]}" clean --expunge' EXIT
"${bazel[@]}" --version
"${bazel[@]}" build --noshow_progress "${flags[@]}" //:hello
CYBER_PERF=all CYBER_PERF_DIR=traces bazel-bin/hello
"$cyber_perf" report traces | grep -E '^ *hello/cycle +25 '
