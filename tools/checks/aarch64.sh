#!/usr/bin/env bash
# Builds the tests tagged "portable" for aarch64, and runs them under QEMU.
set -euo pipefail
scratch=$1
gtest=/usr/src/googletest

# sources_of QUERY: prints the .cc files of the targets that QUERY finds.
sources_of() {
  bazel query --noshow_progress "filter('^//cyber/.*\.cc$', labels(srcs, $1))" |
    sed 's|^//||; s|:|/|'
}
portable='attr(tags, portable, tests(//cyber/...))'
tests=$(sources_of "$portable" | xargs)
libraries=$(sources_of "kind(cc_library, deps($portable))" | xargs)
[[ -n $tests ]]

# The libraries are optimised, as in a car; the tests are not, to build faster.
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
