"""Tests where the probes go. fork_build_test checks what they record."""

from . import additions, instrument
from .testing.files import replace
from .testing.fixture import InstallerTestCase

SWAP_IN = "  event::ProbeSwapIn(*this);  // cyber_perf\n"
SWAP_OUT = "  event::ProbeSwapOut(*this);  // cyber_perf\n"
INCLUDE = '#include "cyber/event/probes.h"  // cyber_perf\n'


def instrumented(text: str) -> str:
    found = instrument.locate({"a.cc": text})
    return additions.add("a.cc", text, found.additions.get("a.cc", []))


def resume(body: str) -> str:
    return "State CRoutine::Resume(\n) noexcept\n{\n" + body + "}\n"


class InstrumentTest(InstallerTestCase):
    def test_probes_go_around_the_whole_statement(self) -> None:
        for statement in [
            "  SwapContext(a,\n              b);  // Back again.\n",
            "  auto result =\n      SwapContext([] { return 1; });\n",
            '  if (!SwapContext(a, "};")) {\n    return Fail(\'}\');\n  }\n',
        ]:
            self.assertEqual(
                instrumented(resume("  Before();\n" + statement + "  After();\n")),
                INCLUDE + resume("  Before();\n" + SWAP_IN + statement + SWAP_OUT + "  After();\n"),
            )

    def test_no_probe_where_it_would_change_or_misreport_the_code(self) -> None:
        for body in [
            "  if (ready)\n    SwapContext();\n",
            "  if (idle) {\n  } else\n    SwapContext();\n",
            "  for (int i = 0;\n       i < 2; ++i)\n    SwapContext();\n",
            "  Before(); SwapContext();\n",
            '  /* SwapContext(); */\n  Log("SwapContext();", R"(\nSwapContext();\n)");\n',
        ]:
            self.assertEqual(instrumented(resume(body)), resume(body))

    def test_only_the_named_function_is_changed(self) -> None:
        text = (
            "void Run() {\n  CRoutine::Resume();\n  SwapContext();\n}\n"
            "void OtherCRoutine::Resume() {\n  SwapContext();\n}\n"
        )
        self.assertEqual(instrumented(text), text)

    def test_the_include_is_not_conditional(self) -> None:
        head = '#ifndef GUARD\n#include "a.h"\n'
        tail = '#if ARM\n#include "b.h"\n#endif\n'
        output = instrumented(head + tail + resume("  SwapContext();\n") + "#endif\n")
        self.assertTrue(output.startswith(head + INCLUDE + tail), output)

    def test_a_missing_place_is_reported_and_the_rest_are_added(self) -> None:
        fork = self.make_fork("per_header")
        policies = fork / "cyber/scheduler/policy/policies.cc"
        replace(policies, "ClassicContext::NextRoutine", "ClassicContext::Pick")
        output = self.install(fork, "--instrument")
        self.assertEqual(
            [line for line in output.splitlines() if line.startswith("warning")],
            ["warning: found no place for NEXT_RT in ClassicContext::NextRoutine"],
        )
        self.assertEqual(policies.read_text().count("ProbeNextRoutine"), 1)

    def test_a_replaced_statement_is_kept_and_disabled(self) -> None:
        head = "bool TimerComponent::Initialize(const TimerComponentConfig& c) {\n"
        stock = "  t_.reset(new Timer(\n      c.ms(), f, false));\n"
        text = head + stock + "}\n"
        self.assertEqual(instrumented(text), (
            INCLUDE + head + "#if 0  // cyber_perf\n" + stock + "#endif  // cyber_perf\n"
            "  t_.reset(new Timer(event::ProbeTimer(TimerOption(c.ms(), f, false), c.name())));"
            "  // NOLINT  // cyber_perf\n}\n"
        ))
        self.assertEqual(additions.remove(instrumented(text)), text)
        for unsafe in [
            "  if (on)\n    t_.reset(new Timer(1, f, false));\n",
            "  t_.reset(new Timer(1, f, false)); t_->Start();\n",
            '  t_.reset(new Timer(Period("a  b"), f, false));\n',
            "  t_.reset(new Timer(1,  // The period.\n f, false));\n",
            "  t_.reset(new Timer(options));\n",
        ]:
            self.assertEqual(instrumented(head + unsafe + "}\n"), head + unsafe + "}\n")

    def test_a_feature_is_added_whole_or_not_at_all(self) -> None:
        fork = self.make_fork("cmake")
        services = fork / "cyber/service/service.h"
        replace(services, "void SendResponse(", "void Reply(")
        output = self.install(fork, "--instrument")
        self.assertEqual(
            [line for line in output.splitlines() if line.startswith("warning")],
            ["warning: found no place for a response in Service::SendResponse, "
             "so traces will lack service calls"],
        )
        self.assertNotIn("cyber_perf", services.read_text())
        self.assertIn("ProbeUse", (fork / "cyber/node/reader.h").read_text())

    def test_nothing_sets_causes_unless_they_follow_their_coroutine(self) -> None:
        fork = self.make_fork("cmake")
        replace(fork / "cyber/croutine/croutine.h", "class CRoutine", "class Fiber")
        self.assertIn(
            "cannot record the causes of work in coroutines, so traces will lack the callbacks",
            self.install(fork, "--instrument"),
        )
        added = "".join(
            line for path in fork.glob("cyber/*/*") if path.is_file()
            for line in additions.find(path.read_text())
        )
        self.assertIn("ProbeSwapIn", added)
        self.assertIn("ProbeDispatch", added)
        self.assertNotRegex(added, "Scope|ProbeCallback|ProbeUse|ProbeJob")

    def test_an_unmarked_directive_is_not_left_behind(self) -> None:
        for directive in ("#if 0", "#endif"):
            fork = self.make_fork("cmake")
            reader = fork / "cyber/node/reader.h"
            stock = reader.read_text()
            self.install(fork, "--instrument")
            marked = directive + "  // cyber_perf"
            reader.write_text(reader.read_text().replace(marked, directive, 1))
            self.assert_refused(fork, "reader.h (a line marked cyber_perf)", "--uninstall")
            reader.write_text(stock)
            self.install(fork, "--uninstall")

    def test_a_rule_with_sources_for_each_architecture_is_extended(self) -> None:
        fork = self.make_fork("per_header")
        build = fork / "cyber/croutine/BUILD"
        replace(build, "srcs = [", 'srcs = select({":arm": ["swap.S"]}) + [')
        self.assertNotIn("warning", self.install(fork, "--instrument"))
        self.assertIn('"//cyber/event:probes",  # cyber_perf', build.read_text())

    def test_a_rule_that_cannot_be_extended_is_reported(self) -> None:
        fork = self.make_fork("per_header")
        replace(fork / "cyber/croutine/BUILD", "deps = [", "deps = COMMON + [")
        self.assertIn(
            'the rule for cyber/croutine/croutine.cc must depend on "//cyber/event:probes"',
            self.install(fork, "--instrument"),
        )
