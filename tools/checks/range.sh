#!/usr/bin/env bash
# The quick part of tools/range. It checks the syntax of the shipped code with
# GCC 7.5, and at both ends of the range that of the files that have depended on
# the version of a library.
set -euo pipefail
scratch=$1
# shellcheck source=tools/toolchains.sh
source tools/toolchains.sh

if ! can_install_toolchains; then
  echo "SKIPPED: other versions of GCC, protobuf and glog need micromamba, on x86-64"
  exit
fi

# sources_of KIND PATTERN EXTENSION: prints the sources of such rules, but for tests'.
sources_of() {
  bazel query --noshow_progress \
    "let all = kind($1, $2) in filter('\.$3$', labels(srcs, \$all - attr(testonly, 1, \$all)))" |
    sed 's|^//||; s|:|/|'
}

# compile TOOLCHAIN STANDARD FILE...
compile() {
  local prefix generated=$scratch/$1
  prefix=$(install_toolchain "$1")
  mkdir "$generated"
  "$prefix/bin/protoc" --cpp_out="$generated" "${protos[@]}"
  echo "$1 toolchain, -std=$2: $(($# - 2)) files"
  printf '%s\n' "${@:3}" | xargs -n1 -P "$(nproc)" "$prefix/bin/x86_64-conda-linux-gnu-g++" \
    -std="$2" -fsyntax-only -Wall -Wextra -Werror -DGLOG_USE_GLOG_EXPORT \
    -I. -isystem "$generated" -isystem "$prefix/include"
}

mapfile -t protos < <(sources_of proto_library //cyber/... proto)
mapfile -t shipped < <(
  sources_of cc_library '//cyber/base:all + //cyber/time:all + //cyber/timer:all + //cyber/event:all' cc
)
sensitive=(
  cyber/common/{config_file,global_data,known_settings}.cc
  cyber/tools/cyber_perf/{compare/budget,convert/new_file,render/json_report}.cc
  cyber/tools/cyber_perf/trace/{catalog,meta,text_decoder}.cc
)

compile shipped c++14 "${shipped[@]}"
compile oldest c++17 "${sensitive[@]}"
compile newest c++17 "${sensitive[@]}"
