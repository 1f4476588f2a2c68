#!/usr/bin/env python3
"""Tests notices.py on maps that name this machine's own libraries."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LIBC = subprocess.check_output(["g++", "-print-file-name=libc.a"], text=True).strip()


class NoticesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.folder)

    def run_on(self, link_map: str, *scripts: Path) -> "subprocess.CompletedProcess[str]":
        (self.folder / "map").write_text(link_map)
        return subprocess.run(
            [sys.executable, "tools/packaging/notices.py", self.folder / "map", *scripts],
            capture_output=True, encoding="utf-8")

    def unpacked(self, package: str, file: str, text: str = "") -> Path:
        root = self.folder / package
        (root / "DEBIAN").mkdir(parents=True)
        (root / "DEBIAN/control").write_text(
            f"Package: {package}\nSource: origin (1.0)\nVersion: 1.0+b1\n"
            "Built-Using: inner (= 2.0)\n")
        (root / file).write_text(text)
        return root / file

    def assert_refused(self, result: "subprocess.CompletedProcess[str]", cause: str) -> None:
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(cause, result.stderr)

    def test_gives_the_notice_and_the_licence_that_it_cites(self) -> None:
        text = self.run_on(f"{LIBC}(printf.o)\n").stdout
        self.assertRegex(text, r"libc6-dev \(source: glibc=2\.\S+\): libc\.a")
        self.assertIn(Path("/usr/share/doc/libc6-dev/copyright").read_text("utf-8").strip(), text)
        self.assertIn("Version 2.1, February 1999", text)

    def test_names_the_sources_of_an_unpacked_package(self) -> None:
        text = self.run_on(f"{self.unpacked('libc6-dev', 'libx.a')}(x.o)\n").stdout
        self.assertIn("libc6-dev (source: origin=1.0, inner=2.0): libx.a", text)

    def test_leaves_out_an_archive_that_gave_nothing(self) -> None:
        result = self.run_on(f"{LIBC}(printf.o)\nLOAD /opt/libunused.a\n")
        self.assertEqual(result.returncode, 0)
        self.assertNotIn("libunused", result.stdout)

    def test_adds_a_scripts_own_notices(self) -> None:
        script = self.unpacked("libc6-dev", "a.js", "/* Adds. */\n/*!\n (c) 2022 Ada\n*/code()")
        text = self.run_on(f"{LIBC}(printf.o)\n", script).stdout
        self.assertIn("\n\n/*!\n (c) 2022 Ada\n*/\n", text)
        self.assertNotIn("/* Adds. */", text)

    def test_refuses_a_file_of_no_package(self) -> None:
        self.assert_refused(self.run_on(f"{LIBC}(printf.o)\n/opt/libstray.a(x.o)\n"),
                            "/opt/libstray.a belongs to no package")
        self.assert_refused(self.run_on(f"{LIBC}(printf.o)\nLOAD /opt/crt1.o\n"),
                            "/opt/crt1.o belongs to no package")

    def test_refuses_a_package_without_a_notice(self) -> None:
        self.assert_refused(self.run_on(f"{self.unpacked('libmute-dev', 'libx.a')}(x.o)\n"),
                            "libmute-dev/copyright is missing")

    def test_refuses_a_script_without_a_notice(self) -> None:
        script = self.unpacked("libc6-dev", "a.js", "code()")
        self.assert_refused(self.run_on(f"{LIBC}(printf.o)\n", script), "a.js has no comment")

    def test_refuses_a_map_that_it_cannot_read(self) -> None:
        self.assert_refused(self.run_on("VMA LMA Size\n"), "names no archive")


if __name__ == "__main__":
    unittest.main()
