"""Works out what a fork is to hold, without touching it.

Every plan starts from the stock tree, which is the fork as it would be with the
last installation undone. A first installation, a repeated one and an upgrade
are therefore the same computation, and an upgrade removes whatever only the
older release had.
"""

from typing import Dict, Iterable, List, NamedTuple, Optional

from . import (
    additions, analyser, bazel, cmake, fork, hooks, instrument, ledger, places,
    proto_fields, stamp,
)
from .additions import Addition
from .ledger import Ledger
from .release import (
    PACKAGES, PROBES_LABEL, PROTO, Release, split_package, version_order,
)
from .tree import Changes, File, Refusal, Tree

_CPPLINT = "CPPLINT.cfg"
_GITIGNORE = ".gitignore"


class StockTree(Tree):
    """Reads a fork as it would be after --uninstall."""

    def __init__(self, tree: Tree, installed: Optional[Ledger]) -> None:
        super().__init__(tree.root)
        self.installed = installed
        # These changes put the fork's own files back.
        self.restored: Changes = {}
        # These changes remove the ledger and the copies that it lists.
        self.records: Changes = {}
        if installed is not None:
            self._undo(tree, installed)

    def has(self, path: str) -> bool:
        if path in self.restored:
            return self.restored[path] is not None
        return super().has(path)

    def read(self, path: str) -> Optional[File]:
        if path in self.restored:
            return self.restored[path]
        return super().read(path)

    def _undo(self, tree: Tree, installed: Ledger) -> None:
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
    # The order matters: if the process is killed after any of these changes,
    # each stock file is either in its place or among the copies.
    wanted: Changes
    warnings: List[str]


def uninstall(stock: StockTree) -> Plan:
    return Plan({**stock.restored, **stock.records}, [])


def install(
    stock: StockTree,
    style: fork.Style,
    release: Release,
    instrumented: bool,
    analyser_files: Dict[str, File],
) -> Plan:
    _check_release_fits(stock, release)
    _check_subfolders_are_free(stock, style, release)
    texts = _replacements(stock, style, release, analyser_files)
    warnings: List[str] = []
    lines = hooks.locate(stock, warnings)
    if style.cmake:
        lines[fork.CMAKE_LISTS] = cmake.additions(stock)
    if style.bazel is fork.BazelStyle.PER_HEADER:
        lines.update(bazel.core_library_additions(stock, release, warnings))
    if instrumented:
        for path, probes in _probe_additions(stock, style, warnings).items():
            lines.setdefault(path, []).extend(probes)
    texts.update(stamp.stamped_headers(stock, release, lines))

    files: Changes = dict(analyser_files)
    copies: Changes = {}
    for path, text in sorted(texts.items()):
        before = copies[ledger.copy_path(path)] = stock.read(path)
        if text is None:
            files[path] = None
        else:
            files[path] = File(text, before.mode) if before else File(text)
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
    # What the last installation did and this one does not repeat is undone.
    for path, file in uninstall(stock).wanted.items():
        wanted.setdefault(path, file)
    return Plan(wanted, warnings)


def _check_release_fits(stock: StockTree, release: Release) -> None:
    previous = stock.installed.release if stock.installed else ""
    if version_order(previous) > version_order(release.version):
        raise Refusal(
            f"the fork has release {previous}, which is newer than "
            f"{release.version}; to go back, run --uninstall first"
        )
    absent = sorted(p for p in release.host_files() if not stock.has(p))
    if absent:
        raise Refusal(f"the fork lacks {', '.join(absent)}")
    extra = proto_fields.unmatched(stock.text(PROTO), release.files[PROTO])
    if extra:
        raise Refusal(
            f"the fork's {PROTO} declares {', '.join(extra)}, which this "
            "release lacks or declares differently"
        )


