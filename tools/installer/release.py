"""Reads from this checkout's BUILD files what it ships to a fork."""

import re
from typing import Dict, List, Set, Tuple

from . import build_file
from .build_file import Rule
from .tree import Refusal, Tree

# Every library of these packages is shipped, unless it is marked testonly.
PACKAGES = ("cyber/time", "cyber/event", "cyber/timer")
PROTO = "cyber/proto/perf_conf.proto"
# This library is shipped only with --instrument.
PROBES_LABEL = "//cyber/event:probes"

_QUEUE_LIBRARIES = ("bounded_queue", "wait_strategy")
_VERSION_HEADER = "cyber/tools/cyber_perf/version.h"
_CMAKE_TEMPLATE = "tools/installer/cyber_perf.cmake.in"


def version_order(version: str) -> Tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version))


def split_package(path: str) -> Tuple[str, str]:
    """Splits the shipped path "cyber/a/b/c.h" into "cyber/a" and "b/c.h"."""
    cyber, package, name = path.split("/", 2)
    return f"{cyber}/{package}", name


class Release:
    """The shipped files, which have the same paths in a fork as here."""

    def __init__(self, checkout: Tree, with_probes: bool) -> None:
        self._checkout = checkout
        self.version = self._read_version()
        self.cmake_template = checkout.text(_CMAKE_TEMPLATE)
        # The text of each file, by its path.
        self.files: Dict[str, str] = {PROTO: checkout.text(PROTO)}
        # The rules that go into the fork's BUILD files, by package.
        self.libraries: Dict[str, List[Rule]] = {}

        for rule in self._libraries_of("cyber/base"):
            if rule.name in _QUEUE_LIBRARIES:
                self._read_files("cyber/base", rule)
        for package in PACKAGES:
            self.libraries[package] = [
                rule
                for rule in self._libraries_of(package)
                if with_probes or f"//{package}:{rule.name}" != PROBES_LABEL
            ]
            for rule in self.libraries[package]:
                self._read_files(package, rule)

    def subfolders(self) -> Set[str]:
        """The folders inside the packages that lead to shipped files."""
        folders = set()
        for path in self.files:
            folder, name = split_package(path)
            for part in name.split("/")[:-1]:
                folder += "/" + part
                folders.add(folder)
        return folders

    def host_files(self) -> Set[str]:
        """The fork's headers and protos that the shipped files include."""
        included = {
            re.sub(r"\.pb\.h$", ".proto", header)
            for text in self.files.values()
            for header in re.findall(r'^#include "(cyber/.*?)"', text, re.M)
        }
        return included - set(self.files)

    def _read_version(self) -> str:
        header = self._checkout.text(_VERSION_HEADER)
        found = re.search(r'kVersion.*"(.+)"', header)
        if not found:
            raise Refusal(f"{_VERSION_HEADER} of this checkout has no kVersion")
        return found.group(1)

    def _libraries_of(self, package: str) -> List[Rule]:
        """The package's libraries, other than those for tests.

        Each gets an explicit visibility and absolute labels, so that it means
        the same in the fork's BUILD file as in ours.
        """
        path = package + "/BUILD"
        visibility = ["//visibility:private"]
        libraries = []
        for rule in build_file.parse(path, self._checkout.text(path)):
            if rule.kind == "package":
                visibility = rule.strings("default_visibility") or visibility
            if rule.kind != "cc_library" or rule.attributes.get("testonly"):
                continue
            if not rule.is_literal():
                raise Refusal(f"{path}: {rule.name} must use plain lists")
            rule.attributes.setdefault("visibility", visibility)
            rule.attributes["deps"] = [
                build_file.absolute(label, package)
                for label in rule.strings("deps")
            ]
            libraries.append(rule)
        return libraries

    def _read_files(self, package: str, rule: Rule) -> None:
        for name in rule.files():
            path = f"{package}/{name}"
            self.files[path] = self._checkout.text(path)
