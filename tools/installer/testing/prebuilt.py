"""Checks that a built stand-in fork refuses stale code as it loads, and no other."""

import os
import struct
from pathlib import Path
from typing import Iterable, Optional

from .files import write
from .fixture import InstallerTestCase
from .stand_in import CHECKOUT, TESTDATA

_STOCK = f'#include "{TESTDATA}/prebuilt/stock.h"\nstatic std::ostream* volatile out;\n'
_OURS = '#include "cyber/time/time.h"\n'
_NOW = "Time::Now().ToNanosecond()"

# Each of these is all that some component takes from the stock headers.
_STOCK_USES = {
    "time": _NOW,
    "duration": "Duration(1).Sleep()",
    "print_time": "static Time* volatile now; *out << *now",
    "print_duration": "static Duration* volatile span; *out << *span",
    "rate": "Rate(10.0).Sleep()",
    "clock": "Clock::NowInSeconds()",
    "timer": "Timer().Start()",
    "async": "new TaskManager",
    "queue": "static base::BoundedQueue<int> queue; queue.Init(1)",
    "write": "event::PerfEventCache::Instance()",
    "routine": "new croutine::CRoutine(1)",
}

# A library says this from a constructor, the first of its code to run.
_RAN = "its code ran"
_SOURCE = """{headers}
extern "C" int puts(const char*);
extern "C" int fflush(struct _IO_FILE*);
using namespace apollo::cyber;
extern "C" void use_{name}() {{ {use}; }}
__attribute__((constructor(101))) static void Start() {{
  puts("{ran}");
  fflush(nullptr);
  use_{name}();
}}
"""

_REFUSED = 127

_PT_NOTE = 4


def _lose_notes(library: Path) -> Path:
    """Leaves the notes outside every PT_NOTE segment, as patchelf 0.9 and 0.10 do."""
    image = bytearray(library.read_bytes())
    start, size, count = struct.unpack_from("<32xQ14xHH", image)
    for header in range(start, start + size * count, size):
        if struct.unpack_from("<I", image, header) == (_PT_NOTE,):
            struct.pack_into("<QQ", image, header + 32, 0, 0)  # These are its two sizes.
    library.write_bytes(image)
    return library


class PrebuiltTestCase(InstallerTestCase):
    def check_prebuilt_code(self, fork: Path, build: Path) -> None:
        """`build` holds the libcyber.so and the mainboard of the instrumented `fork`."""
        self._fork, self._build, self._scratch = fork, build, self.directory()
        self._check_stock_components()
        self._check_what_components_pull_in()
        self._check_hidden_static_libraries()
        self._check_programs()
        self._check_other_installations()
        self._check_harmless_code()

    def _check_stock_components(self) -> None:
        for name, use in _STOCK_USES.items():
            with self.subTest(name):
                self._assert_refuses(self._library(name, _STOCK, use))
        self._assert_refuses(self._library("hidden", _STOCK, _NOW, "-fvisibility=hidden"))

        eager = self._library("eager", _STOCK, _NOW, "-Wl,-z,now")
        output = self._load([eager], status=1)
        self.assertRegex(output, f"(?s){eager}: undefined symbol.*Rebuild it")
        self.assertNotIn("Rebuild", self._load([self._scratch / "absent.so"], status=1))

    def _check_what_components_pull_in(self) -> None:
        stale = self._library("helper", _STOCK, _NOW)
        self._assert_refuses(stale, loaded=self._library("user", _OURS, _NOW, str(stale)))

        # Without optimisation, our ToNanosecond() stands in for the stock one.
        archived = self._compile("archived.o", _STOCK, _NOW, "-c")
        self._assert_refuses(self._library("mixed", _OURS, _NOW, "-O0", str(archived)))

        # The second library is loaded after the first has been unloaded.
        passing = self._library("passing", _OURS, "Time::Now()")
        use = f'dlclose(dlopen("{passing}", RTLD_LAZY)); dlopen("{stale}", RTLD_LAZY)'
        opener = self._library("opener", "#include <dlfcn.h>\n" + _OURS, use, "-ldl")
        output = self._load([opener], _REFUSED)
        self.assertIn(f"refusing to load {stale}:", output)
        self.assertEqual(output.count(_RAN), 2)

    def _check_hidden_static_libraries(self) -> None:
        for name in ("duration", "write"):
            with self.subTest(name):
                use = _STOCK_USES[name]
                archived = self._compile(f"{name}.o", _STOCK, use, "-c", "-fvisibility=hidden")
                self._assert_refuses(self._library(f"with_{name}", _OURS, _NOW, str(archived)))

    def _check_programs(self) -> None:
        program = self._compile(
            "program", _STOCK + "int main() {}\n", "Timer()", "-no-pie",
            f"-L{self._build}", f"-Wl,-rpath,{self._build}", "-lcyber",
        )
        self._assert_names(program, self.run_command([str(program)], _REFUSED))

    def _check_other_installations(self) -> None:
        # Like the first releases, this checkout's own headers leave no stamp.
        self._assert_refuses(self._library("unstamped", _OURS, _NOW, f"-iquote{CHECKOUT}"))

        plain = self.make_fork("cmake")
        self.install(plain)
        self._assert_refuses(self._library("plain", _OURS, "Time()", f"-iquote{plain}"))
        self._assert_refuses(_lose_notes(self._library("moved", _OURS, _NOW, f"-iquote{plain}")))

    def _check_harmless_code(self) -> None:
        declared = "namespace apollo { namespace cyber { class Timer; void Keep(Timer*) {} } }\n"
        check = "if (Time::Now().IsZero()) __builtin_trap()"
        tidy = ("-O2", "-fvisibility=hidden", "-Wl,--gc-sections", "-Wl,-z,now")
        libraries = [
            self._library("rebuilt", _OURS, check, "-O0"),
            self._library("tidy", _OURS, check, *tidy),
            _lose_notes(self._library("patched", _OURS, check)),
            self._library("declaring", declared, "Keep(nullptr)"),
            self._library("unaffected", _STOCK, 'Init("")'),
        ]
        self.assertEqual(self._load(libraries, status=0).count(_RAN), len(libraries))

    def _library(self, name: str, headers: str, use: str, *flags: str) -> Path:
        return self._compile(f"{name}.so", headers, use, "-shared", "-s", *flags)

    def _compile(self, output: str, headers: str, use: str, *flags: str) -> Path:
        path = self._scratch / output
        source = path.with_suffix(".cc")
        write(source, _SOURCE.format(headers=headers, name=path.stem, use=use, ran=_RAN))
        self.run_command([
            "c++", "-std=c++14", "-O2", "-fPIC", f"-I{self._fork}", "-Wl,--no-as-needed",
            str(source), "-o", str(path), *flags,
        ])
        return path

    def _load(self, libraries: Iterable[Path], status: int) -> str:
        command = [str(self._build / "mainboard"), *map(str, libraries)]
        return self.run_command(command, status, env={**os.environ, "CYBER_PERF": "off"})

    def _assert_refuses(self, stale: Path, loaded: Optional[Path] = None) -> None:
        self._assert_names(stale, self._load([loaded or stale], _REFUSED))

    def _assert_names(self, stale: Path, output: str) -> None:
        self.assertRegex(output, f"^cyber: refusing to load {stale}: .* Rebuild it.*\n$")
