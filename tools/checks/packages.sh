#!/usr/bin/env bash
# Checks the .tar.gz and the .deb, unpacked away from the checkout. A program
# built against each records a trace, which that package's analyser reads.
set -euo pipefail
scratch=$1

tools/package "$scratch/packages"
cp cyber/examples/hello/hello.cc "$scratch"
# The packages hold every released header, except the analyser's and the probes.
grep '^//' tools/checks/released_interface.txt | grep -oE 'cyber/\S+\.h\b' |
  grep -vE '^cyber/(tools/|event/probes)' | xargs printf '#include "%s"\n' >"$scratch/headers.cc"
cd "$scratch"

# check_trace PROGRAM PREFIX: traces the program, and reads the trace with the
# analyser that is installed under PREFIX.
check_trace() {
  CYBER_PERF=all CYBER_PERF_DIR=$1.traces "$1"
  "$2/bin/cyber_perf" report "$1.traces" | grep -E '^ *hello/cycle +25 '
}

mkdir moved
tar -xf packages/*.tar.gz -C moved --strip-components=1
read -ra flags < <(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs cyber_perf)
g++ -std=c++14 hello.cc headers.cc "${flags[@]}" -o with_pkg_config
check_trace ./with_pkg_config moved

dpkg-deb --extract packages/*.deb root
version=$(dpkg-deb --field packages/*.deb Version)
root/usr/bin/cyber_perf --version | grep -F "$version"
cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.10)
project(hello CXX)
find_package(cyber_perf $version REQUIRED)
add_executable(with_cmake hello.cc)
target_link_libraries(with_cmake cyber_perf::cyber_perf)
CMAKE
cmake -B build -DCMAKE_PREFIX_PATH="$PWD/root/usr" >/dev/null
cmake --build build
check_trace build/with_cmake root/usr
