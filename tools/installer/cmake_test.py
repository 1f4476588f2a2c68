"""Tests which lines a CMakeLists.txt gets. fork_build_test builds with them."""

from . import additions, cmake
from .testing.files import write
from .testing.fixture import InstallerTestCase
from .tree import Refusal, Tree

GLOB = 'file(GLOB SRCS\n  "cyber/time/*.cc"\n  "cyber/event/*.cc")\n'


def extended(library: str, target: str, indent: str = "") -> str:
    return (
        f"{indent}include(cyber/event/cyber_perf.cmake)  # cyber_perf\n"
        + library
        + f"{indent}target_sources({target} PRIVATE ${{CYBER_PERF_SOURCES}})  # cyber_perf\n"
    )


class CMakeTest(InstallerTestCase):
    def with_additions(self, text: str) -> str:
        root = self.directory()
        write(root / "CMakeLists.txt", text)
        return additions.add("CMakeLists.txt", text, cmake.additions(Tree(root)))

    def test_only_the_library_with_the_globbed_sources_is_extended(self) -> None:
        head = GLOB + "add_library(messages a.pb.cc)\n# add_library(old ${SRCS})\n"
        library = 'ADD_LIBRARY (${NAME} SHARED  # (see below\n  "odd).cc"\n  ${SRCS}\n)\n'
        tail = "#[[\nadd_library(older ${SRCS})\n]]\nadd_library(plugin ${SRCS_OF_PLUGIN})\n"
        self.assertEqual(
            self.with_additions(head + library + tail),
            head + extended(library, "${NAME}") + tail,
        )

    def test_the_sources_are_followed_through_variables_to_every_library(self) -> None:
        head = GLOB + "set(SOME ${SRCS} a.cc)\nlist(APPEND ALL ${SOME})\nif((A) OR B)\n"
        shared, static = "  add_library(so SHARED ${ALL})\n", "  add_library(a STATIC ${SRCS})\n"
        self.assertEqual(
            self.with_additions(head + shared + "else()\n" + static + "endif()\n"),
            head + extended(shared, "so", "  ") + "else()\n"
            + extended(static, "a", "  ") + "endif()\n",
        )

    def test_refuses_when_there_is_no_place_for_the_lines(self) -> None:
        for text, reason in [
            (GLOB + "add_library(cyber other.cc)\n", "has no add_library that is given"),
            (GLOB + "add_library(cyber ${SRCS})", "must end with a newline"),
        ]:
            with self.assertRaisesRegex(Refusal, reason):
                self.with_additions(text)
