"""Tells the user what to do after an installation or a removal."""

import os
import shlex
from pathlib import Path
from typing import Iterator, Set

from . import analyser, proto_fields
from .fork import Style
from .tree import Tree

_NEXT_STEPS = """
Build the fork:
  cd {fork}
  {build}
Then rebuild every component, library and program that includes its headers, also
those that came prebuilt. One that was built for other headers is refused as it loads.

Switch tracing on for one program:
  CYBER_PERF={mode} CYBER_PERF_DIR=/tmp/traces PROGRAM
or for all, in $CYBER_PATH/conf/cyber.pb.conf:
  perf_conf {{ enable: true type: ALL{format} output_dir: "/tmp/traces" }}
"""

_READ_IN_FORK = """
Read the traces:
  {launcher} report /tmp/traces"""

_READ_OUTSIDE = """
Read the traces with cyber_perf, which is built outside the fork:
  cd {checkout}
  tools/setup && bazel build //cyber/tools/cyber_perf
  bazel-bin/cyber/tools/cyber_perf/cyber_perf report /tmp/traces
tools/package DIR writes a .tar.gz of it, which --analyser puts into the fork."""

_NOT_INSTRUMENTED = """

Cyber RT records three of the ten transport stages and no scheduler event.
--instrument adds the rest, and records which messages led to which."""

REBUILD_AFTER_REMOVAL = """
Rebuild the fork, and every component, library and program that was built against
this release. Stock Cyber RT does not check for those."""

REGENERATE = """
To drop this release's fields from the generated protobuf code:
  cmake -DCYBER_MSGS_CACHE=ON BUILD_DIRECTORY"""


def next_steps(
    fork: Path, checkout: Path, style: Style, instrumented: bool, has_analyser: bool
) -> str:
    build = "bazel build //cyber/..."
    if style.cmake:
        build = "mkdir -p build && cd build && cmake .. && cmake --build ."
    steps = (_NEXT_STEPS + (_READ_IN_FORK if has_analyser else _READ_OUTSIDE)).format(
        launcher=shlex.quote(str(fork / analyser.LAUNCHER)),
        fork=shlex.quote(str(fork)),
        checkout=shlex.quote(str(checkout)),
        build=build,
        # Only the compact format has room for the causes that probes record.
        mode="full" if instrumented else "all",
        format=" format: COMPACT" if instrumented else "",
    )
    return steps if instrumented else steps + _NOT_INSTRUMENTED


def stale_configs(tree: Tree, fields: Set[str]) -> Iterator[str]:
    """Warns of each config in the fork or $CYBER_PATH that sets `fields`."""
    configs = [tree.root / p for p in tree.walk(".") if p.endswith(".conf")]
    cyber_path = os.environ.get("CYBER_PATH") or "/apollo/cyber"
    configs.append(Path(cyber_path, "conf/cyber.pb.conf"))
    for path in sorted({os.path.realpath(str(c)) for c in configs}):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            for line, field in proto_fields.uses(tree.text(path), fields):
                yield (
                    f"{path}:{line}: remove {field} from perf_conf; "
                    "stock Cyber RT aborts on it"
                )
