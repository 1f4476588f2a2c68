"""Writes, edits, copies and compares the files of a test."""

import shutil
from pathlib import Path
from typing import Dict, Optional, Tuple


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def replace(path: Path, old: str, new: str) -> None:
    text = path.read_bytes().decode()
    assert old in text, f"{path} has no {old}"
    write(path, text.replace(old, new))


def copy(source: Path, destination: Path) -> None:
    """Copies only content, since Bazel's runfiles are links to read-only files."""
    for file in source.rglob("*"):
        if file.is_file():
            target = destination / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(str(file), str(target))


def snapshot(root: Path) -> Dict[str, Tuple[int, Optional[bytes]]]:
    """Returns the mode and content of every file and folder, even an empty one."""
    return {
        str(path.relative_to(root)):
            (path.lstat().st_mode, path.read_bytes() if path.is_file() else None)
        for path in root.rglob("*")
    }
