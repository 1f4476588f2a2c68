"""Takes the analyser out of the archives of tools/package, for a fork to hold.

The fork gets one program for each processor, and a script that picks among them.
"""

import gzip
import io
import re
import struct
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Dict, List, Optional, Tuple

from .ledger import Ledger
from .tree import File, Refusal, Tree, to_text

DIRECTORY = "cyber/tools/cyber_perf"
LAUNCHER = DIRECTORY + "/cyber_perf"

_PROGRAM = "bin/cyber_perf"
_NOTICES = "share/doc/cyber-perf/NOTICES"

# This maps ELF's e_machine to what `uname -m` prints.
_MACHINES = {62: "x86_64", 183: "aarch64"}
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_PT_INTERP = 3

_LAUNCHER_TEXT = """\
#!/bin/sh
# Runs the analyser for this processor. cyber_perf's tools/install writes this.
program=$(dirname "$(readlink -f "$0")")/$(uname -m)/cyber_perf
if [ ! -e "$program" ]; then
  echo "cyber_perf: there is no $program; add it with tools/install --analyser" >&2
  exit 2
fi
exec "$program" "$@"
"""


def files(
    archives: List[str], fork: Tree, previous: Optional[Ledger], version: str, warnings: List[str]
) -> Dict[str, File]:
    """Returns what DIRECTORY is to hold, by path.

    An analyser from an earlier run stays, unless an archive has one for the same
    processor. One that is not of the release `version` gets a warning.
    """
    given: Dict[str, File] = {}
    for archive in archives:
        unpacked = _unpack(archive)
        if given.keys() & unpacked.keys():
            raise Refusal(f"{archive} is for the same processor as another --analyser")
        given.update(unpacked)

    wanted = {**_installed(fork, previous), **given}
    if not wanted:
        return {}
    for machine in _MACHINES.values():
        file = wanted.get(f"{DIRECTORY}/{machine}/VERSION")
        if file and file.text.strip() != version:
            warnings.append(
                f"the analyser for {machine} is of release {file.text.strip()}, and may not read "
                f"all that {version} records; give --analyser an archive of {version}"
            )
    return {
        **wanted,
        LAUNCHER: File(_LAUNCHER_TEXT, 0o755),
        # Git must neither skip these files nor convert their line endings.
        f"{DIRECTORY}/.gitignore": File("!*\n"),
        f"{DIRECTORY}/.gitattributes": File("* -text\n"),
    }


def _installed(fork: Tree, previous: Optional[Ledger]) -> Dict[str, File]:
    folders = tuple(f"{DIRECTORY}/{machine}/" for machine in _MACHINES.values())
    paths = previous.installed if previous else {}
    present = {path: fork.read(path) for path in paths if path.startswith(folders)}
    return {path: file for path, file in present.items() if file}


def _unpack(archive: str) -> Dict[str, File]:
    try:
        # Unlike tarfile, this reads on to the checksum at the end.
        content = gzip.decompress(Path(archive).read_bytes())
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
            top, members = _members(tar)
            program, notices = (_read(tar, members, name) for name in (_PROGRAM, _NOTICES))
        folder = f"{DIRECTORY}/{_machine_of(program)}"
    except (EOFError, OSError, ValueError, tarfile.TarError, zlib.error) as error:
        raise Refusal(f"cannot use {archive} as a .tar.gz from tools/package: {error}")
    version = re.search(r"\d+(\.\d+)+", top)
    return {
        f"{folder}/cyber_perf": File(to_text(program), 0o755),
        f"{folder}/NOTICES": File(to_text(notices)),
        f"{folder}/VERSION": File((version.group() if version else "unknown") + "\n"),
    }


def _members(tar: tarfile.TarFile) -> Tuple[str, Dict[str, tarfile.TarInfo]]:
    """Returns the name of the top folder, and the members by their paths in it."""
    paths = {member: PurePosixPath(member.name).parts for member in tar}
    tops = {parts[0] for parts in paths.values() if parts}
    if len(tops) != 1:
        raise ValueError("it must have one top folder")
    return tops.pop(), {"/".join(parts[1:]): member for member, parts in paths.items()}


def _read(tar: tarfile.TarFile, members: Dict[str, tarfile.TarInfo], name: str) -> bytes:
    stream = tar.extractfile(members[name]) if name in members and members[name].isfile() else None
    if stream is None:
        raise ValueError(f"it has no file {name}")
    return stream.read()


def _machine_of(program: bytes) -> str:
    """Names the processor that runs `program`, which must be a static one."""
    try:
        machine, table, entry_size, count = struct.unpack_from("<18xH12xQ14xHH", program)
        if not program.startswith(_ELF_64_LITTLE_ENDIAN) or machine not in _MACHINES:
            raise ValueError(f"its {_PROGRAM} is no program for x86-64 or aarch64")
        segments = [
            struct.unpack_from("<I4xQ16xQ", program, table + index * entry_size)
            for index in range(count)
        ]
    except (OverflowError, struct.error):
        raise ValueError(f"its {_PROGRAM} is not a whole program")
    if any(offset + size > len(program) for _, offset, size in segments):
        raise ValueError(f"its {_PROGRAM} is not a whole program")
    if any(kind == _PT_INTERP for kind, _, _ in segments):
        raise ValueError(f"its {_PROGRAM} is not static, so it may not run where the fork does")
    return _MACHINES[machine]
