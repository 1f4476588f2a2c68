"""Derives a fork's BUILD files from ours."""

import posixpath
import re
from typing import Any, Dict, List, Optional

from . import build_file, fork
from .additions import Addition
from .build_file import Rule
from .fork import BazelStyle
from .release import PACKAGES, Release
from .tree import Refusal, Tree

_HEADING = "# The libraries below are written by cyber_perf's tools/install."
_LISTS = ("srcs", "hdrs", "copts", "defines", "linkopts", "deps")
_CORE_LIBRARY = "libcyber_core.so"
_RUNS_AT_LOAD = re.compile(r"__attribute__\(\((?:constructor|destructor)\b")


def label_in_fork(label: str, style: BazelStyle) -> str:
    """Translates the label of a library in this checkout into the fork's."""
    package, _, name = label.partition(":")
    if (
        style is BazelStyle.PER_HEADER
        or package.startswith("@")
        or package == "//cyber/proto"
    ):
        return label
    if package != "//cyber":
        name = posixpath.basename(package)
    return f"{package}:cyber_{name}"


def rewrite(path: str, text: str, release: Release, style: BazelStyle) -> str:
    """Replaces the stock libraries in a fork's BUILD file with ours.

    All of ours go where the first stock library was. The fork's tests and other
    rules stay as they are, except that a filegroup of the package's headers is
    made to look into subfolders: Apollo 8 installs headers through one.
    """
    package = posixpath.dirname(path)
    rules = build_file.parse(path, text)
    ours = [_with_link_options(package, rule, release) for rule in release.libraries[package]]
    aliases = []
    if style is BazelStyle.APOLLO_PACKAGE:
        taken = {rule.name for rule in rules}
        aliases = [_alias(package, r) for r in ours if r.is_public() and r.name not in taken]
        ours = [_as_one_library(package, ours)]
    names = {rule.name for rule in ours}
    stock = {rule.name: rule for rule in rules if rule.name in names}
    libraries = [
        build_file.render(_merge(path, rule, stock.get(rule.name)))
        for rule in ours
    ] + [build_file.render(alias) for alias in aliases]

    lines = text.replace("\r\n", "\n").split("\n")
    has_subfolders = any("/" in name for rule in ours for name in rule.files())
    first = next(iter(stock.values()))
    for rule in reversed(rules):
        span = slice(rule.lines.start, rule.lines.stop)
        if rule is first:
            lines[span] = ["\n\n".join([_HEADING] + libraries)]
        elif rule.name in stock:
            del lines[span]
        elif rule.kind == "filegroup" and has_subfolders:
            lines[span] = [
                line.replace('"*.h"', '"**/*.h"') for line in lines[span]
            ]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() + "\n"


def _with_link_options(package: str, rule: Rule, release: Release) -> Rule:
    sources = [release.files[f"{package}/{name}"] for name in rule.strings("srcs")]
    if not sources:
        return rule
    attributes = dict(rule.attributes)
    # Before glibc 2.28, aarch64 has pthread_atfork() only with this flag.
    attributes["linkopts"] = rule.strings("linkopts") + ["-pthread"]
    # Apollo 8's shared library would leave out what it does not use itself. But
    # each component there links these libraries again, beside the shared one, so
    # a constructor in them would run twice. Our own BUILD file decides for those.
    if not any(map(_RUNS_AT_LOAD.search, sources)):
        attributes["alwayslink"] = True
    return rule._replace(attributes=attributes)


def _alias(package: str, rule: Rule) -> Rule:
    """Makes the label of one of our libraries work in Apollo 9 and 10 too."""
    label = label_in_fork(f"//{package}:{rule.name}", BazelStyle.APOLLO_PACKAGE)
    return Rule("alias", {
        "name": rule.name,
        "actual": build_file.shortest(label, package),
        "visibility": rule.strings("visibility"),
    })


def _as_one_library(package: str, rules: List[Rule]) -> Rule:
    """Combines our libraries, since Apollo 9 and 10 have one per package."""
    style = BazelStyle.APOLLO_PACKAGE
    label = label_in_fork(f"//{package}:", style)
    lists = {
        key: [item for rule in rules for item in rule.strings(key)]
        for key in _LISTS
    }
    deps = {label_in_fork(dep, style) for dep in lists["deps"]} - {label}
    lists["deps"] = sorted(deps)
    return Rule("apollo_cc_library", {"name": label.split(":")[1], **lists})


