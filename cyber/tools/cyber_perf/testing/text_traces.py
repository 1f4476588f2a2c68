"""Writes text traces that are too large to keep, for tests and benchmarks of pages."""

import random
from pathlib import Path

US = 1_000
MS = 1_000_000
SECOND = 1_000_000_000
EPOCH_NS = 1_800_000_000 * SECOND

_TRANSMIT_BEGIN, _DISPATCH = 0, 6
_SWAP_IN, _SWAP_OUT, _NOTIFY_IN = 1, 2, 3
_READY, _DATA_WAIT = 0, 4


class Trace:
    """The trace of one process. Times count from EPOCH_NS, and may come in any order."""

    def __init__(self, name: str, meta: str = "") -> None:
        self._name = name
        self._meta = meta
        self._lines: list[tuple[int, str]] = []

    def send(self, channel: str, seq: int, at_ns: int) -> None:
        self._lines.append((at_ns, f"1\t{_TRANSMIT_BEGIN}\t{channel}\t{seq}\t%d\t-\n"))

    def receive(self, channel: str, seq: int, at_ns: int) -> None:
        self._lines.append((at_ns, f"1\t{_DISPATCH}\t{channel}\t{seq}\t%d\t-\n"))

    def run(self, task: str, due_ns: int, begin_ns: int, end_ns: int, processor: int = -1) -> None:
        """Adds a wake-up and a run, and then the run that finds no more to do."""
        for event, state, at_ns in [
            (_NOTIFY_IN, -1, due_ns),
            (_SWAP_IN, _READY, begin_ns),
            (_SWAP_OUT, _READY, end_ns),
            (_SWAP_IN, _READY, end_ns + US),
            (_SWAP_OUT, _DATA_WAIT, end_ns + 2 * US),
        ]:
            self._lines.append((at_ns, f"0\t{event}\t{task}\t{processor}\t{state}\t%d\n"))

    def write(self, folder: Path, end_ns: int) -> None:
        """Writes it as closed at `end_ns`, with its .meta file."""
        folder.mkdir(exist_ok=True)
        stem = folder / f"cyber_perf_{self._name}"
        self._lines.sort(key=lambda line: line[0])
        with open(f"{stem}.data", "w", encoding="utf-8", errors="surrogateescape") as out:
            out.write(f"{EPOCH_NS}\n")
            out.writelines(line % (EPOCH_NS + at_ns) for at_ns, line in self._lines)
            out.write(f"{EPOCH_NS + end_ns}\n")
        Path(f"{stem}.meta").write_text(
            f"format_version: 1 run_id: '{self._name}' process_name: '{self._name}' "
            f"pid: 1 host: 'car' {self._meta}",
            encoding="utf-8",
        )


def write_system(folder: Path, channels: int, messages: int, period_ns: int) -> None:
    """Writes 25 processes. Each channel has that many messages, and a task that reads them."""
    chance = random.Random(1)
    traces = [Trace(f"module{number}") for number in range(25)]
    for number in range(channels):
        channel = f"/apollo/channel{number}"
        writer = traces[number % len(traces)]
        reader = traces[(number + 1 + number // len(traces) % 4) % len(traces)]
        for seq in range(1, messages + 1):
            sent_ns = seq * period_ns + number * period_ns // channels
            arrived_ns = sent_ns + int(chance.lognormvariate(12, 0.7))
            begin_ns = arrived_ns + chance.randrange(20 * US, 60 * US)
            writer.send(channel, seq, sent_ns)
            reader.receive(channel, seq, arrived_ns)
            reader.run(
                f"node_{channel}", arrived_ns, begin_ns, begin_ns + chance.randrange(MS, 3 * MS)
            )
    for trace in traces:
        trace.write(folder, (messages + 1) * period_ns + 10 * MS)
