#!/usr/bin/env bash
# Checks that programs written for an earlier release keep building: another
# workspace can depend on each label in released_interface.txt, and with that
# label alone it can include the label's headers.
set -euo pipefail
scratch=$1
checkout=$PWD
cd "$scratch"

cat >WORKSPACE <<STARLARK
local_repository(name = "cyber_perf", path = "$checkout")
load("@cyber_perf//third_party:dependencies.bzl", "cyber_perf_dependencies")
cyber_perf_dependencies()
STARLARK

includers=()
while read -r label headers; do
  name=${label//[\/:]/_}
  if [[ -z $headers ]]; then
    echo "filegroup(name = '$name', srcs = ['@cyber_perf$label'], testonly = True)"
  else
    xargs printf '#include "%s"\n' <<<"$headers" >"$name.cc"
    echo "cc_library(name = '$name', srcs = ['$name.cc'], deps = ['@cyber_perf$label'])"
    includers+=("//:$name")
  fi
done < <(grep '^//' "$checkout/tools/checks/released_interface.txt") >BUILD

trap 'bazel clean --expunge' EXIT
build=(bazel build --noshow_progress --show_result=0 --keep_going --nosandbox_debug
  --experimental_repository_disable_download --cxxopt=-std=c++17)
# Analysis alone finds a missing or private label, without building the programs.
"${build[@]}" --nobuild //:all
"${build[@]}" --output_groups=compilation_outputs "${includers[@]}"
echo "$(wc -l <BUILD) labels are public, and the headers of ${#includers[@]} compile"
