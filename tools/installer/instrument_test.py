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
