"""Runs tools/install on stand-in forks, as a user would."""

import fcntl
import itertools
import os
import re
import resource
from pathlib import Path
from unittest import mock

from . import build_file
from .testing.files import replace, snapshot, write
from .testing.fixture import InstallerTestCase
from .testing.stand_in import CHECKOUT, STYLES
from .tree import File, Refusal, Tree

PROTO = "cyber/proto/perf_conf.proto"
IN_SUBFOLDER = "cyber/event/format/event.h"
LOADER = "cyber/class_loader/utility/class_loader_utility.cc"
SHIPPED_SAMPLES = ("cyber/time/time.h", "cyber/base/bounded_queue.h", PROTO, IN_SUBFOLDER)


class InstallTest(InstallerTestCase):
    def test_uninstall_restores_every_byte(self) -> None:
        for style, flags in itertools.product(STYLES, ([], ["--instrument"])):
            with self.subTest(style=style, flags=flags):
                fork = self.make_fork(style)
                (fork / "cyber/time/time.h").write_bytes(b"// GBK \xd6\xd0\r\nno newline")
                (fork / "cyber/time/rate.cc").chmod(0o755)
                stock = snapshot(fork)
                mode = "full" if flags else "all"
                self.assertIn(f"CYBER_PERF={mode}", self.install(fork, *flags))
                for path in SHIPPED_SAMPLES:
                    self.assertEqual((fork / path).read_bytes(), (CHECKOUT / path).read_bytes())
                self.install(fork, "--uninstall")
                self.assertEqual(snapshot(fork), stock)

    def test_no_caller_has_to_change(self) -> None:
        ours = r"\.cyber_perf|cyber/(time|timer|event)/|cyber/base/(bounded|wait)|.*perf_conf"
        for style in STYLES:
            fork = self.make_fork(style)
            stock = snapshot(fork)
            self.install(fork)
            changed = [path for path, entry in snapshot(fork).items() if stock.get(path) != entry]
            build = {"cmake": ["CMakeLists.txt"], "per_header": ["cyber/BUILD"]}.get(style, [])
            self.assertCountEqual(
                [path for path in changed if not re.match(ours, path)],
                [LOADER, "cyber/init.cc", *build],
            )

    def test_init_prepares_the_process_once_it_is_initialised(self) -> None:
        fork = self.make_fork("cmake")
        self.assertNotIn("warning", self.install(fork))
        text = (fork / "cyber/init.cc").read_text()
        self.assertIn('#include "cyber/timer/prepare_process.h"  // cyber_perf\n', text)
        self.assertIn("INITIALIZED);\n  apollo::cyber::PrepareProcess();  // cyber_perf\n", text)

    def test_a_hook_with_no_place_is_reported_and_left_out(self) -> None:
        for path, old, new in [
            ("cyber/init.cc", "SetState(STATE_I", "Become(STATE_I"),
            ("cyber/init.cc", "scheduler::Instance()", "logger"),
            ("cyber/init.cc", "  SetState(STATE_I", "  if (first) SetState(STATE_I"),
            (LOADER, "& e)", "& error)"),
        ]:
            with self.subTest(new):
                fork = self.make_fork("cmake")
                replace(fork / path, old, new)
                self.assertRegex(self.install(fork), f"warning: found no place in .* of {path}, so")
                self.assertNotIn("cyber_perf", (fork / path).read_text())

    def test_a_class_of_the_forks_is_checked_only_if_it_changes(self) -> None:
        fork = self.make_fork("cmake")
        header = fork / "cyber/time/load_check.h"
        self.install(fork)
        self.assertIn('HOST_CLASSES "11TaskManager"\n', header.read_text())
        replace(fork / "cyber/task/task_manager.h", "bounded_queue.h", "their_queue.h")
        self.install(fork, "--instrument")
        self.assertIn('HOST_CLASSES "8croutine8CRoutineC"\n', header.read_text())

    def test_everything_is_linked_with_pthread(self) -> None:
        for style in ("per_header", "apollo_package"):
            fork = self.make_fork(style)
            self.install(fork)
            for path in ("cyber/event/BUILD", "cyber/timer/BUILD"):
                rules = build_file.parse(path, (fork / path).read_text())
                has_flag = {"-pthread" in r.strings("linkopts") for r in rules if r.strings("srcs")}
                self.assertEqual(has_flag, {True})

    def test_an_alias_gives_way_to_a_rule_of_the_forks_own(self) -> None:
        fork = self.make_fork("apollo_package")
        replace(fork / "cyber/time/BUILD", "cpplint()\n", 'cc_test(name = "rate")\n')
        self.install(fork)
        rules = build_file.parse("BUILD", (fork / "cyber/time/BUILD").read_text())
        self.assertCountEqual(
            [rule.name for rule in rules if rule.kind == "alias"], ["clock", "duration", "time"]
        )

    def test_dry_run_lists_what_the_real_run_does(self) -> None:
        fork = self.make_fork("per_header")
        for flag in ("--instrument", "--uninstall"):
            before = snapshot(fork)
            listed = self.install(fork, flag, "--dry-run")
            self.assertEqual(snapshot(fork), before)
            self.install(fork, flag)
            changed = {path for path, (_, content) in snapshot(fork).items() ^ before.items()
                       if content is not None and "/stock/" not in path}
            self.assertEqual(set(re.findall(r"^  \w+ +(\S+)$", listed, re.M)), changed)

    def test_second_run_touches_nothing_and_keeps_the_probes(self) -> None:
        for style in STYLES:
            fork = self.make_fork(style)
            self.install(fork, "--instrument")
            times = {path: path.stat().st_mtime_ns for path in fork.rglob("*")}
            self.assertIn("already installed", self.install(fork))
            self.assertEqual({path: path.stat().st_mtime_ns for path in fork.rglob("*")}, times)

    def test_the_probes_come_only_with_instrument(self) -> None:
        for style in STYLES:
            fork = self.make_fork(style)
            self.install(fork)
            self.assertNotIn("probes", (fork / ".cyber_perf/ledger.json").read_text())
            if style != "cmake":
                self.assertNotIn("probes", (fork / "cyber/event/BUILD").read_text())
            self.install(fork, "--instrument")
            self.assertTrue((fork / "cyber/event/probes/tasks.cc").exists())

    def test_a_file_of_the_forks_own_in_our_subfolder_is_left_alone(self) -> None:
        for style in STYLES:
            fork = self.make_fork(style)
            write(fork / "cyber/event/format/their_tool.cc", "int main() {}\n")
            stock = snapshot(fork)
            self.install(fork)
            name = "cyber_perf.cmake" if style == "cmake" else "BUILD"
            self.assertIn("format/", (fork / "cyber/event" / name).read_text())
            self.assertNotIn("their_tool", (fork / "cyber/event" / name).read_text())
            self.install(fork, "--uninstall")
            self.assertEqual(snapshot(fork), stock)

    def test_refuses_when_a_subfolder_is_taken(self) -> None:
        for path, reason in [
            ("cyber/event/format/BUILD", "out of their Bazel package"),
            ("cyber/event/format/BUILD.bazel", "out of their Bazel package"),
            ("cyber/event/format", "is a file or a link"),
            (IN_SUBFOLDER, f"its own {IN_SUBFOLDER}"),
        ]:
            with self.subTest(path):
                fork = self.make_fork("per_header")
                write(fork / path, "")
                self.assert_refused(fork, reason)
        fork = self.make_fork("cmake")
        (fork / "cyber/event/format").symlink_to(self.directory())
        self.assert_refused(fork, "is a file or a link")

    def test_uninstall_removes_a_folder_that_the_user_has_emptied(self) -> None:
        fork = self.make_fork("cmake")
        stock = snapshot(fork)
        self.install(fork)
        for file in (fork / IN_SUBFOLDER).parent.iterdir():
            file.unlink()
        self.install(fork, "--uninstall")
        self.assertEqual(snapshot(fork), stock)

    def test_a_filegroup_of_headers_takes_in_our_subfolders(self) -> None:
        fork = self.make_fork("per_header")
        build = fork / "cyber/event/BUILD"
        filegroup = 'filegroup(\n    name = "hdrs",\n    srcs = glob([\n"{}",\n]),\n)\n'
        replace(build, "cpplint()\n", filegroup.format("*.h"))
        self.install(fork)
        self.assertIn(filegroup.format("**/*.h"), build.read_text())

    def test_keeps_what_the_fork_added_to_its_build_files(self) -> None:
        for style in ("per_header", "apollo_package"):
            fork = self.make_fork(style)
            build = fork / "cyber/time/BUILD"
            test = '# The fork wrote this.\ncc_test(name = "ptp_test", srcs = glob(["p*.cc"]))\n'
            replace(build, '"time.cc"', '"time.cc", "ptp.cc"')
            replace(build, "    hdrs = [", '    linkopts = ["-lptp"],\n    hdrs = [')
            replace(build, "cpplint()\n", test)
            self.install(fork)
            for kept in ('"ptp.cc"', '"-lptp"', test):
                self.assertIn(kept, build.read_text())

    def test_the_forks_cpplint_skips_our_files_and_no_others(self) -> None:
        fork = self.make_fork("per_header")
        write(fork / "CPPLINT.cfg", "set noparent\n")
        write(fork / "cyber/base/CPPLINT.cfg", "linelength=100")
        self.install(fork)
        self.assertEqual((fork / "cyber/base/CPPLINT.cfg").read_text().splitlines(), [
            "linelength=100", "exclude_files=bounded_queue.h$", "exclude_files=wait_strategy.h$",
        ])
        self.assertIn("exclude_files=time.cc$", (fork / "cyber/time/CPPLINT.cfg").read_text())
        self.assertIn("exclude_files=format$", (fork / "cyber/event/CPPLINT.cfg").read_text())

    def test_the_forks_gitignore_hides_no_installed_file(self) -> None:
        fork = self.make_fork("cmake")
        write(fork / ".gitignore", "output\nlocal.txt\n")
        write(fork / "cyber/event/local.txt", "")
        self.run_command(["git", "init", "--quiet", str(fork)])
        self.install(fork)
        self.assertTrue((fork / "cyber/event/output/drain.cc").exists())
        ignored = ["git", "-C", str(fork), "ls-files", "-oi", "--exclude-standard"]
        self.assertEqual(self.run_command(ignored), "cyber/event/local.txt\n")

    def test_refuses_a_tree_that_does_not_fit(self) -> None:
        for style, path, old, new, reason in [
            ("cmake", "CMakeLists.txt", "cyber/time/", "src/", "cannot tell how"),
            ("cmake", "CMakeLists.txt", "event/*.cc", "event/a.cc", "glob cyber/event/*.cc"),
            ("per_header", "cyber/time/BUILD", "cc_library", "our_library", "has neither"),
            ("per_header", "cyber/time/BUILD", "cpplint()", "(", "cannot read cyber/time/BUILD"),
            ("per_header", "cyber/time/BUILD", "hdrs = ", "hdrs = MORE + ", "write its lists"),
            ("cmake", PROTO, "ALL];", "ALL]; optional int32 depth = 3;", "PerfConf.depth"),
            ("cmake", PROTO, "ALL = 4;", "ALL = 4; GPU = 5;", "PerfType.GPU"),
            ("cmake", PROTO, "default = false", "default = true", "PerfConf.enable"),
        ]:
            with self.subTest(reason):
                fork = self.make_fork(style)
                replace(fork / path, old, new)
                self.assert_refused(fork, reason)

    def test_refuses_what_is_not_a_whole_fork(self) -> None:
        fork = self.make_fork("cmake")
        self.assert_refused(fork / "cyber", "Name the directory that holds cyber/")
        self.assert_refused(fork / "absent", "is not a directory")
        self.assert_refused(fork, "nothing is installed", "--uninstall")
        (fork / "cyber/common/log.h").unlink()
        self.assert_refused(fork, "lacks cyber/common/log.h")

    def test_refuses_to_overwrite_a_link_or_a_file_of_the_forks_own(self) -> None:
        fork = self.make_fork("cmake")
        write(fork / "cyber/event/probes.h", "// The fork wrote this.\n")
        self.assert_refused(fork, "its own cyber/event/probes.h", "--instrument")
        (fork / "cyber/time/time.h").unlink()
        (fork / "cyber/time/time.h").symlink_to("rate.h")
        self.assert_refused(fork, "cyber/time/time.h must change, but is not a plain file")

    def test_refuses_while_another_run_is_at_work(self) -> None:
        fork = self.make_fork("cmake")
        descriptor = os.open(str(fork), os.O_RDONLY)
        self.addCleanup(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        self.assert_refused(fork, "another tools/install")

    def test_a_failed_write_leaves_the_tree_as_it_was(self) -> None:
        def allow_small_files() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))

        self.assert_refused(self.make_fork("cmake"), "cannot write", preexec_fn=allow_small_files)

    def test_a_failure_at_any_rename_is_rolled_back(self) -> None:
        root = self.directory()
        write(root / "changed", "old")
        write(root / "sub/removed", "old")
        before = snapshot(root)
        changes = {"changed": File("new"), "sub/removed": None, "a/b/added": File("new")}
        rename = Path.rename
        for failing in range(4):
            calls = itertools.count()

            def fail_once(source: Path, target: Path) -> None:
                if next(calls) == failing:
                    raise OSError(5, "Input/output error")
                rename(source, target)

            with mock.patch.object(Path, "rename", fail_once), self.assertRaises(Refusal):
                Tree(root).apply(changes)
            self.assertEqual(snapshot(root), before)

    def test_edits_around_added_lines_survive(self) -> None:
        fork, expected = self.make_fork("cmake"), self.make_fork("cmake")
        self.install(fork, "--instrument")
        for root in (fork, expected):
            replace(root / "cyber/croutine/croutine.cc", "A comment", "An edit")
            replace(root / "CMakeLists.txt", "stand_in", "renamed")
        replace(fork / "cyber/croutine/croutine.cc", "SwapIn(*this)", "SwapIn(*that)")
        self.assert_refused(fork, "croutine.cc (a line marked cyber_perf)", "--uninstall")
        replace(fork / "cyber/croutine/croutine.cc", "SwapIn(*that);  // cyber_perf",
                "SwapIn(*this);")
        self.assert_refused(fork, "croutine.cc (a line marked cyber_perf)", "--uninstall")
        replace(fork / "cyber/croutine/croutine.cc", "SwapIn(*this);",
                "SwapIn(*this);     // cyber_perf")
        self.install(fork, "--uninstall")
        self.assertEqual(snapshot(fork), snapshot(expected))

    def test_refuses_when_its_records_are_damaged(self) -> None:
        for path, old, new, reason in [
            ("ledger.json", '"release"', "<<<<<<<", "is damaged"),
            ("ledger.json", '"cyber/time/time.h"', '"../time.h"', "outside the fork"),
            ("ledger.json", '"format": 1', '"format": 2', "from a newer release"),
            ("stock/cyber/time/time.h.stock", "stock", "other", "missing or changed"),
        ]:
            fork = self.make_fork("cmake")
            self.install(fork)
            replace(fork / ".cyber_perf" / path, old, new)
            self.assert_refused(fork, reason, "--uninstall")

    def test_uninstall_names_configs_that_use_our_fields(self) -> None:
        fork, deployed = self.make_fork("cmake"), self.directory()
        self.install(fork)
        write(fork / "cyber/conf/cyber.pb.conf", (
            "\ufeffperf_conf {\r\n"
            "  enable: true  # buffer_mb: 1\r\n"
            '  output_dir: "max_files }"\r\n'
            "}\r\n"
            "other { buffer_mb: 1 }\r\n"
        ))
        write(deployed / "conf/cyber.pb.conf", "perf_conf: < buffer_mb: 4 >")
        output = self.install(fork, "--uninstall", env={**os.environ, "CYBER_PATH": str(deployed)})
        self.assertCountEqual(re.findall(r"warning: (\S+): remove (\w+)", output), [
            (f"{fork.resolve()}/cyber/conf/cyber.pb.conf:3", "output_dir"),
            (f"{deployed.resolve()}/conf/cyber.pb.conf:1", "buffer_mb"),
        ])

    def test_windows_line_endings(self) -> None:
        for style in STYLES:
            fork, plain = self.make_fork(style), self.make_fork(style)
            for path in filter(Path.is_file, fork.rglob("*")):
                path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
            stock = snapshot(fork)
            self.assertNotIn("warning", self.install(fork, "--instrument"))
            self.install(plain, "--instrument")
            for path in filter(Path.is_file, plain.rglob("*")):
                self.assertEqual((fork / path.relative_to(plain)).read_text(), path.read_text())
            self.install(fork, "--uninstall")
            self.assertEqual(snapshot(fork), stock)
