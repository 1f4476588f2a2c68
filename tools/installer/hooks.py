"""Finds the places for the lines that every fork gets, with or without probes."""

import re
from typing import Dict, List, NamedTuple, Optional

from .additions import Addition
from .cpp_source import CppSource
from .tree import Tree


class _Hook(NamedTuple):
    """A statement that goes below the last statement that `anchor` reaches."""

    path: str
    function: str
    anchor: str
    code: str
    header: str
    # What the fork lacks without it.
    loss: str


_HOOKS = (
    # The recorder's threads take their settings from the scheduler, and a
    # relative output_dir must follow the chdir() at the top of Apollo 10's.
    _Hook(
        "cyber/init.cc", "Init",
        r"\bscheduler::Instance\(\).*?\bSetState\(\s*STATE_INITIALIZED\b",
        "apollo::cyber::PrepareProcess();", "cyber/timer/prepare_process.h",
        "a process's first event will wait for the recorder to start",
    ),
    # A library that is linked with -z now may lack a symbol, and then fails to
    # load before cyber/time/load_check.h can look at it.
    _Hook(
        "cyber/class_loader/utility/class_loader_utility.cc", "LoadLibrary",
        r"\bcatch\s*\(\s*const LibraryLoadException&\s*e\s*\)[^}]*?\be\.what\(\)",
        'AERROR_IF(std::string(e.what()).find("6apollo5cyber") != std::string::npos) << '
        '"That library was compiled against other Cyber RT headers than this fork has now. '
        'Rebuild it against this fork.";', "",
        "the error for a stale component may not say that it must be rebuilt",
    ),
)


def locate(fork: Tree, warnings: List[str]) -> Dict[str, List[Addition]]:
    """Returns the lines by file, and warns of each hook that has no place."""
    additions = {}
    for hook in _HOOKS:
        lines = _lines(hook, CppSource(fork.text(hook.path))) if fork.has(hook.path) else None
        if lines:
            additions[hook.path] = lines
        else:
            warnings.append(f"found no place in {hook.function}() of {hook.path}, so {hook.loss}")
    return additions


def _lines(hook: _Hook, source: CppSource) -> Optional[List[Addition]]:
    for function in source.definitions(hook.function):
        anchor = re.compile(hook.anchor, re.S).search(source.code, function.begin, function.end)
        lines = source.after(anchor.end() - 1, hook.code) if anchor else None
        if lines:
            return lines + [source.include(hook.header)] if hook.header else lines
    return None
