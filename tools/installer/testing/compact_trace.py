"""Reads an undamaged .trace file, as compact_trace.proto describes it."""

from collections import defaultdict
from pathlib import Path
from typing import Any, Dict, Iterator, List, NamedTuple, Tuple

SCHED, TRANSPORT = 0, 1


class Message(NamedTuple):
    channel: str
    writer: int
    seq: int


class Event(NamedTuple):
    type: int
    id: int
    stamp: int
    subject: Message  # In a scheduler event, its channel is the task.
    state: int
    reader: str
    task: str
    causes: List[Message]


def read(path: Path) -> List[Event]:
    events: List[Event] = []
    # An entry of a new dictionary takes the place of the old one's.
    subjects: Dict[int, Tuple[str, int]] = {}
    kinds: Dict[int, Dict[int, int]] = {}
    for block in map(_fields, _fields(path.read_bytes())[1]):
        for index, subject in enumerate(map(_fields, block[7]), sum(block[6])):
            subjects[index] = (b"".join(subject[1]).decode(), sum(subject[2]))
        for index, kind in enumerate(map(_fields, block[9]), sum(block[8])):
            kinds[index] = {number: values[0] for number, values in kind.items()}
        events += _events(block, subjects, kinds)
    return events


def _events(
    block: Dict[int, List[Any]],
    subjects: Dict[int, Tuple[str, int]],
    kinds: Dict[int, Dict[int, int]],
) -> Iterator[Event]:
    steps, numbers = _varints(block[10]), _varints(block[13])
    stamps = iter(memoryview(b"".join(block[11])).cast("Q"))
    seqs: Dict[int, int] = defaultdict(int)

    def step(subject: int, zigzag: int) -> Message:
        seqs[subject] = (seqs[subject] + _signed(zigzag)) % 2**64
        return Message(*subjects[subject], seqs[subject])

    stamp = sum(block[3])
    for number in _varints(block[1]):
        delta, index = divmod(number, 2**sum(block[2]))
        kind = kinds[index]
        stamp = next(stamps) if kind.get(8) else stamp + _signed(delta)
        subject = step(kind.get(3, 0), next(steps) if kind.get(7) else kind.get(6, 0))
        causes = []
        if kind.get(11):
            next(numbers)  # This is how long the work took.
            causes = [step(next(numbers), next(numbers)) for _ in range(next(numbers))]
        reader, task = (subjects[kind[field]][0] if field in kind else "" for field in (10, 13))
        yield Event(_signed(kind.get(1, 0)), _signed(kind.get(2, 0)), stamp, subject,
                    _signed(kind.get(5, 1)), reader, task, causes)


def _fields(message: bytes) -> Dict[int, List[Any]]:
    """Maps each field number of a protobuf message to its numbers or its bytes."""
    fields: Dict[int, List[Any]] = defaultdict(list)
    data = iter(message)
    for tag in _varints_of(data):
        number, wire_type = divmod(tag, 8)
        if wire_type == 0:
            fields[number].append(next(_varints_of(data)))
            continue
        size = next(_varints_of(data)) if wire_type == 2 else {1: 8, 5: 4}[wire_type]
        value = bytes(next(data) for _ in range(size))
        fields[number].append(value if wire_type == 2 else int.from_bytes(value, "little"))
    return fields


def _varints(packed: List[bytes]) -> Iterator[int]:
    return _varints_of(iter(b"".join(packed)))


def _varints_of(data: Iterator[int]) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0


def _signed(zigzag: int) -> int:
    return (zigzag >> 1) ^ -(zigzag & 1)
