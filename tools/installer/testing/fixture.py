"""The base class of tests that run tools/install on stand-in forks."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, List

from . import stand_in
from .files import snapshot
from .stand_in import CHECKOUT


class InstallerTestCase(unittest.TestCase):
    maxDiff = None

    def directory(self) -> Path:
        """Makes a directory that is deleted when the test ends."""
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        return Path(directory.name)

    def make_fork(self, style: str) -> Path:
        root = self.directory() / "fork"
        stand_in.create(root, style)
        return root

    def install(
        self, fork: Path, *flags: str, status: int = 0, checkout: Path = CHECKOUT, **run: Any
    ) -> str:
        """Runs tools/install, and returns all that it printed."""
        command = [sys.executable, str(checkout / "tools/install"), str(fork), *flags]
        return self.run_command(command, status, **run)

    def assert_refused(self, fork: Path, reason: str, *flags: str, **run: Any) -> None:
        """Checks that tools/install fails with `reason` and changes nothing."""
        before = snapshot(fork)
        self.assertIn(reason, self.install(fork, *flags, status=1, **run))
        self.assertEqual(snapshot(fork), before)

    def run_command(self, command: List[str], status: int = 0, **run: Any) -> str:
        """Checks the command's exit status, and returns all that it printed."""
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **run)
        output: str = result.stdout.decode()
        self.assertEqual(result.returncode, status, output)
        self.assertNotIn("Traceback", output)
        return output
