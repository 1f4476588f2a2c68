#!/usr/bin/env bash
# Checks the packages, unpacked away from the checkout. Each static analyser runs
# in an empty root, that for aarch64 under QEMU. A program built against each
# full package records a trace, which that package's analyser reads.
set -euo pipefail
scratch=$1

tools/packaging/notices_test.py
tools/package "$scratch/packages"

# check_analyser ARCH DEBIAN_ARCHITECTURE [EMULATOR ARGUMENT...]
check_analyser() {
  local tree=$scratch/$1/tarball root=$scratch/$1/deb
  local notices=$tree/share/doc/cyber-perf/NOTICES
  mkdir -p "$tree"
  tar -xf "$scratch"/packages/cyber_perf-analyser-*-linux-"$1".tar.gz -C "$tree" --strip-components=1
  tools/packaging/try_analyser.sh "$tree/bin/cyber_perf" bazel-bin/cyber/tools/cyber_perf/cyber_perf \
    "$scratch/$1" "${@:3}"

  # tools/package fails if a file that it links has no notice. This sees that
  # the texts arrive, also those of what the scripts bundle.
  for text in 'source: '{abseil,gflags,google-glog,libzstd,protobuf,utf8proc,zlib}= glibc= \
    'GCC RUNTIME LIBRARY EXCEPTION' \
    'Version 2.1, February 1999' 'Version 2.0, January 2004' 'Chart.js Contributors' \
    'Jukka Kurkela' 'Copyright (c) 2014, Chris Pettitt' 'The Dojo Foundation'; do
    grep -qF "$text" "$notices" || { echo "$notices lacks '$text'" >&2 && return 1; }
  done

  # Any dpkg can read the .deb, and it needs no other package.
  local deb=("$scratch"/packages/cyber-perf-analyser_*_"$2".deb)
  [[ $(ar t "${deb[@]}" | xargs) == 'debian-binary control.tar.gz data.tar.gz' ]]
  [[ $(dpkg-deb --field "${deb[@]}" Architecture Depends Pre-Depends) == "Architecture: $2" ]]
  dpkg-deb --extract "${deb[@]}" "$root"
  cmp "$tree/bin/cyber_perf" "$root/usr/bin/cyber_perf"
  cmp "$notices" "$root/usr/share/doc/cyber-perf-analyser/copyright"
}

native=$(uname -m)
check_analyser "$native" "$(dpkg --print-architecture)"
if [[ $native == x86_64 ]]; then
  check_analyser aarch64 arm64 qemu-aarch64 -cpu cortex-a53 -p 65536
fi
g++ -std=c++17 tools/packaging/refuse_new_calls.cc -o "$scratch/refuse_new_calls"
"$scratch/refuse_new_calls" "$scratch/$native/tarball/bin/cyber_perf" \
  report cyber/tools/cyber_perf/testdata/v10_pipeline_shm | grep -E '^ */sensor/imu +550 +550 '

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
tar -xf packages/cyber_perf-[0-9]*.tar.gz -C moved --strip-components=1
cmp {moved,"$native/tarball"}/bin/cyber_perf
cmp {moved,"$native/tarball"}/share/doc/cyber-perf/NOTICES
read -ra flags < <(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs cyber_perf)
g++ -std=c++14 hello.cc headers.cc "${flags[@]}" -o with_pkg_config
check_trace ./with_pkg_config moved

dpkg-deb --extract packages/cyber-perf_*.deb root
version=$(dpkg-deb --field packages/cyber-perf_*.deb Version)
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
