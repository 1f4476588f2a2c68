"""Adds single lines to files that remain the fork's, and removes them again.

Each line ends in the comment "cyber_perf", its mark. Removing marked lines
needs no copy of the file, so the fork's developers can go on editing the rest.
A statement is replaced in the same way, by marked lines that disable it.
"""

import enum
import re
from collections import Counter
from typing import Iterable, List, NamedTuple

# Any space may come before the mark, because a formatter may have aligned it.
_MARKED = re.compile(r"^(.*\S)[ \t]+(#|//) cyber_perf[ \t]*\r?\n", re.M)

_LINT_COLUMNS = 80

DISABLE = "#if 0"
END_DISABLE = "#endif"


class Order(enum.IntEnum):
    """Sorts the lines that go between the same two statements."""

    END_DISABLE = enum.auto()
    REPLACEMENT = enum.auto()
    AFTER = enum.auto()
    BEFORE = enum.auto()
    DISABLE = enum.auto()


class Addition(NamedTuple):
    line: int  # The code goes before this line, counted from 0.
    code: str
    order: Order = Order.BEFORE

    @staticmethod
    def like(neighbour: str, line: int, code: str) -> "Addition":
        """Makes an addition that is indented like the line `neighbour`."""
        indent = neighbour[:len(neighbour) - len(neighbour.lstrip())]
        return Addition(line, indent + code)


def add(path: str, text: str, additions: Iterable[Addition]) -> str:
    comment = "//" if path.endswith((".cc", ".h")) else "#"
    ending = "\r" if "\r\n" in text else ""
    lines = text.split("\n")
    mark = f"  {comment} cyber_perf"
    for line, _, code in sorted({(a.line, a.order, a.code) for a in additions}, reverse=True):
        if comment == "//" and len(code + mark) > _LINT_COLUMNS:
            code += "  // NOLINT"
        lines.insert(line, code + mark + ending)
    return "\n".join(lines)


def find(text: str) -> List[str]:
    """Returns the marked lines, unindented and with the spacing of add()."""
    return [
        f"{code.strip()}  {comment} cyber_perf"
        for code, comment in _MARKED.findall(text)
    ]


def are_intact(text: str, added: List[str]) -> bool:
    """Whether remove() would undo the `added` lines, and nothing else.

    That is not so if someone has edited a marked line, or has deleted the mark
    and kept the code. Deleting a whole line is harmless, unless it is only one
    of the two that disable a statement.
    """
    marked = Counter(map(_code_of, find(text)))
    expected = Counter(map(_code_of, added))
    if not set(marked) <= set(expected) or marked[DISABLE] != marked[END_DISABLE]:
        return False
    # The fork's own code may have these two directives.
    missing = set(expected - marked) - {DISABLE, END_DISABLE}
    unmarked_text = remove(text)
    return not any(code in unmarked_text for code in missing)


def _code_of(marked_line: str) -> str:
    return re.sub(r"\s+(// NOLINT\s+)?(#|//) cyber_perf$", "", marked_line)


def remove(text: str) -> str:
    return _MARKED.sub("", text)
