"""Finds the places of places.py in a fork, and works out the lines to add."""

import re
from typing import Dict, Iterator, List, Match, NamedTuple, Optional, Set, Tuple

from .additions import Addition
from .cpp_source import CppSource, Function
from .places import EVENTS, FEATURES, HEADER, Edit, Place

_PARAMETERS = {
    "info": "MessageInfo",
    "role": "RoleAttributes",
    "config": "TimerComponentConfig",
}

# The lines of one edit, or None if it cannot safely be made.
_Lines = Optional[List[Addition]]


class Instrumentation(NamedTuple):
    additions: Dict[str, List[Addition]]
    warnings: List[str]


class _Found(NamedTuple):
    lines: List[Tuple[str, Addition]]  # Each has the path of its file.
    is_complete: bool


def is_source(path: str) -> bool:
    return path.endswith((".cc", ".h")) and not path.endswith("_test.cc")


def locate(texts: Dict[str, str]) -> Instrumentation:
    """Looks for every place in `texts`, which maps paths to source code."""
    sources = {path: CppSource(text) for path, text in texts.items()}
    lines: List[Tuple[str, Addition]] = []
    warnings: List[str] = []
    for place in EVENTS:
        found = _find(place, sources)
        lines += found.lines
        if not found.is_complete:
            warnings.append(_no_place_for(place))

    lacking: Set[str] = set()
    for feature in FEATURES:
        finds = {place: _find(place, sources) for place in feature.places}
        reasons = [_no_place_for(p) for p in finds if not finds[p].is_complete]
        reasons += [f"cannot record {f.gain}" for f in feature.needs if f.gain in lacking]
        if reasons:
            lacking.add(feature.gain)
            reason = ", and ".join(dict.fromkeys(reasons))
            warnings.append(f"{reason}, so traces will lack {feature.gain}")
        else:
            lines += [line for found in finds.values() for line in found.lines]

    additions: Dict[str, List[Addition]] = {}
    for path, line in lines:
        additions.setdefault(path, [sources[path].include(HEADER)]).append(line)
    return Instrumentation(additions, warnings)


def _no_place_for(place: Place) -> str:
    return f"found no place for {place.what} in " + " or ".join(place.scopes)


def _find(place: Place, sources: Dict[str, CppSource]) -> _Found:
    edits = [(path, edit) for path in sources for edit in _edits(place, sources[path])]
    return _Found(
        [(path, line) for path, edit in edits for line in edit or []],
        all(edit for _, edit in edits) and (bool(edits) or place.optional),
    )


def _edits(place: Place, source: CppSource) -> Iterator[_Lines]:
    for name in place.scopes:
        if place.edit is Edit.MEMBER:
            for _, end in source.classes(name):
                yield source.last_member(end, place.code)
            continue
        for function in source.definitions(name):
            for anchor in re.compile(place.anchor).finditer(
                source.code, function.begin, function.end
            ):
                yield _edit(place, source, function, anchor)


def _edit(place: Place, source: CppSource, function: Function, anchor: Match[str]) -> _Lines:
    offset = anchor.start()
    groups = anchor.groups()
    if place.shape:
        shape = re.fullmatch(place.shape, source.statement(offset) or "")
        if not shape:
            return None
        groups = shape.groups()
    try:
        code = place.code.format(*groups, **_parameters(source.code[function.head:offset]))
    except KeyError:
        return None
    edits = {Edit.BEFORE: source.before, Edit.AFTER: source.after, Edit.INSTEAD: source.instead}
    return edits[place.edit](offset, code)


def _parameters(code: str) -> Dict[str, str]:
    """Names the last parameter of each type, be it a function's or a lambda's."""
    # A transmitter that is given no MessageInfo sends its own.
    names = {"info": "this->msg_info_"}
    for key, kind in _PARAMETERS.items():
        for name in re.findall(rf"\b{kind}\s*&\s*(\w+)\s*[,)]", code):
            names[key] = name
    return names
