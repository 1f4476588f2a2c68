#!/usr/bin/env python3
"""Holds the page of a very large system to its limits of memory and size.

Usage: large_page_test.py CYBER_PERF
"""

import json
import multiprocessing
import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, "cyber/tools/cyber_perf/testing")
from text_traces import SECOND, write_system  # noqa: E402

CYBER_PERF = sys.argv[1]


class LargePageTest(unittest.TestCase):
    def test_ten_thousand_channels_with_a_task_each(self):
        with tempfile.TemporaryDirectory(dir=os.getenv("TEST_TMPDIR")) as scratch:
            traces, page = Path(scratch, "traces"), Path(scratch, "page.html")
            # A program's peak counts the memory of the process that started it.
            writer = multiprocessing.Process(target=write_system, args=(traces, 10_000, 20, SECOND))
            writer.start()
            writer.join()
            arguments = [CYBER_PERF, "report", f"--out={page}", traces]
            _, status, usage = os.wait4(os.posix_spawn(CYBER_PERF, arguments, os.environ), 0)
            self.assertEqual(status, 0)
            self.assertLess(usage.ru_maxrss * 1024, 300e6)
            self.assertLess(page.stat().st_size, 20e6)
            data = json.loads(re.search('application/json">(.*)</script>', page.read_text())[1])

        channels = next(s for s in data["sheets"] if s["title"].startswith("Channels"))
        self.assertEqual(sum("detail" not in row for row in channels["rows"]), 10_000)
        self.assertEqual(sum("details" in subject for subject in data["subjects"]), 300)
        self.assertEqual({module["channels"] for module in data["modules"]}, {400})
        self.assertIn("Of 20,000 chains, channels and tasks, the 300 with", data["notes"][-1])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
