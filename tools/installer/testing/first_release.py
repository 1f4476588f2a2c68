"""Leaves a stand-in fork as the first release's tools/install left it.

Forks in that state exist, so nothing here may follow a change in the installer,
and it uses none of the installer's code. The paths, the ledger and the marked
lines are the first release's, though only one source gets its probes. The text
of each file is a placeholder, which in C++ fails any build that still uses it.
"""

import hashlib
import json
from pathlib import Path
from typing import Dict, List, Optional, Tuple

from .files import replace, write

VERSION = "0.1.0"

# Each name stands for a header and a source, unless it has a suffix.
_SOURCES = {
    "cyber/base": "bounded_queue.h wait_strategy.h",
    "cyber/event": """
        background_thread chunk_pool chunk_stack.h doorbell drain janitor journal lane_merger
        line_format name_table part_files part_info perf_event perf_event_cache perf_settings
        perf_span.h pool_check pool_layout.h pool_memory posix_file process_recorder recorder
        recovery retention this_process thread_writer tick_clock timeline trace_writer""",
    "cyber/time": """
        clock clock_jump.h clock_source duration rate report saturate.h schedule settable_clock
        time time_source wakeup""",
    "cyber/timer": """
        async_probe post_or_else.h timer timer_bucket timer_host timer_manager timer_queue
        timer_stats.h timer_task.h timer_trace timerfd_alarm timing_wheel""",
}

# A marked line is given as its file, the text that it goes before, and itself.
_MarkedLine = Tuple[str, str, str]

_CMAKE_LINE = ("CMakeLists.txt", "add_library(", "include(cyber/event/cyber_perf.cmake)")
_PROBE_LINES = [
    ("cyber/croutine/croutine.cc", "\nnamespace apollo {", '#include "cyber/event/probes.h"'),
    ("cyber/croutine/croutine.cc", "  SwapContext();\n", "  event::ProbeSwapIn(*this);"),
]
_PROBE_DEPENDENCY_LINE = (
    "cyber/croutine/BUILD",
    '        "//cyber/event:perf_event_cache"',
    '        "//cyber/event:probes",',
)


def install(fork: Path, style: str, instrumented: bool) -> None:
    installed: Dict[str, str] = {}
    stock: Dict[str, Optional[str]] = {}
    for path, text in _texts(fork, style, instrumented).items():
        installed[path], stock[path] = _sha256(text), None
        if (fork / path).exists():
            stock_text = (fork / path).read_text()
            stock[path] = _sha256(stock_text)
            write(fork / f".cyber_perf/stock/{path}.stock", stock_text)
        write(fork / path, text)

    added_lines: Dict[str, List[str]] = {}
    for path, following, code in _marked_lines(style, instrumented):
        line = code + ("  // cyber_perf" if path.endswith(".cc") else "  # cyber_perf")
        replace(fork / path, following, f"{line}\n{following}")
        added_lines.setdefault(path, []).append(line.strip())

    ledger = {
        "added_lines": added_lines,
        "format": 1,
        "installed": installed,
        "instrumented": instrumented,
        "release": VERSION,
        "stock": stock,
    }
    write(fork / ".cyber_perf/ledger.json", json.dumps(ledger, indent=1, sort_keys=True) + "\n")


def _texts(fork: Path, style: str, instrumented: bool) -> Dict[str, str]:
    """Returns the text of each file that is written whole, by its path."""
    units = [f"{package}/{name}" for package, names in _SOURCES.items() for name in names.split()]
    if instrumented:
        units.append("cyber/event/probes")
    texts = {}
    for unit in units:
        for path in [unit] if unit.endswith(".h") else [unit + ".h", unit + ".cc"]:
            texts[path] = f"#error the first release's {path} is still here\n"

    proto = "cyber/proto/perf_conf.proto"
    texts[proto] = (fork / proto).read_text() + "// The first release wrote this.\n"
    if style == "cmake":
        build_files = ["cyber/event/cyber_perf.cmake"]
    else:
        build_files = ["cyber/event/BUILD", "cyber/time/BUILD", "cyber/timer/BUILD"]
    texts.update({path: "# The first release wrote this.\n" for path in build_files})
    return texts


def _marked_lines(style: str, instrumented: bool) -> List[_MarkedLine]:
    lines = [_CMAKE_LINE] if style == "cmake" else []
    if instrumented:
        lines += _PROBE_LINES
        if style == "per_header":
            lines.append(_PROBE_DEPENDENCY_LINE)
    return lines


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
