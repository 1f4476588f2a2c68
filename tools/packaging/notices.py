"""Prints the notices of everything that is in the static analyser.

    notices.py LINK_MAP SCRIPT...

LINK_MAP is GNU ld's map of the link, and each SCRIPT a JavaScript library that
the analyser embeds. It fails if any of these files has no notice.
"""

import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Dict, Iterator, List, Set, Tuple

DOCS = Path("/usr/share/doc")
COMMON_LICENSES = Path("/usr/share/common-licenses")

INTRODUCTION = """\
The program cyber_perf contains parts of the projects below, from the packages
that are named here. `apt-get source SOURCE=VERSION` gives the source of each.
A package's notice may also cover files of it that are not in cyber_perf.

Among them is the GNU C Library. It and its use are covered by the GNU Lesser
General Public License, version 2.1 or later, which is at the end of this file.
"""


class NoNotice(Exception):
    """Something is embedded whose terms are not known."""


def linked_files(link_map: str) -> Set[Path]:
    """Returns the archives that gave a member, and the toolchain's own objects."""
    archives = re.findall(r"^(/\S+\.a)\(", link_map, re.M)
    if not archives:
        raise NoNotice("the map names no archive, so it is not GNU ld's map of a static link")
    startup = re.findall(r"^LOAD (/\S+/\w*crt\w*\.o)$", link_map, re.M)
    return {Path(name).resolve() for name in archives + startup}


def package_of(file: Path) -> Dict[str, str]:
    """Returns the control fields of the installed or unpacked package that has `file`."""
    unpacked = [root / "DEBIAN/control" for root in file.parents if (root / "DEBIAN").is_dir()]
    if unpacked:
        control = unpacked[0].read_text(encoding="utf-8")
    else:
        found = subprocess.run(["dpkg-query", "--search", file], capture_output=True, text=True)
        if found.returncode != 0:
            raise NoNotice(f"{file} belongs to no package")
        package = found.stdout.split(": ")[0]
        control = subprocess.check_output(["dpkg-query", "--status", package], text=True)
    return dict(re.findall(r"^([\w-]+): (.*)$", control, re.M))


def origin_of(package: Dict[str, str]) -> str:
    """Names a package and its sources. A cross compiler's are in Built-Using."""
    name, _, version = package.get("Source", package["Package"]).partition(" ")
    sources = [(name, version.strip("()") or package["Version"])]
    sources += re.findall(r"(\S+) \(= (\S+)\)", package.get("Built-Using", ""))
    return f"{package['Package']} (source: {', '.join(map('='.join, sources))})"


def text_of(file: Path) -> str:
    if not file.is_file():
        raise NoNotice(f"{file} is missing")
    return file.read_text(encoding="utf-8")


def copyright_comments(script: Path) -> List[str]:
    """Returns a script's own notices. Its package's may omit what it bundles."""
    comments = re.findall(r"^/\*.*?\*/", text_of(script), re.M | re.S)
    notices = [text for text in comments if re.search(r"(?i)copyright|\(c\) \d{4}", text)]
    if not notices:
        raise NoNotice(f"{script} has no comment with a copyright")
    return notices


def sections(files: Set[Path], scripts: List[Path]) -> Iterator[Tuple[str, str]]:
    """Yields the title and the text of each notice."""
    names_by_origin: Dict[Tuple[str, str], List[str]] = defaultdict(list)
    for file in sorted(files.union(scripts), key=lambda path: path.name):
        package = package_of(file)
        names_by_origin[package["Package"], origin_of(package)].append(file.name)

    # The packages of one source share a text. An unpacked package's may be a
    # link into another package, so this machine's package of that name gives it.
    titles_by_text: Dict[str, List[str]] = defaultdict(list)
    for (name, origin), names in sorted(names_by_origin.items()):
        title = textwrap.fill(f"{origin}: {' '.join(names)}", 79, subsequent_indent="    ",
                              break_on_hyphens=False)
        titles_by_text[text_of(DOCS / name / "copyright")].append(title)
    for text, titles in titles_by_text.items():
        yield "\n".join(titles), text

    for script in scripts:
        yield f"The notices in {script.name}", "\n\n".join(copyright_comments(script))

    cited = re.findall(rf"{COMMON_LICENSES}/([\w.-]*\w)", "\n".join(titles_by_text))
    for name in sorted(set(cited)):
        yield str(COMMON_LICENSES / name), text_of(COMMON_LICENSES / name)


def notices(link_map: str, scripts: List[Path]) -> str:
    rule = "=" * 79
    return INTRODUCTION + "".join(
        f"\n{rule}\n{title}\n{rule}\n\n{text.rstrip()}\n"
        for title, text in sections(linked_files(link_map), scripts))


def main(link_map: str, *scripts: str) -> None:
    try:
        text = notices(text_of(Path(link_map)), [Path(name).resolve() for name in scripts])
    except NoNotice as error:
        sys.exit(f"The notices cannot be written: {error}")
    sys.stdout.buffer.write(text.encode("utf-8"))


if __name__ == "__main__":
    main(*sys.argv[1:])
