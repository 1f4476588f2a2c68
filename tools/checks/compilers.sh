#!/usr/bin/env bash
# Checks that the shipped libraries compile without a warning as C++14 and
# C++17, with GCC and Clang.
set -euo pipefail
scratch=$1

bazel build --show_result=0 //cyber/proto:all
shipped='kind(cc_library, //cyber/time:all + //cyber/timer:all + //cyber/event:all)'
shipped="$shipped - attr(testonly, 1, $shipped)"
bazel query --noshow_progress "filter('\.cc$', labels(srcs, $shipped))" |
  sed 's|^//||; s|:|/|' >"$scratch/sources"

# Templates and macros are compiled only where something uses them.
cat >"$scratch/headers.cc" <<'CPP'
#include "cyber/event/perf_span.h"
#include "cyber/timer/timer.h"

template class apollo::cyber::base::BoundedQueue<std::string>;
void Traced() { CYBER_PERF_SPAN("traced"); }
CPP
echo "$scratch/headers.cc" >>"$scratch/sources"

for compiler in g++ clang++; do
  for standard in c++14 c++17; do
    echo "$compiler -std=$standard: $(wc -l <"$scratch/sources") files"
    xargs -n4 -P "$(nproc)" "$compiler" -std="$standard" -fsyntax-only \
      -Wall -Wextra -Werror -I. -isystem bazel-bin <"$scratch/sources"
  done
done
