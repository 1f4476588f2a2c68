#!/usr/bin/env python3
"""Measures what the pages of large systems cost to make and to open.

Making one is set beside the text report of the same trace. Opening one is set
beside an empty page, each in a new Chromium that ends with a screenshot.
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, "cyber/tools/cyber_perf/testing")
from text_traces import MS, SECOND, write_system  # noqa: E402

ROUNDS = 5
# Each has its title, its channels, their messages and their period.
SYSTEMS = {
    "hour": ("An hour, 300 channels at 2 Hz", 300, 7200, 500 * MS),
    "wide": ("30 s, 10,000 channels at 1 Hz", 10_000, 30, SECOND),
}


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def run(arguments: list[str]) -> Cost:
    start = time.monotonic()
    child = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"page_bench: {arguments[0]} ended with status {child.returncode}")
    return Cost(time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6)


def open_page(page: Path) -> float:
    """Returns the seconds from the start of Chromium to the end of its screenshot."""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1400,900"
    flags += " no-sandbox" if os.geteuid() == 0 else ""
    with tempfile.TemporaryDirectory() as profile:
        own = [f"--user-data-dir={profile}", f"--screenshot={page}.png", page.as_uri()]
        return run(["chromium", *(f"--{flag}" for flag in flags.split()), *own]).seconds


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f}-{max(values):.2f})"


def measure(cyber_perf: str, name: str, scratch: Path) -> None:
    title, *shape = SYSTEMS[name]
    traces, page, empty = scratch / name, scratch / f"{name}.html", scratch / "empty.html"
    # A program's peak counts the memory of the process that started it.
    writer = multiprocessing.Process(target=write_system, args=(traces, *shape))
    writer.start()
    writer.join()
    empty.write_text("<!DOCTYPE html>")

    texts, pages, opened, blank = [], [], [], []
    for _ in range(ROUNDS):
        texts.append(run([cyber_perf, "report", str(traces)]))
        pages.append(run([cyber_perf, "report", f"--out={page}", str(traces)]))
        opened.append(open_page(page))
        blank.append(open_page(empty))
    if Path(f"{page}.png").stat().st_size < 5 * Path(f"{empty}.png").stat().st_size:
        sys.exit(f"page_bench: the page of '{name}' is blank")
    cells = [
        title,
        f"{page.stat().st_size / 1e6:.1f}",
        f"{max(cost.peak_mb for cost in pages):.0f}",
        spread([cost.seconds for cost in pages]),
        spread([ours.seconds / text.seconds for ours, text in zip(pages, texts)]),
        spread(opened),
        spread([ours / theirs for ours, theirs in zip(opened, blank)]),
    ]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cyber_perf", required=True)
    parser.add_argument("--only", choices=SYSTEMS)
    flags = parser.parse_args()
    print("| Trace | Size, MB | Peak, MB | Made in, s | / text | Opened in, s | / empty page |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in [flags.only] if flags.only else SYSTEMS:
            measure(flags.cyber_perf, name, Path(scratch))


if __name__ == "__main__":
    main()