def _check_subfolders_are_free(
    stock: StockTree, style: fork.Style, release: Release
) -> None:
    """The fork may have files of its own in a subfolder, but not a package."""
    for folder in sorted(release.subfolders()):
        if stock.has(folder) or (stock.root / folder).is_symlink():
            raise Refusal(
                f"{folder} is a file or a link in the fork, "
                "and this release has a folder of that name"
            )
        build = fork.build_path(stock, folder)
        if build and style.bazel:
            raise Refusal(
                f"the fork's {build} would take this release's files in "
                f"{folder} out of their Bazel package; rename that folder"
            )


def _replacements(
    stock: StockTree, style: fork.Style, release: Release, analyser_files: Iterable[str]
) -> Dict[str, Optional[str]]:
    """The text of each file that is written whole, or None to remove it."""
    texts: Dict[str, Optional[str]] = {}
    replaceable = {
        PROTO, "cyber/base/bounded_queue.h", "cyber/base/wait_strategy.h"
    }
    for package in PACKAGES:
        paths = [f"{package}/{name}" for name in fork.STOCK_FILES[package]]
        replaceable.update(paths)
        texts.update({path: None for path in paths if stock.has(path)})
        build = fork.build_path(stock, package)
        if build and style.bazel:
            texts[build] = bazel.rewrite(build, stock.text(build), release, style.bazel)
    clashes = sorted(filter(stock.has, {*release.files, *analyser_files} - replaceable))
    if clashes:
        raise Refusal(
            f"the fork has its own {', '.join(clashes)}, "
            "and this release has a file of the same name"
        )
    texts.update(release.files)
    if style.cmake:
        texts[cmake.INCLUDED_FILE] = cmake.included_text(release)
    if stock.has(_CPPLINT):
        texts.update(_lint_exemptions(stock, release))
    if stock.has(_GITIGNORE):
        folders = release.subfolders()
        if analyser_files:
            folders.add(analyser.DIRECTORY)
        texts.update(_git_exceptions(stock, folders))
    return texts


def _git_exceptions(stock: StockTree, folders: Iterable[str]) -> Dict[str, str]:
    """Keeps git from ignoring our subfolders, as Apollo does any named output."""
    texts: Dict[str, str] = {}
    for package, name in sorted(map(split_package, folders)):
        path = f"{package}/{_GITIGNORE}"
        theirs = stock.text(path) + "\n" if stock.has(path) else ""
        texts[path] = texts.get(path, theirs) + f"!/{name}/\n"
    return texts


def _lint_exemptions(stock: StockTree, release: Release) -> Dict[str, str]:
    """Exempts our files from cpplint, which demands the fork's licence header.

    Apollo's lint tests see only the package's own CPPLINT.cfg, and a pattern
    there matches one part of a path, so a subfolder is exempted as a whole.
    """
    entries = {
        (package, name.split("/")[0])
        for package, name in map(split_package, set(release.files) - {PROTO})
    }
    texts: Dict[str, str] = {}
    for package, entry in sorted(entries):
        config = f"{package}/{_CPPLINT}"
        theirs = stock.text(config) + "\n" if stock.has(config) else ""
        texts[config] = texts.get(config, theirs) + f"exclude_files={entry}$\n"
    return texts


def _probe_additions(
    stock: StockTree, style: fork.Style, warnings: List[str]
) -> Dict[str, List[Addition]]:
    """The probe calls, and the BUILD lines that link them, by file."""
    found = instrument.locate({
        path: stock.text(path)
        for directory in places.DIRECTORIES
        for path in filter(instrument.is_source, stock.walk(directory))
    })
    warnings += found.warnings
    if style.bazel is None:
        return found.additions
    label = bazel.label_in_fork(PROBES_LABEL, style.bazel)
    adder = bazel.DependencyAdder(stock, [label])
    for path in found.additions:
        if not adder.add_to_rules_of(path):
            warnings.append(f'the rule for {path} must depend on "{label}"')
    return {**found.additions, **adder.additions}
