"""Marked lines added to files that remain the fork's.

Taking them out needs no copy of the file, so its owners can go on editing it.
"""

import re
from typing import Iterable, List, NamedTuple

# A formatter may have moved the mark, to align it with other comments.
_MARKED = re.compile(r"^(.*\S)[ \t]+(#|//) cyber_perf[ \t]*\r?\n", re.M)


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
    """The marked lines, spaced as add() does and without their indent."""
    return [
        f"{code.strip()}  {comment} cyber_perf"
        for code, comment in _MARKED.findall(text)
    ]


def are_intact(text: str, lines: List[str]) -> bool:
    """Whether remove() takes out just `lines`, and leaves no code of theirs."""
    marked, rest = set(find(text)), remove(text)
    return marked <= set(lines) and not any(
        line.rsplit("  ", 1)[0] in rest for line in set(lines) - marked
    )


def remove(text: str) -> str:
    return _MARKED.sub("", text)
