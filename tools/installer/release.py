"""What this checkout ships, as its own BUILD files list it."""

import re
from typing import Dict, List, Set, Tuple

from . import build_file
from .build_file import Rule
from .tree import Refusal, Tree

PACKAGES = ("cyber/time", "cyber/event", "cyber/timer")
PROTO = "cyber/proto/perf_conf.proto"

_QUEUE = ("bounded_queue", "wait_strategy")
_VERSION = "cyber/tools/cyber_perf/version.h"
_OWN_FILES = "tools/installer"


def version_order(version: str) -> Tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version))


class Release:
    """The shipped files and libraries, by their places in a fork."""

    def __init__(self, checkout: Tree, with_probes: bool) -> None:
        self._checkout = checkout
        self.version = self._read_version()
        self.files: Dict[str, str] = {PROTO: checkout.text(PROTO)}
        self.libraries: Dict[str, List[Rule]] = {}

        for rule in self._libraries_of("cyber/base"):
            if rule.name in _QUEUE:
                self._take_files(rule, "cyber/base", "cyber/base")
        for package in PACKAGES:
            self.libraries[package] = self._libraries_of(package)
            for rule in self.libraries[package]:
                self._take_files(rule, package, package)
        if with_probes:
            for rule in self._libraries_of(_OWN_FILES):
                self._take_files(rule, _OWN_FILES, "cyber/event")
                rule.attributes.pop("include_prefix")
                rule.attributes.pop("strip_include_prefix")
                self.libraries["cyber/event"].append(rule)

    def own_file(self, name: str) -> str:
        return self._checkout.text(f"{_OWN_FILES}/{name}")

    def host_files(self) -> Set[str]:
        """The fork's headers and protos that the shipped files include."""
        included = {
            re.sub(r"\.pb\.h$", ".proto", header)
            for text in self.files.values()
            for header in re.findall(r'^#include "(cyber/.*?)"', text, re.M)
        }
        return included - set(self.files)

    def _read_version(self) -> str:
        found = re.search(r'kVersion.*"(.+)"', self._checkout.text(_VERSION))
        if not found:
            raise Refusal(f"{_VERSION} of this checkout has no kVersion")
        return found.group(1)

    def _libraries_of(self, package: str) -> List[Rule]:
        """Each with its visibility spelled out and its labels absolute."""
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

    def _take_files(self, rule: Rule, source: str, destination: str) -> None:
        for name in rule.files():
            text = self._checkout.text(f"{source}/{name}")
            self.files[f"{destination}/{name}"] = text
