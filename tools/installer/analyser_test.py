"""Tests tools/install --analyser, with archives that hold a tiny program."""

import io
import os
import platform
import resource
import struct
import tarfile
from pathlib import Path
from typing import Dict, Optional

from .release import Release
from .testing import first_release
from .testing.files import snapshot, write
from .testing.fixture import InstallerTestCase
from .testing.stand_in import CHECKOUT, STYLES
from .tree import Tree

FOLDER = "cyber/tools/cyber_perf"
PROGRAM = "bin/cyber_perf"
NOTICES = "share/doc/cyber-perf/NOTICES"
VERSION = Release(Tree(CHECKOUT), with_probes=False).version
X86_64, AARCH64, RISC_V = 62, 183, 243
LOAD, INTERPRETER = 1, 3


def elf(machine: int, segment: int = LOAD, content: bytes = b"\r\n\xff\x00") -> bytes:
    """Returns the headers of a program with one segment, followed by `content`."""
    header = struct.pack("<6s12xH12xQ14xHH6x", b"\x7fELF\x02\x01", machine, 64, 56, 1)
    return header + struct.pack("<I4xQ16xQ16x", segment, 120, len(content)) + content


class AnalyserTest(InstallerTestCase):
    def archive(self, members: Dict[str, Optional[bytes]]) -> Path:
        """A member with no content is a symbolic link."""
        path = self.directory() / "an archive.tar.gz"
        with tarfile.open(str(path), "w:gz") as tar:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                if content is None:
                    member.type, member.linkname = tarfile.SYMTYPE, "elsewhere"
                member.size = len(content or b"")
                tar.addfile(member, io.BytesIO(content or b""))
        return path

    def flag(self, program: Optional[bytes], version: str = VERSION) -> str:
        top = f"./cyber_perf-{version}-linux/"
        return f"--analyser={self.archive({top + PROGRAM: program, top + NOTICES: b'Notices'})}"

    def test_the_launcher_runs_the_program_for_this_processor(self) -> None:
        scratch, fork = self.directory(), self.make_fork("cmake")
        write(scratch / "echo.c", "int puts(); int main(int n, char** a) { puts(a[1]); return n; }")
        self.run_command(["cc", "-static", "echo.c"], cwd=str(scratch))
        (scratch / "link").symlink_to(fork / FOLDER / "cyber_perf")
        command = [str(scratch / "link"), "two words", "more"]

        self.install(fork, self.flag(elf(AARCH64 if platform.machine() == "x86_64" else X86_64)))
        self.assertIn("add it with tools/install --analyser", self.run_command(command, status=2))
        output = self.install(fork, self.flag((scratch / "a.out").read_bytes()))
        self.assertIn(f"{FOLDER}/cyber_perf report", output)
        self.assertNotIn("warning", output)
        self.assertEqual(self.run_command(command, status=3), "two words\n")

    def test_later_runs_keep_it_and_uninstall_restores_every_byte(self) -> None:
        for style in STYLES:
            fork = self.make_fork(style)
            write(fork / ".gitignore", "")
            stock = snapshot(fork)
            flags = [self.flag(elf(X86_64)), self.flag(elf(AARCH64))]
            listing = self.install(fork, "--dry-run", *flags)
            self.assertIn(f"add    {FOLDER}/x86_64/NOTICES", listing)
            self.assertEqual(snapshot(fork), stock)
            self.install(fork, *flags)
            self.assertIn("already installed", self.install(fork))
            self.install(fork, "--instrument", self.flag(elf(X86_64, content=b"newer")))
            for machine, program in [
                ("x86_64", elf(X86_64, content=b"newer")), ("aarch64", elf(AARCH64))
            ]:
                self.assertEqual((fork / FOLDER / machine / "cyber_perf").read_bytes(), program)
                self.assertTrue(os.access(str(fork / FOLDER / machine / "cyber_perf"), os.X_OK))
                self.assertEqual((fork / FOLDER / machine / "NOTICES").read_text(), "Notices")
            self.install(fork, "--uninstall")
            self.assertEqual(snapshot(fork), stock)

    def test_an_upgrade_equals_a_fresh_installation(self) -> None:
        fork, fresh = self.make_fork("per_header"), self.make_fork("per_header")
        first_release.install(fork, "per_header", instrumented=False)
        for root in (fork, fresh):
            self.install(root, self.flag(elf(X86_64)))
        self.assertEqual(snapshot(fork), snapshot(fresh))

    def test_warns_for_as_long_as_it_is_of_another_release(self) -> None:
        fork = self.make_fork("cmake")
        warning = "warning: the analyser for aarch64 is of release 0.0.9"
        self.assertIn(warning, self.install(fork, self.flag(elf(AARCH64), "0.0.9")))
        self.assertIn(warning, self.install(fork, self.flag(elf(X86_64))))
        self.assertNotIn("warning", self.install(fork, self.flag(elf(AARCH64))))

    def test_git_stores_every_byte_of_it(self) -> None:
        fork = self.make_fork("cmake")
        write(fork / ".gitignore", "/cyber/tools/**/cyber_perf*\nx86_64/\nVERSION\n")
        write(fork / ".gitattributes", "* text\n")
        self.install(fork, self.flag(elf(X86_64)))
        git, copy = ["git", "-C", str(fork)], self.directory()
        self.run_command(git + ["init", "--quiet"])
        self.run_command(git + ["add", "."])
        self.run_command(git + ["checkout-index", "--all", f"--prefix={copy}/"])
        self.assertEqual(
            {path: content for path, (_, content) in snapshot(copy / FOLDER).items()},
            {path: content for path, (_, content) in snapshot(fork / FOLDER).items()},
        )

    def test_refuses_a_bad_archive(self) -> None:
        fork, program = self.make_fork("cmake"), elf(X86_64)
        whole = self.archive({"a/" + PROGRAM: program, "a/" + NOTICES: b""}).read_bytes()
        for content in (b"", b"text", whole[:-4], whole[:-8] + bytes(8), whole[:40]):
            path = self.directory() / "broken.tar.gz"
            path.write_bytes(content)
            self.assert_refused(fork, f"cannot use {path}", f"--analyser={path}")
        for reason, *flags in [
            ("No such file", "--analyser=absent.tar.gz"),
            ("Is a directory", f"--analyser={fork}"),
            ("one top folder", f"--analyser={self.archive({PROGRAM: program, NOTICES: b''})}"),
            (f"no file {NOTICES}", f"--analyser={self.archive({'a/' + PROGRAM: program})}"),
            (f"no file {PROGRAM}", self.flag(None)),
            ("not a whole program", self.flag(program[:-1])),
            ("not a whole program", self.flag(program[:70])),
            ("no program for x86-64", self.flag(b"#!/bin/sh\n" * 10)),
            ("no program for x86-64", self.flag(elf(RISC_V))),
            ("not static", self.flag(elf(X86_64, INTERPRETER))),
            ("same processor", self.flag(program), self.flag(program)),
        ]:
            with self.subTest(reason):
                self.assert_refused(fork, reason, *flags)
        usage = self.install(fork, "--uninstall", self.flag(program), status=2)
        self.assertIn("not allowed", usage)

    def test_refuses_to_lose_a_file(self) -> None:
        fork = self.make_fork("cmake")
        write(fork / FOLDER / "cyber_perf", "The fork wrote this.\n")
        self.assert_refused(fork, f"its own {FOLDER}/cyber_perf", self.flag(elf(X86_64)))
        (fork / FOLDER / "cyber_perf").unlink()
        self.install(fork, self.flag(elf(X86_64)))
        write(fork / FOLDER / "x86_64/cyber_perf", "The fork has replaced this.\n")
        self.assert_refused(fork, f"would be lost:\n  {FOLDER}/x86_64/cyber_perf", "--uninstall")

    def test_nothing_is_installed_if_the_program_does_not_fit(self) -> None:
        def allow_a_mebibyte() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

        flag = self.flag(elf(X86_64, content=bytes(2**20)))
        fork = self.make_fork("cmake")
        self.assert_refused(fork, "cannot write " + FOLDER, flag, preexec_fn=allow_a_mebibyte)
