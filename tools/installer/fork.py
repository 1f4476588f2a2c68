"""Recognises a Cyber RT fork and the way it is built."""

import enum
import re
from typing import NamedTuple, Optional

from . import build_file
from .release import PACKAGES
from .tree import Refusal, Tree

CMAKE_LISTS = "CMakeLists.txt"

# These are Cyber RT's own sources in the packages that we replace. Any other
# file there is a test or something that the fork added, and stays.
STOCK_FILES = {
    "cyber/time": (
        "clock.cc", "clock.h", "duration.cc", "duration.h",
        "rate.cc", "rate.h", "time.cc", "time.h",
    ),
    "cyber/event": (
        "perf_event.h", "perf_event_cache.cc", "perf_event_cache.h",
    ),
    "cyber/timer": (
        "timer.cc", "timer.h", "timer_bucket.h", "timer_task.h",
        "timing_wheel.cc", "timing_wheel.h",
    ),
}

_REQUIRED_FILES = (
    "cyber/cyber.h",
    "cyber/base/bounded_queue.h",
    "cyber/event/perf_event_cache.h",
    "cyber/proto/perf_conf.proto",
    "cyber/time/clock.h",
    "cyber/timer/timer.h",
)


class BazelStyle(enum.Enum):
    PER_HEADER = "one cc_library per header"
    APOLLO_PACKAGE = "one apollo_cc_library per package"


class Style(NamedTuple):
    """How a fork is built. A CMake fork may also keep Apollo's BUILD files."""

    bazel: Optional[BazelStyle]
    cmake: bool

    def __str__(self) -> str:
        if self.bazel is None:
            return "CMake"
        if self.cmake:
            return f"CMake, and BUILD files with {self.bazel.value}"
        return f"Bazel, {self.bazel.value}"


def build_path(tree: Tree, package: str) -> Optional[str]:
    for name in ("BUILD.bazel", "BUILD"):  # Bazel looks in this order.
        if tree.has(f"{package}/{name}"):
            return f"{package}/{name}"
    return None


def recognise(tree: Tree) -> Style:
    for path in _REQUIRED_FILES:
        if not tree.has(path):
            raise Refusal(
                f"{tree.root} has no {path}. Name the directory that holds "
                "cyber/ in a fork of Cyber RT from Apollo 6 or later."
            )
    styles = {_bazel_style(tree, package) for package in PACKAGES}
    if len(styles) > 1:
        raise Refusal(
            f"the BUILD files of {', '.join(PACKAGES)} are not of one style"
        )
    style = Style(styles.pop(), _builds_with_cmake(tree))
    if style.bazel is None and not style.cmake:
        raise Refusal(
            "cannot tell how this fork is built: it has neither "
            f"cyber/time/BUILD nor a {CMAKE_LISTS} that builds cyber/time"
        )
    return style


def _bazel_style(tree: Tree, package: str) -> Optional[BazelStyle]:
    path = build_path(tree, package)
    if path is None:
        return None
    rules = {(r.kind, r.name) for r in build_file.parse(path, tree.text(path))}
    name = package.split("/")[1]
    if ("apollo_cc_library", "cyber_" + name) in rules:
        return BazelStyle.APOLLO_PACKAGE
    target = "perf_event_cache" if name == "event" else name
    if ("cc_library", target) in rules:
        return BazelStyle.PER_HEADER
    raise Refusal(
        f'{path} has neither cc_library "{target}" '
        f'nor apollo_cc_library "cyber_{name}"'
    )


def _builds_with_cmake(tree: Tree) -> bool:
    if not tree.has(CMAKE_LISTS):
        return False
    text = re.sub("#.*", "", tree.text(CMAKE_LISTS))
    if "cyber/time/" not in text:
        return False
    for package in PACKAGES:
        if package + "/*.cc" not in text:
            raise Refusal(
                f"{CMAKE_LISTS} does not glob {package}/*.cc, "
                "so it would miss the new sources"
            )
    return True
