#!/usr/bin/env bash
# The ends of the supported range, as conda-forge builds them. Source this file.

declare -A toolchain_packages=(
  [shipped]="gxx_linux-64=7.5 sysroot_linux-64=2.28 libprotobuf=3.12 glog=0.4"
  [oldest]="gxx_linux-64=9.3 sysroot_linux-64=2.28 libprotobuf=3.12 glog=0.4
            abseil-cpp=20210324 libutf8proc=2.5 zlib=1.2.11 zstd=1.4
            gtest=1.10 gmock=1.10"
  [newest]="gxx_linux-64=15 libprotobuf=5.29 glog=0.7 libabseil=20250127
            libutf8proc=2.11 zlib=1.3 zstd=1.5 gtest=1.17"
)

# Succeeds if this machine can have the toolchains.
can_install_toolchains() {
  command -v micromamba >/dev/null && [[ $(uname -m) == x86_64 ]]
}

# install_toolchain NAME: installs it unless it is there, and prints its prefix.
install_toolchain() {
  local library packages prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cyber_perf/toolchain-$1
  read -rd '' -a packages <<<"${toolchain_packages[$1]}" || true
  if ! grep -qsxF "${packages[*]}" "$prefix/installed"; then
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels \
      --channel conda-forge "${packages[@]}" >&2 || return
    # Some of conda-forge's builds lack the pkg-config file that distributions add.
    for library in glog utf8proc; do
      [[ -e $prefix/lib/pkgconfig/lib$library.pc ]] ||
        printf '%s\n' "Name: lib$library" "Description: $library" 'Version: 0' \
          "Libs: -L$prefix/lib -l$library" >"$prefix/lib/pkgconfig/lib$library.pc"
    done
    echo "${packages[*]}" >"$prefix/installed"
  fi
  echo "$prefix"
}