def _merge(path: str, ours: Rule, stock: Optional[Rule]) -> Rule:
    """Extends our rule with what the fork added to its rule of that name."""
    package = posixpath.dirname(path)
    stock = stock or Rule(ours.kind, {})
    if not stock.is_literal():
        raise Refusal(
            f'{path}: cannot extend "{stock.name}", which uses a glob, a '
            "select or a variable; write its lists out"
        )
    attributes: Dict[str, Any] = {"name": ours.name, "srcs": [], "hdrs": []}
    attributes.update({**stock.attributes, **ours.attributes})
    for key in _LISTS:
        theirs = stock.strings(key)
        if key in ("srcs", "hdrs"):
            theirs = [f for f in theirs if f not in fork.STOCK_FILES[package]]
            attributes[key] = sorted(set(ours.strings(key) + theirs))
        elif key == "deps":
            labels = {
                build_file.shortest(build_file.absolute(d, package), package)
                for d in ours.strings(key) + theirs
            }
            # As buildifier has it, deps come last and local labels first.
            attributes.pop(key, None)
            attributes[key] = sorted(labels, key=lambda d: (d[0] != ":", d))
        else:
            extra = [item for item in ours.strings(key) if item not in theirs]
            attributes[key] = theirs + list(dict.fromkeys(extra))
    return Rule(ours.kind, attributes)


def core_library_additions(
    tree: Tree, release: Release, warnings: List[str]
) -> Dict[str, List[Addition]]:
    """The lines that put all of our public libraries into Apollo 8's shared one."""
    path = fork.build_path(tree, "cyber")
    if path is None:
        return {}
    labels = [
        f"//{package}:{rule.name}"
        for package in PACKAGES
        for rule in release.libraries[package]
        if rule.is_public()
    ]
    adder = DependencyAdder(tree, labels)
    for rule in build_file.parse(path, tree.text(path)):
        if rule.name == _CORE_LIBRARY and not adder.add_to(rule, path):
            warnings.append(f"{_CORE_LIBRARY} in {path} must depend on {', '.join(labels)}")
    return adder.additions


class DependencyAdder:
    """Collects the lines that make some of a fork's rules depend on `labels`."""

    def __init__(self, tree: Tree, labels: List[str]) -> None:
        self._tree = tree
        self._labels = labels
        self.additions: Dict[str, List[Addition]] = {}

    def add_to_rules_of(self, source: str) -> bool:
        """Adds the dependency to each rule that lists the file `source`.

        Returns False if there is no such rule, or if one is laid out so that
        the dependency cannot be added on a line of its own.
        """
        package = posixpath.dirname(source)
        while package and not fork.build_path(self._tree, package):
            package = posixpath.dirname(package)
        path = fork.build_path(self._tree, package) if package else None
        if path is None:
            return False
        text = self._tree.text(path)
        name = posixpath.relpath(source, package)
        owners = [r for r in build_file.parse(path, text) if name in r.files()]
        return bool(owners) and all(self.add_to(rule, path) for rule in owners)

    def add_to(self, rule: Rule, path: str) -> bool:
        """Like add_to_rules_of(), for one rule of the BUILD file `path`."""
        lines = self._tree.text(path).split("\n")
        package = posixpath.dirname(path)
        deps = [build_file.absolute(d, package) for d in rule.strings("deps")]
        missing = [f'"{label}"' for label in self._labels if label not in deps]
        if not missing:
            return True
        if "deps" in rule.attributes:
            after, codes = r"\s*deps = \[\s*$", [f"    {label}," for label in missing]
        else:
            after, codes = r"\s*name = .*,\s*$", [f"deps = [{', '.join(missing)}],"]
        for number in rule.lines:
            if re.match(after, lines[number]):
                self.additions.setdefault(path, []).extend(
                    Addition.like(lines[number], number + 1, code) for code in codes
                )
                return True
        return False
