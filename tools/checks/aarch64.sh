#!/usr/bin/env bash
# The tests tagged "portable" pass when built for aarch64 and run under QEMU.
set -euo pipefail
scratch=$1
gtest=/usr/src/googletest

# sources_of QUERY
sources_of() {
  bazel query --noshow_progress "filter('^//cyber/.*\.cc$', labels(srcs, $1))" |
    sed 's|^//||; s|:|/|'
}
portable='attr(tags, portable, tests(//cyber/...))'
tests=$(sources_of "$portable" | xargs)
libraries=$(sources_of "kind(cc_library, deps($portable))" | xargs)
[[ -n $tests ]]

# The libraries are optimised, as in a car; tests build faster without.
make --silent --jobs="$(nproc)" --output-sync --file=- <<MAKE
CXX = aarch64-linux-gnu-g++ -std=c++14 -pthread
INCLUDES = -I. -isystem $gtest/googletest/include -isystem $gtest/googlemock/include
vpath g%.cc $gtest/googletest/src $gtest/googlemock/src
objects = \$(patsubst %.cc,$scratch/%.o,\$(1))

run: $scratch/tests
	qemu-aarch64 -L /usr/aarch64-linux-gnu \$< --gtest_brief

$scratch/tests: \$(call objects,gtest-all.cc gmock-all.cc gmock_main.cc $tests $libraries)
	\$(CXX) \$^ -o \$@

\$(call objects,$libraries): FLAGS = -O2 -Wall -Wextra -Werror
$scratch/%.o: %.cc
	mkdir -p \$(@D)
	\$(CXX) \$(FLAGS) \$(INCLUDES) -I$gtest/googletest -I$gtest/googlemock -c \$< -o \$@
MAKE
