"""Reads a source tree, and changes it all at once or not at all."""

import os
import signal
import stat
from contextlib import ExitStack
from pathlib import Path
from typing import Dict, Iterator, NamedTuple, Optional


class Refusal(Exception):
    """Why the command stops, in words for its user. The tree is as it was."""


class File(NamedTuple):
    text: str
    mode: int = 0o644


# A path from the tree's root to what it is to hold; None removes the file.
Changes = Dict[str, Optional[File]]

_INTERRUPTS = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def has(self, path: str) -> bool:
        return (self.root / path).is_file()

    def read(self, path: str) -> Optional[File]:
        """The file, which writes back byte for byte, or None if absent."""
        if not self.has(path):
            return None
        file = self.root / path
        text = file.read_bytes().decode("utf-8", "surrogateescape")
        return File(text, stat.S_IMODE(file.stat().st_mode))

    def text(self, path: str) -> str:
        file = self.read(path)
        if file is None:
            raise Refusal(f"{self.root / path} is missing")
        return file.text

    def walk(self, directory: str) -> Iterator[str]:
        """Files under `directory`, outside hidden and linked directories."""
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

        Signals that would end the process wait until the tree is whole.
        """
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
        try:
            self._swap_in(changes)
            for path in changes:
                self._tidy(self.root / path)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _swap_in(self, changes: Changes) -> None:
        with ExitStack() as undo:
            try:
                for path, file in changes.items():
                    if file is not None:
                        _stage(self.root / path, file, undo)
                for path, file in changes.items():
                    target = self.root / path
                    if target.exists():
                        _move(target, _beside(target, "old"), undo)
                    if file is not None:
                        _move(_beside(target, "new"), target, undo)
            except OSError as error:
                raise Refusal(f"cannot write {path}: {error.strerror}")
            undo.pop_all()

    def _tidy(self, target: Path) -> None:
        if _beside(target, "old").exists():
            _beside(target, "old").unlink()
        directory = target.parent
        while directory != self.root and not any(directory.iterdir()):
            directory.rmdir()
            directory = directory.parent


def _beside(target: Path, age: str) -> Path:
    return target.with_name(f".{target.name}.cyber_perf_{age}")


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    source.rename(target)
    undo.callback(target.rename, source)


def _stage(target: Path, file: File, undo: ExitStack) -> None:
    """Writes the file beside its place, so that a full disk shows early."""
    _make_directory(target.parent, undo)
    staged = _beside(target, "new")
    with staged.open("wb") as stream:
        undo.callback(staged.unlink)
        stream.write(to_bytes(file.text))
    staged.chmod(file.mode)
    _give_to_owner_of(target if target.exists() else target.parent, staged)


def _make_directory(directory: Path, undo: ExitStack) -> None:
    if not directory.is_dir():
        _make_directory(directory.parent, undo)
        directory.mkdir()
        undo.callback(directory.rmdir)
        _give_to_owner_of(directory.parent, directory)


def _give_to_owner_of(model: Path, path: Path) -> None:
    """Root in a container must not take a mounted checkout from its user."""
    if os.geteuid() == 0:
        owner = model.stat()
        os.chown(str(path), owner.st_uid, owner.st_gid)
