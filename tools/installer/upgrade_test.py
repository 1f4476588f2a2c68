"""Tests tools/install on stand-in forks that another release has installed into."""

import itertools
from pathlib import Path

from .testing import first_release
from .testing.files import copy, replace, snapshot, write
from .testing.fixture import InstallerTestCase
from .testing.stand_in import CHECKOUT, STYLES


class FirstReleaseTest(InstallerTestCase):
    def test_upgrade_equals_a_fresh_installation(self) -> None:
        for style, instrumented in itertools.product(STYLES, (False, True)):
            with self.subTest(style=style, instrumented=instrumented):
                fork, fresh = self.make_fork(style), self.make_fork(style)
                stock = snapshot(fork)
                first_release.install(fork, style, instrumented)
                self.assertIn(f"over {first_release.VERSION}", self.install(fork))
                self.install(fresh, *(["--instrument"] if instrumented else []))
                self.assertEqual(snapshot(fork), snapshot(fresh))
                self.install(fork, "--uninstall")
                self.assertEqual(snapshot(fork), stock)

    def test_uninstall_restores_every_byte(self) -> None:
        for style, instrumented in itertools.product(STYLES, (False, True)):
            with self.subTest(style=style, instrumented=instrumented):
                fork = self.make_fork(style)
                stock = snapshot(fork)
                first_release.install(fork, style, instrumented)
                self.install(fork, "--uninstall")
                self.assertEqual(snapshot(fork), stock)

    def test_an_edited_file_is_not_dropped(self) -> None:
        fork = self.make_fork("cmake")
        first_release.install(fork, "cmake", instrumented=False)
        write(fork / "cyber/event/drain.cc", "// The fork has edited this.\n")
        self.assert_refused(fork, "would be lost:\n  cyber/event/drain.cc")


class OtherReleaseTest(InstallerTestCase):
    def other_release(self, version: str) -> Path:
        """Makes a checkout with a changed header, and one more library in a subfolder."""
        root = self.directory()
        for part in ("base", "event", "proto", "time", "timer"):
            copy(CHECKOUT / "cyber" / part, root / "cyber" / part)
        copy(CHECKOUT / "tools", root / "tools")
        write(root / "cyber/tools/cyber_perf/version.h", f'kVersion[] = "{version}";')
        write(root / "cyber/time/a/b/extra.cc", "// Only this release has this file.\n")
        with (root / "cyber/time/BUILD").open("a") as build:
            build.write('cc_library(name = "extra", srcs = ["a/b/extra.cc"])\n')
        replace(root / "cyber/time/time.h", "class Time", "class  Time")
        return root

    def test_upgrade_equals_a_fresh_installation(self) -> None:
        older = self.other_release("0.0.9")
        for style in STYLES:
            fork, fresh = self.make_fork(style), self.make_fork(style)
            self.install(fork, "--instrument", checkout=older)
            self.assertTrue((fork / "cyber/time/a/b/extra.cc").exists())
            build_file = "cyber/event/cyber_perf.cmake" if style == "cmake" else "cyber/time/BUILD"
            self.assertIn("a/b/extra.cc", (fork / build_file).read_text())
            self.assertIn("over 0.0.9", self.install(fork))
            self.install(fresh, "--instrument")
            self.assertEqual(snapshot(fork), snapshot(fresh))

    def test_the_stamp_follows_the_headers(self) -> None:
        def stamp(style: str, checkout: Path) -> str:
            fork = self.make_fork(style)
            self.install(fork, checkout=checkout)
            return (fork / "cyber/time/duration.h").read_text().splitlines()[2]

        ours = stamp("cmake", CHECKOUT)
        self.assertRegex(ours, 'STAMP "cyber_perf [0-9a-f]{16}"')
        self.assertEqual(stamp("per_header", CHECKOUT), ours)
        self.assertNotEqual(stamp("cmake", self.other_release("0.0.9")), ours)

    def test_refuses_to_go_back_a_release(self) -> None:
        fork = self.make_fork("cmake")
        self.install(fork, checkout=self.other_release("100.0.0"))
        self.assert_refused(fork, "100.0.0, which is newer")
        self.install(fork, "--uninstall")

    def test_edits_to_our_files_are_never_discarded(self) -> None:
        fork = self.make_fork("per_header")
        self.install(fork, checkout=self.other_release("0.0.9"))
        replace(fork / "cyber/time/rate.h", "class Rate", "class /* Edited. */ Rate")
        self.assert_refused(fork, "would be lost:\n  cyber/time/rate.h", "--uninstall")
        self.assert_refused(fork, "would be lost:\n  cyber/time/rate.h")
        (fork / "cyber/time/rate.h").unlink()
        self.install(fork, "--uninstall")
