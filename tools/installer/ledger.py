"""Reads and writes the ledger, which lists what an installation changed.

It lives in the fork's .cyber_perf/ folder, beside a copy of each replaced file.
Forks commit that folder, so every later release must be able to read it.
"""

import hashlib
import json
from pathlib import PurePosixPath
from typing import Dict, List, NamedTuple, Optional

from .tree import File, Refusal, Tree, to_bytes

DIRECTORY = ".cyber_perf"
PATH = DIRECTORY + "/ledger.json"

_FORMAT = 1


def digest(file: Optional[File]) -> Optional[str]:
    if file is None:
        return None
    # Git may convert line endings, and that must not count as an edit.
    text = file.text.replace("\r\n", "\n")
    return hashlib.sha256(to_bytes(text)).hexdigest()


def copy_path(path: str) -> str:
    """Where a replaced file is kept. The suffix hides it from build tools."""
    return f"{DIRECTORY}/stock/{path}.stock"


class Ledger(NamedTuple):
    release: str
    instrumented: bool
    # The digest of each file as it was written, or None if it was removed.
    installed: Dict[str, Optional[str]]
    # The digest of what each of those paths held before, or None if it is new.
    stock: Dict[str, Optional[str]]
    # The marked lines in each file that remains the fork's.
    added_lines: Dict[str, List[str]]

    def to_file(self) -> File:
        fields = dict(self._asdict(), format=_FORMAT)
        return File(json.dumps(fields, indent=1, sort_keys=True) + "\n")


def read(tree: Tree) -> Optional[Ledger]:
    """Returns None if nothing is installed, and refuses a damaged ledger."""
    if not tree.has(PATH):
        return None
    try:
        fields = json.loads(tree.text(PATH))
        if fields.pop("format") != _FORMAT:
            raise Refusal(
                f"{PATH} is from a newer release; use its tools/install"
            )
        ledger = Ledger(**fields)
        if ledger.installed.keys() != ledger.stock.keys():
            raise ValueError("its lists of files differ")
        for name in [*ledger.installed, *ledger.added_lines.keys()]:
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts:
                raise ValueError(f"{name} is outside the fork")
        return ledger._replace(release=str(ledger.release))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Refusal(
            f"{PATH} is damaged ({error}); restore it from version control"
        )
