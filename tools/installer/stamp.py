"""Stamps the installed headers, so that stale code is refused as it loads.

cyber/time/load_check.h says how the stamp is used.
"""

import hashlib
from typing import Dict, Iterator, List

from .additions import Addition
from .release import Release
from .tree import Tree, to_bytes

# The header of each class that load_check.cc lists includes one of these.
_STAMPED_HEADERS = (
    "cyber/base/wait_strategy.h",
    "cyber/event/perf_event.h",
    "cyber/time/duration.h",
    "cyber/time/load_check.h",
)

# These classes of the fork's hold a BoundedQueue. The names are mangled.
_QUEUE_HOLDERS = {
    "cyber/base/thread_pool.h": "4base10ThreadPool",
    "cyber/task/task_manager.h": "11TaskManager",
}

# The note has the stamp as its name, which takes 28 bytes, and no content.
_PREAMBLE = r"""// cyber_perf's tools/install adds this stamp. See cyber/time/load_check.h.
#ifndef CYBER_PERF_STAMP
#define CYBER_PERF_STAMP "cyber_perf {digest:.16}"
#define CYBER_PERF_HOST_CLASSES {host_classes}
#define CYBER_PERF_ABI_TAG __attribute__((abi_tag("perf")))
__asm__(
    ".pushsection .note.cyber_perf, \"a\", %note\n"
    ".balign 4\n"
    ".long 28, 0, 1\n"
    ".asciz \"" CYBER_PERF_STAMP "\"\n"
    ".popsection");
#endif

"""


def stamped_headers(
    fork: Tree, release: Release, lines: Dict[str, List[Addition]]
) -> Dict[str, str]:
    """Returns the text of those headers that bear the stamp, by their paths.

    The stamp changes with anything that a user's code compiles in: our headers
    and proto, and the `lines` that are added to the fork's headers.
    """
    texts = {path: "\n".join(sorted(a.code.strip() for a in lines[path])) for path in lines}
    texts.update(release.files)
    compiled_in = "".join(texts[path] for path in sorted(texts) if path.endswith((".h", ".proto")))
    preamble = _PREAMBLE.format(
        digest=hashlib.sha256(to_bytes(compiled_in.replace("\r\n", "\n"))).hexdigest(),
        host_classes=", ".join(f'"{name}"' for name in _host_classes(fork, lines)),
    )
    return {path: preamble + release.files[path] for path in _STAMPED_HEADERS}


def _host_classes(fork: Tree, lines: Dict[str, List[Addition]]) -> Iterator[str]:
    """Yields the fork's classes that change, and whose headers thus lead to a stamp.

    To name any other would get code refused even after it has been rebuilt.
    """
    for path, name in _QUEUE_HOLDERS.items():
        if fork.has(path) and '#include "cyber/base/bounded_queue.h"' in fork.text(path):
            yield name
    # The probes' member comes last, so it matters only to a constructor's caller.
    if "cyber/croutine/croutine.h" in lines:
        yield "8croutine8CRoutineC"
