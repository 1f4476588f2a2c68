"""Creates small stand-ins for the three styles of fork.

Their code comes from testdata/host. Its headers have only those names of a real
fork that shipped code may use, so code that uses any other fails to build in a
stand-in.
"""

import json
import os
from pathlib import Path
from typing import Any, Dict, List

from .files import copy, write

CHECKOUT = Path(os.path.abspath(__file__)).parents[3]
TESTDATA = CHECKOUT / "tools/installer/testdata"
STYLES = ("per_header", "apollo_package", "cmake")

_GLOG = "@com_github_google_glog//:glog"

# For each package, this maps the files of a library to its dependencies. The
# labels and dependencies are Apollo 6's. A library is named after its first file.
_PACKAGES = {
    "": {
        "state.h": "",
        "cyber.h": "timer:timer",
        "init.h init.cc": ":state scheduler:scheduler_factory timer:timing_wheel",
    },
    "class_loader": {
        "utility/class_loader_utility.h utility/class_loader_utility.cc": "common:log",
    },
    "base": {
        "macros.h": "",
        "atomic_rw_lock.h": "",
        "wait_strategy.h": "",
        "bounded_queue.h": "base:macros base:wait_strategy",
    },
    "common": {
        "log.h": _GLOG,
        "macros.h": "base:macros",
        "util.h": "",
        "global_data.h global_data.cc":
            "common:macros common:util proto:cyber_conf_cc_proto",
    },
    "time": {
        "duration.h duration.cc": "",
        "time.h time.cc": "time:duration",
        "rate.h rate.cc": "time:time common:log",
        "clock.h clock.cc": "time:time common:global_data",
    },
    "event": {
        "perf_event.h": "common:global_data",
        "perf_event_cache.h perf_event_cache.cc": "event:perf_event time:time",
    },
    "croutine": {
        "croutine.h croutine.cc": "event:perf_event_cache",
        "routine_factory.h": "croutine:croutine",
    },
    "scheduler": {
        "scheduler_factory.h": "scheduler:policies common:global_data",
        "policy/policies.h policy/policies.cc": "croutine:croutine base:macros",
    },
    "task": {
        "task.h": "task:task_manager",
        "task_manager.h task_manager.cc": "base:bounded_queue scheduler:scheduler_factory",
    },
    "timer": {
        "timer_task.h": "",
        "timer_bucket.h": "timer:timer_task",
        "timing_wheel.h timing_wheel.cc": "timer:timer_bucket task:task",
        "timer.h timer.cc": "timer:timing_wheel common:global_data",
    },
    "transport": {
        "transport.h transport.cc": "",
        "bus.h": "transport:transport common:global_data event:perf_event_cache",
    },
    "node": {"reader.h": "croutine:routine_factory scheduler:scheduler_factory transport:bus"},
    "service": {"service.h": "transport:bus"},
    "component": {"component.h": "node:reader timer:timer"},
}
_PROGRAMS = {
    "drive": "common:global_data scheduler:policies transport:transport",
    "flow": ":cyber component:component service:service task:task",
    "mainboard": ":init class_loader:class_loader_utility",
}
_PROTOS = {
    "perf_conf": [],
    "run_mode_conf": [],
    "cyber_conf": [":perf_conf_proto", ":run_mode_conf_proto"],
}


def _rule(kind: str, **attributes: Any) -> str:
    text = kind + "(\n"
    for key, value in attributes.items():
        if value:
            value = json.dumps(value, indent=4).replace("\n", "\n    ")
            text += f"    {key} = {value},\n"
    return text + ")\n\n"


def _labels(deps: str, per_header: bool) -> List[str]:
    """Turns words such as "time:rate" into the labels of either Bazel style."""
    labels = set()
    for dep in deps.split():
        package, name = dep.split(":")
        if not per_header and package != "proto" and name != "cyber":
            name = "cyber_" + (package or name)
        label = f"//cyber/{package}".rstrip("/") + ":" + name
        labels.add(dep if dep.startswith("@") else label)
    return sorted(labels)


def _core_library() -> str:
    """Apollo 8's rules, with which programs link a shared library and its parts."""
    parts = _labels(":init event:perf_event_cache time:rate timer:timer", per_header=True)
    shared = "libcyber_core.so"
    return (
        _rule("cc_binary", name=shared, linkshared=1, deps=parts)
        + _rule("cc_library", name="cyber_core", srcs=[shared], deps=parts)
    )


def _build_file(package: str, per_header: bool) -> str:
    libraries = _PACKAGES[package]
    text = 'load("//tools:cpplint.bzl", "cpplint")\n'
    kind = "cc_library"
    if not per_header:
        kind = "apollo_cc_library"
        text += f'load("//tools:apollo_package.bzl", "{kind}", "apollo_package")\n'
        if package:
            libraries = {" ".join(libraries): " ".join(libraries.values())}
    text += '\npackage(default_visibility = ["//visibility:public"])\n\n'
    for names, deps in libraries.items():
        files = names.split()
        [label] = _labels(f"{package}:{Path(files[0]).stem}", per_header)
        text += _rule(
            kind,
            name=label.split(":")[1],
            srcs=[f for f in files if f.endswith(".cc")],
            hdrs=[f for f in files if f.endswith(".h")],
            deps=[d for d in _labels(deps, per_header) if d != label],
        )
    if per_header and not package:
        text += _core_library()
    return text + ("" if per_header else "apollo_package()\n\n") + "cpplint()\n"


def _bazel_files(per_header: bool) -> Dict[str, str]:
    protos = 'package(default_visibility = ["//visibility:public"])\n\n'
    for name, deps in _PROTOS.items():
        target = name + "_proto"
        protos += _rule("proto_library", name=target, srcs=[name + ".proto"], deps=deps)
        protos += _rule("cc_proto_library", name=name + "_cc_proto", deps=[target])
    files = {f"cyber/{p}/BUILD": _build_file(p, per_header) for p in _PACKAGES}
    files["cyber/proto/BUILD"] = protos
    programs = {name: _labels(deps, per_header) for name, deps in _PROGRAMS.items()}
    # The label that the docs give must work in either style.
    programs["flow"] += ["//cyber/event:perf_flow"]
    if per_header:
        programs["flow"].insert(0, "//cyber:cyber_core")
        programs["mainboard"].insert(0, "//cyber:cyber_core")
    files["cyber/examples/BUILD"] = "".join(
        _rule("cc_binary", name=name, srcs=[name + ".cc"], linkopts=["-ldl"], deps=deps)
        for name, deps in programs.items()
    )
    files["tools/BUILD"] = ""
    files["tools/cpplint.bzl"] = "def cpplint():\n    pass\n"
    files["WORKSPACE"] = (
        'load("//third_party:dependencies.bzl", "cyber_perf_dependencies")\n'
        "cyber_perf_dependencies()\n"
    )
    return files


def create(root: Path, style: str) -> None:
    """Writes a stock fork. A file that we replace holds only an #error."""
    copy(TESTDATA / "host", root)
    copy(TESTDATA / style, root)
    for package, libraries in _PACKAGES.items():
        for name in " ".join(libraries).split():
            path = root / "cyber" / package / name
            if not path.exists():
                write(path, f"#error the stock {name} was not replaced\n")
    if style != "cmake":
        copy(CHECKOUT / "third_party", root / "third_party")
        for name, text in _bazel_files(style == "per_header").items():
            write(root / name, text)
