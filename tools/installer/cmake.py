"""Connects the shipped files to a fork's CMake build.

The fork's globs find the sources at the top of each package. For the rest, its
CMakeLists.txt gets two marked lines around the library that holds them:

    include(cyber/event/cyber_perf.cmake)
    add_library(cyber ...)
    target_sources(cyber PRIVATE ${CYBER_PERF_SOURCES})
"""

import posixpath
import re
from typing import Iterator, List, NamedTuple, Set

from .additions import Addition
from .fork import CMAKE_LISTS
from .release import Release
from .tree import Refusal, Tree

INCLUDED_FILE = "cyber/event/cyber_perf.cmake"

_EVENT_GLOB = "cyber/event/*.cc"
# Matches a block comment, a line comment, a quoted argument, a parenthesis or a
# bare word.
_TOKEN = re.compile(
    r'#\[(=*)\[.*?\]\1\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|[^\s()#"]+', re.S
)


class _Command(NamedTuple):
    name: str  # CMake ignores case here, so this is in lower case.
    arguments: List[str]
    lines: range  # Lines are counted from 0.


def included_text(release: Release) -> str:
    """Returns the content of INCLUDED_FILE.

    It names each source, since a glob would also take any that the fork keeps
    in the same subfolder.
    """
    subfolders = release.subfolders()
    sources = [
        f'  "${{CMAKE_CURRENT_SOURCE_DIR}}/{path}"'
        for path in sorted(release.files)
        if path.endswith(".cc") and posixpath.dirname(path) in subfolders
    ]
    return release.cmake_template.replace("@SOURCES@", "\n".join(sources))


def additions(fork: Tree) -> List[Addition]:
    """Returns the lines to add to the fork's CMakeLists.txt."""
    text = fork.text(CMAKE_LISTS)
    lines = text.split("\n")
    added = []
    for library in _libraries_with_event_sources(text):
        first, after = library.lines.start, library.lines.stop
        if after == len(lines):
            raise Refusal(f"{CMAKE_LISTS} must end with a newline")
        target = library.arguments[0]
        add_sources = f"target_sources({target} PRIVATE ${{CYBER_PERF_SOURCES}})"
        added += [
            Addition.like(lines[first], first, f"include({INCLUDED_FILE})"),
            Addition.like(lines[first], after, add_sources),
        ]
    if not added:
        raise Refusal(
            f"{CMAKE_LISTS} has no add_library that is given {_EVENT_GLOB}"
        )
    return added


def _libraries_with_event_sources(text: str) -> Iterator[_Command]:
    """Follows the glob of cyber/event through variables to add_library."""
    # An argument that contains one of these texts holds the glob or its result.
    references: Set[str] = {_EVENT_GLOB}
    for command in _commands(text):
        arguments = " ".join(command.arguments)
        if not any(reference in arguments for reference in references):
            continue
        if command.name == "add_library":
            yield command
        elif command.name == "set":  # set(VARIABLE ...)
            references.add("${" + command.arguments[0] + "}")
        elif command.name in ("file", "list"):  # file(GLOB VARIABLE ...)
            references.update("${" + v + "}" for v in command.arguments[1:2])


def _commands(text: str) -> Iterator[_Command]:
    name, first_line, depth = "", 0, 0
    arguments: List[str] = []
    for found in _TOKEN.finditer(text):
        token, line = found.group(), text.count("\n", 0, found.start())
        if token.startswith("#"):
            continue
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
            if depth == 0:
                yield _Command(name, arguments, range(first_line, line + 1))
        elif depth == 0:
            name, arguments, first_line = token.lower(), [], line
        else:
            arguments.append(token)
