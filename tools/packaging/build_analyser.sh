#!/usr/bin/env bash
# Builds the analyser as one static file, with the notices of what it embeds.
#
#   tools/packaging/build_analyser.sh ARCH SCRATCH TREE
#
# ARCH is this machine's architecture, or aarch64. The results are
# TREE/bin/cyber_perf and TREE/share/doc/cyber-perf/NOTICES.
set -euo pipefail
architecture=$1 scratch=$2 tree=$3
analyser=//cyber/tools/cyber_perf

# Prints the commands with which Bazel compiles the analyser, a word to a line.
compile_commands() {
  bazel aquery --noshow_progress --noinclude_artifacts --include_aspects \
    "mnemonic(CppCompile, deps($analyser))" | sed -nE 's/^    (\S+)( \\|\))$/\1/p'
}

# Prints the paths of the other projects' scripts that the analyser embeds.
embedded_scripts() {
  bazel query --noshow_progress --output=location \
    "filter('^@', labels(srcs, kind(genrule, deps($analyser))))" |
    sed 's|[^/]*: source file .*:||'
}

# unpack_arm64 PACKAGE...: unpacks each into a folder of its name. apt is given
# lists of its own, so this needs no root and leaves the system as it is.
unpack_arm64() (
  mkdir -p "$scratch"/{apt/lists/partial,packages}
  cd "$scratch/packages"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$scratch/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$scratch/apt"
    -o APT::Sandbox::User="$(id -un)")
  # One dead source fails the update although Debian's own lists arrived.
  "${apt[@]}" update || true
  "${apt[@]}" download "$@"
  for package; do
    dpkg-deb --raw-extract "$package"_*.deb "$package"
  done
)

bazel build --show_result=0 "$analyser"
mkdir -p "$scratch" "$tree"/{bin,share/doc/cyber-perf}

if [[ $architecture == "$(uname -m)" ]]; then
  compiler=(g++)
  objects=$(compile_commands | grep '^bazel-out/.*\.o$')
else
  unpack_arm64 libabsl-dev libgflags-dev libgoogle-glog-dev liblzma-dev libprotobuf-dev \
    libunwind-dev libutf8proc-dev libzstd-dev zlib1g-dev
  compiler=(aarch64-linux-gnu-g++)
  includes=(-I. -Ibazel-bin)
  for package in "$scratch"/packages/*/; do
    compiler+=("-L$package/usr/lib/aarch64-linux-gnu")
    includes+=("-I$package/usr/include")
  done
  make --silent --jobs="$(nproc)" --output-sync --file=tools/packaging/aarch64.mk \
    OUT="$scratch/objects" INCLUDES="${includes[*]}" \
    SOURCES="$(compile_commands | grep '\.cc$' | xargs)"
  objects=$(find "$scratch/objects" -name '*.o' | sort)
fi

# Bazel does not do the link, because it would not see that a library had been
# upgraded, and the notices would then name the wrong version.
libraries=$(pkg-config --static --libs-only-l protobuf libglog libunwind gflags libutf8proc \
  zlib libzstd)
abseil=$(pkg-config --list-all | grep -o '^absl_\S*' | sort | xargs pkg-config --libs-only-l)
# libunwind can also throw exceptions. libgcc_eh comes first, so that they are
# thrown by the code that libstdc++ was made for.
# A fatal warning stops a call that would need glibc's shared libraries.
# shellcheck disable=SC2086  # The lists are split into words on purpose.
"${compiler[@]}" -O2 -static -pthread -s -o "$tree/bin/cyber_perf" \
  -Wl,--gc-sections,-z,relro,-z,now,--fatal-warnings,-Map="$scratch/link.map" \
  -Wl,--wrap=getpwuid_r,--wrap=__clone3 tools/packaging/glibc_overrides.cc $objects \
  -Wl,--start-group -lgcc_eh $abseil $libraries -Wl,--end-group

scripts=$(embedded_scripts)
# shellcheck disable=SC2086
python3 tools/packaging/notices.py "$scratch/link.map" $scripts >"$tree/share/doc/cyber-perf/NOTICES"
