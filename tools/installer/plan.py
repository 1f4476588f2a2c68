"""Works out what a fork is to hold, without touching it.

Every plan starts from the stock tree, the fork with the last installation
taken out. So a first run, a second run and an upgrade are one computation.
"""

import posixpath
import re
from typing import Dict, List, NamedTuple, Optional

from . import additions, bazel, fork, instrument, ledger, proto_fields
from .additions import Addition
from .ledger import Ledger
from .release import PACKAGES, PROTO, Release, version_order
from .tree import Changes, File, Refusal, Tree

_CMAKE_HOOK = "cyber/event/cyber_perf.cmake"
_CPPLINT = "CPPLINT.cfg"


class StockTree(Tree):
    """Reads a fork as it would be after --uninstall."""

    def __init__(self, tree: Tree, installed: Optional[Ledger]) -> None:
        super().__init__(tree.root)
        self.installed = installed
        self.restored: Changes = {}
        self.records: Changes = {}
        if installed is not None:
            self._take_out(tree, installed)

    def has(self, path: str) -> bool:
        if path in self.restored:
            return self.restored[path] is not None
        return super().has(path)

    def read(self, path: str) -> Optional[File]:
        if path in self.restored:
            return self.restored[path]
        return super().read(path)

    def _take_out(self, tree: Tree, installed: Ledger) -> None:
        self.records[ledger.PATH] = None
        edited = []
        for path, stock in installed.stock.items():
            copy = tree.read(ledger.copy_path(path))
            if ledger.digest(copy) != stock:
                raise Refusal(
                    f"{ledger.copy_path(path)} is missing or changed; "
                    "restore it from version control"
                )
            self.restored[path] = copy
            self.records[ledger.copy_path(path)] = None
            present = ledger.digest(tree.read(path))
            if present not in (installed.installed[path], stock, None):
                edited.append(path)
        for path, lines in installed.added_lines.items():
            file = tree.read(path)
            if file is not None:
                text = additions.remove(file.text)
                self.restored[path] = file._replace(text=text)
                if not additions.are_intact(file.text, lines):
                    edited.append(f"{path} (a line marked cyber_perf)")
        if edited:
            raise Refusal(
                "edits made since the installation would be lost:\n  "
                + "\n  ".join(sorted(edited))
                + "\nUndo them, or move the files away, and run this again."
            )


class Plan(NamedTuple):
    # In an order that leaves the stock files recoverable after any step.
    wanted: Changes
    warnings: List[str]


def uninstall(stock: StockTree) -> Plan:
    return Plan({**stock.restored, **stock.records}, [])


def install(
    stock: StockTree, style: fork.Style, release: Release, instrumented: bool
) -> Plan:
    _check_fit(stock, release)
    texts = _replacements(stock, style, release)
    warnings: List[str] = []
    lines: Dict[str, List[Addition]] = {}
    if style.cmake:
        lines[fork.CMAKE_LISTS] = [_cmake_include(stock)]
    if instrumented:
        lines.update(_probes(stock, style, warnings))

    files: Changes = {}
    copies: Changes = {}
    for path, text in sorted(texts.items()):
        before = copies[ledger.copy_path(path)] = stock.read(path)
        model = before or File("")
        files[path] = None if text is None else model._replace(text=text)
    record = Ledger(
        release.version,
        instrumented,
        installed={path: ledger.digest(files[path]) for path in files},
        stock={path: ledger.digest(stock.read(path)) for path in files},
        added_lines={},
    )
    for path in sorted(lines):
        file = stock.read(path)
        assert file is not None
        text = additions.add(path, file.text, lines[path])
        files[path] = file._replace(text=text)
        record.added_lines[path] = additions.find(text)

    wanted: Changes = {**copies, ledger.PATH: record.to_file(), **files}
    for path, file in uninstall(stock).wanted.items():
        wanted.setdefault(path, file)
    return Plan(wanted, warnings)


def _check_fit(stock: StockTree, release: Release) -> None:
    previous = stock.installed.release if stock.installed else ""
    if version_order(previous) > version_order(release.version):
        raise Refusal(
            f"the fork has release {previous}, which is newer than "
            f"{release.version}; to go back, run --uninstall first"
        )
    absent = sorted(p for p in release.host_files() if not stock.has(p))
    if absent:
        raise Refusal(f"the fork lacks {', '.join(absent)}")
    extra = proto_fields.beyond(stock.text(PROTO), release.files[PROTO])
    if extra:
        raise Refusal(
            f"the fork's {PROTO} declares {', '.join(extra)}, which this "
            "release lacks or declares differently"
        )


def _replacements(
    stock: StockTree, style: fork.Style, release: Release
) -> Dict[str, Optional[str]]:
    """The files that are ours while installed; None for one that must go."""
    texts: Dict[str, Optional[str]] = {}
    known = {PROTO, "cyber/base/bounded_queue.h", "cyber/base/wait_strategy.h"}
    for package in PACKAGES:
        paths = [f"{package}/{name}" for name in fork.STOCK_FILES[package]]
        known.update(paths)
        texts.update(dict.fromkeys(filter(stock.has, paths)))
        build = fork.build_path(stock, package)
        if build and style.bazel:
            libraries = release.libraries[package]
            texts[build] = bazel.rewrite(
                build, stock.text(build), libraries, style.bazel
            )
    clashes = sorted(filter(stock.has, set(release.files) - known))
    if clashes:
        raise Refusal(
            f"the fork has its own {', '.join(clashes)}, "
            "and this release has a file of the same name"
        )
    texts.update(release.files)
    if style.cmake:
        texts[_CMAKE_HOOK] = release.own_file("cyber_perf.cmake")
    if stock.has(_CPPLINT):
        texts.update(_lint_exemptions(stock, release))
    return texts


def _lint_exemptions(stock: StockTree, release: Release) -> Dict[str, str]:
    """A fork's cpplint tests would hold our files to its licence header."""
    texts: Dict[str, str] = {}
    for path in sorted(set(release.files) - {PROTO}):
        directory, name = posixpath.split(path)
        config = f"{directory}/{_CPPLINT}"
        theirs = stock.text(config) + "\n" if stock.has(config) else ""
        exemption = f"exclude_files={name}$\n"
        texts[config] = texts.get(config, theirs) + exemption
    return texts


def _cmake_include(stock: StockTree) -> Addition:
    for number, line in enumerate(stock.text(fork.CMAKE_LISTS).split("\n")):
        if re.match(r"\s*add_library\s*\(", line, re.I):
            return Addition.like(line, number, f"include({_CMAKE_HOOK})")
    raise Refusal(f"{fork.CMAKE_LISTS} has no add_library")


def _probes(
    stock: StockTree, style: fork.Style, warnings: List[str]
) -> Dict[str, List[Addition]]:
    found = instrument.locate({
        path: stock.text(path)
        for directory in instrument.DIRECTORIES
        for path in filter(instrument.is_source, stock.walk(directory))
    })
    for place in found.missing:
        warnings.append(
            f"found no place for {place.event} in "
            + " or ".join(place.functions)
        )
    if style.bazel is None:
        return found.additions
    label = bazel.label_in_fork(instrument.LABEL, style.bazel)
    dependents = bazel.Dependents(stock, label)
    for path in found.additions:
        if not dependents.add(path):
            warnings.append(f'the rule for {path} must depend on "{label}"')
    return {**found.additions, **dependents.additions}
