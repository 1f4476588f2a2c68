"""Marked lines added to files that remain the fork's.

Taking them out needs no copy of the file, so its owners can go on editing it.
"""

import re
from typing import Iterable, List, NamedTuple

_MARKED = re.compile(r"^.*\S  (?:#|//) cyber_perf\r?\n", re.M)


class Addition(NamedTuple):
    line: int  # The line that it goes before, counted from 0.
    code: str

    @staticmethod
    def like(neighbour: str, line: int, code: str) -> "Addition":
        """An addition that is indented like the line `neighbour`."""
        indent = neighbour[:len(neighbour) - len(neighbour.lstrip())]
        return Addition(line, indent + code)


def add(path: str, text: str, additions: Iterable[Addition]) -> str:
    comment = "//" if path.endswith((".cc", ".h")) else "#"
    ending = "\r" if "\r\n" in text else ""
    lines = text.split("\n")
    for line, code in sorted(set(additions), reverse=True):
        lines.insert(line, f"{code}  {comment} cyber_perf{ending}")
    return "\n".join(lines)


def find(text: str) -> List[str]:
    """The marked lines, without the white space around them."""
    return [line.strip() for line in _MARKED.findall(text)]


def remove(text: str) -> str:
    return _MARKED.sub("", text)
