"""Reads a source tree, and changes it all at once or not at all."""

import os
import signal
import stat
from contextlib import ExitStack
from pathlib import Path
from typing import Dict, Iterable, Iterator, NamedTuple, Optional


class Refusal(Exception):
    """Stops the command with a message for its user, and the tree unchanged."""


class File(NamedTuple):
    text: str
    mode: int = 0o644


# Maps a path under the tree's root to its new content. None removes the file.
Changes = Dict[str, Optional[File]]

_INTERRUPTS = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def to_text(content: bytes) -> str:
    """Bytes that are not UTF-8 survive in the text; to_bytes() restores them."""
    return content.decode("utf-8", "surrogateescape")


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def has(self, path: str) -> bool:
        return (self.root / path).is_file()

    def read(self, path: str) -> Optional[File]:
        """Returns None if there is no such file."""
        if not self.has(path):
            return None
        file = self.root / path
        return File(to_text(file.read_bytes()), stat.S_IMODE(file.stat().st_mode))

    def text(self, path: str) -> str:
        file = self.read(path)
        if file is None:
            raise Refusal(f"{self.root / path} is missing")
        return file.text

    def walk(self, directory: str) -> Iterator[str]:
        """Yields the files under `directory`, but skips hidden or linked folders."""
        for parent, directories, names in os.walk(str(self.root / directory)):
            directories[:] = sorted(d for d in directories if d[0] != ".")
            for name in sorted(names):
                yield str(Path(parent, name).relative_to(self.root))

    def differences(self, wanted: Changes) -> Changes:
        """The entries of `wanted` that the tree does not match yet."""
        changes: Changes = {}
        for path, file in wanted.items():
            present = self.read(path)
            if (present and present.text) == (file and file.text):
                continue
            target = self.root / path
            if target.is_symlink() or target.is_dir():
                raise Refusal(f"{path} must change, but is not a plain file")
            changes[path] = file
        return changes

    def apply(self, changes: Changes) -> None:
        """Makes the changes in order, or refuses having made none.

        Signals that would end the process wait until every change is made.
        """
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
        try:
            self._rename_into_place(changes)
            for path in changes:
                backup = _temporary(self.root / path, "old")
                if backup.exists():
                    backup.unlink()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def remove_empty_folders(self, paths: Iterable[str]) -> None:
        """Removes each empty folder that one of `paths` leads through."""
        folders = {folder for path in paths for folder in Path(path).parents}
        # In reverse order, a folder comes before the one that contains it.
        for folder in sorted(folders - {Path(".")}, reverse=True):
            target = self.root / folder
            if target.is_dir() and not any(target.iterdir()):
                target.rmdir()

    def _rename_into_place(self, changes: Changes) -> None:
        with ExitStack() as undo:
            try:
                for path, file in changes.items():
                    if file is not None:
                        _stage(self.root / path, file, undo)
                for path, file in changes.items():
                    target = self.root / path
                    if target.exists():
                        _move(target, _temporary(target, "old"), undo)
                    if file is not None:
                        _move(_temporary(target, "new"), target, undo)
            except OSError as error:
                raise Refusal(f"cannot write {path}: {error.strerror}")
            undo.pop_all()


def _temporary(target: Path, suffix: str) -> Path:
    return target.with_name(f".{target.name}.cyber_perf_{suffix}")


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    source.rename(target)
    undo.callback(target.rename, source)


def _stage(target: Path, file: File, undo: ExitStack) -> None:
    """Writes under a temporary name, so a full disk fails before any rename."""
    _make_directory(target.parent, undo)
    staged = _temporary(target, "new")
    with staged.open("wb") as stream:
        undo.callback(staged.unlink)
        stream.write(to_bytes(file.text))
    staged.chmod(file.mode)
    _copy_owner(target if target.exists() else target.parent, staged)


def _make_directory(directory: Path, undo: ExitStack) -> None:
    if not directory.is_dir():
        _make_directory(directory.parent, undo)
        directory.mkdir()
        undo.callback(directory.rmdir)
        _copy_owner(directory.parent, directory)


def _copy_owner(source: Path, target: Path) -> None:
    """Keeps the fork its owner's when root runs this, as in a container."""
    if os.geteuid() == 0:
        owner = source.stat()
        os.chown(str(target), owner.st_uid, owner.st_gid)
