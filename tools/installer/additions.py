"""Adds single lines to files that remain the fork's, and removes them again.

Each line ends in the comment "cyber_perf", its mark. Removing marked lines
needs no copy of the file, so the fork's developers can go on editing the rest.
"""

import re
from typing import Iterable, List, NamedTuple

# Any space may come before the mark, because a formatter may have aligned it.
_MARKED = re.compile(r"^(.*\S)[ \t]+(#|//) cyber_perf[ \t]*\r?\n", re.M)


class Addition(NamedTuple):
    line: int  # The code goes before this line, counted from 0.
    code: str

    @staticmethod
    def like(neighbour: str, line: int, code: str) -> "Addition":
        """Makes an addition that is indented like the line `neighbour`."""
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
    """Returns the marked lines, unindented and with the spacing of add()."""
    return [
        f"{code.strip()}  {comment} cyber_perf"
        for code, comment in _MARKED.findall(text)
    ]


def are_intact(text: str, added: List[str]) -> bool:
    """Whether remove() would undo the `added` lines, and nothing else.

    That is not so if someone has edited a marked line, or has deleted the mark
    and kept the code. Deleting a whole line is harmless.
    """
    marked = set(find(text))
    if not marked <= set(added):
        return False
    missing_code = [line.rsplit("  ", 1)[0] for line in set(added) - marked]
    unmarked_text = remove(text)
    return not any(code in unmarked_text for code in missing_code)


def remove(text: str) -> str:
    return _MARKED.sub("", text)
