#!/usr/bin/env bash
# Unpacked away from the checkout, each package builds a program that records a
# trace, and its analyser reads that trace.
set -euo pipefail
scratch=$1

tools/package "$scratch/packages"
cp cyber/examples/hello/hello.cc "$scratch"
cd "$scratch"

# trace PROGRAM PREFIX
trace() {
  CYBER_PERF=all CYBER_PERF_DIR=$1.traces "$1"
  "$2/bin/cyber_perf" report "$1.traces" | grep -E '^ *hello/cycle +25 '
}

mkdir moved
tar -xf packages/*.tar.gz -C moved --strip-components=1
read -ra flags < <(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs cyber_perf)
g++ -std=c++14 hello.cc "${flags[@]}" -o with_pkg_config
trace ./with_pkg_config moved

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
trace build/with_cmake root/usr
