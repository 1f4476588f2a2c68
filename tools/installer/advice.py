"""Tells the user what to do after an installation or a removal."""

import os
import shlex
from pathlib import Path
from typing import Iterator, Set

from . import proto_fields
from .fork import Style
from .tree import Tree

_NEXT_STEPS = """
Build the fork:
  cd {fork}
  {build}

Switch tracing on for one program:
  CYBER_PERF={mode} CYBER_PERF_DIR=/tmp/traces PROGRAM
or for all, in $CYBER_PATH/conf/cyber.pb.conf:
  perf_conf {{ enable: true type: ALL{format} output_dir: "/tmp/traces" }}

Read the traces with cyber_perf, which is built outside the fork:
  cd {checkout}
  tools/setup && bazel build //cyber/tools/cyber_perf
  bazel-bin/cyber/tools/cyber_perf/cyber_perf report /tmp/traces
For another machine, tools/package DIR writes a .deb and a .tar.gz of it."""

_NOT_INSTRUMENTED = """

Cyber RT records three of the ten transport stages and no scheduler event.
--instrument adds the rest, and records which messages led to which."""

REGENERATE = """
To drop this release's fields from the generated protobuf code:
  cmake -DCYBER_MSGS_CACHE=ON BUILD_DIRECTORY"""


def next_steps(
    fork: Path, checkout: Path, style: Style, instrumented: bool
) -> str:
    build = "bazel build //cyber/..."
    if style.cmake:
        build = "mkdir -p build && cd build && cmake .. && cmake --build ."
    steps = _NEXT_STEPS.format(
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
