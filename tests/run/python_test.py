"""The Python module and `enable`, in an environment that is laid out as the wheel would be."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from machine import (
    BUILD,
    COMMAND,
    MAJOR,
    NEWER,
    OLDER,
    OTHER,
    OTHER_MAJOR,
    STEMS,
    OnAMachine,
    main,
    soname,
)
from seeded_case import Case

MODULE = Path(__file__).resolve().parents[2] / "tools/python/cublas_lazy"
PACKAGES = "venv/lib/python{}.{}/site-packages".format(*sys.version_info)
WHEEL = f"{PACKAGES}/nvidia/cublas/lib"
PAIR = STEMS[:2]

MAP = "for line in open('/proc/self/maps'): print('mapped=' + line.split()[-1])"
# Each argument is a library or a plug-in.
HOST = f"""import ctypes, sys
status = 0
for name in sys.argv[1:]:
    try: status |= getattr(ctypes.CDLL(name), 'work', int)()
    except OSError as error: status = print(error) or 1
{MAP}
sys.exit(status != 0)"""


def install_in_environment(machine):
    package = machine.root / PACKAGES / "cublas_lazy"
    shutil.copytree(MODULE, package)
    for folder in ("bin", "lib"):
        (package / folder).symlink_to(BUILD / folder)
    python = Path(sys.executable).resolve()
    (machine.root / "venv/pyvenv.cfg").write_text(f"home = {python.parent}\n")
    return machine.link("venv/bin/python", python)


class InAnEnvironment(OnAMachine):
    def setUp(self):
        super().setUp()
        self.python = install_in_environment(self)

    def command(self, *words):
        return self.alone(self.python, "-m", "cublas_lazy", *words)

    def script(self, text):
        return self.alone(self.python, "-c", f"import cublas_lazy, ctypes, os\n{text}\n{MAP}")

    def loads(self, *names):
        return self.alone(self.python, "-c", HOST, *names)


class Module(InAnEnvironment):
    def test_importing_does_nothing(self):
        outcome = self.works(self.alone(self.python, "-c", "import cublas_lazy\n" + MAP))
        self.assertFalse([path for path in outcome.mapped if "cublas" in str(path)])

    def test_preload_gives_the_real_libraries_that_fit(self):
        self.install(NEWER, "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        opens = "".join(f"ctypes.CDLL('{soname(stem)}')\n" for stem in STEMS)
        outcome = self.works(self.script(f"cublas_lazy.preload({MAJOR})\n" * 2 + opens))
        self.assertEqual(self.kits_in(outcome), dict.fromkeys(STEMS, NEWER))
        self.assertEqual((outcome.stand_ins, outcome.err), (set(), ""))

    def test_preload_gives_stand_ins_beside_another_major(self):
        self.install(OTHER, "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        plugin = self.program("plugin.so", STEMS)
        outcome = self.works(
            self.script(
                f"cublas_lazy.preload({OTHER_MAJOR}); cublas_lazy.preload({MAJOR})\n"
                f"assert ctypes.CDLL('{plugin}').work() == 0"
            )
        )
        self.assertEqual(outcome.stand_ins, {soname(stem) for stem in STEMS})
        self.assertEqual(outcome.values("cublas"), [str(OTHER_MAJOR)])

    def test_preload_leaves_what_is_loaded(self):
        own = self.install(OLDER, "private")
        self.install(NEWER, "on_path")
        self.put_first("on_path")
        opens = "".join(f"ctypes.CDLL('{own[stem]}')\n" for stem in reversed(STEMS))
        outcome = self.works(self.script(f"{opens}cublas_lazy.preload({MAJOR})"))
        self.assertEqual(self.libraries_in(outcome), set(own.values()))

    def test_errors_name_their_cause(self):
        for call, message in {
            "preload(10)": "ValueError: the CUDA major is 11, 12 or 13, and not 10",
            "preload('12')": "TypeError: the CUDA major is an int",
            f"preload({OTHER_MAJOR})": f"OSError: cublas_lazy: no libcublas.so.{OTHER_MAJOR} fits",
            f"get_cmake_dir({OTHER_MAJOR})": f"built without CUDA {OTHER_MAJOR}",
        }.items():
            self.assertIn(message, self.script(f"cublas_lazy.{call}").err)
        self.environment["CUBLAS_LAZY_BACKEND"] = "gpu"
        outcome = self.script(f"cublas_lazy.preload({MAJOR})")
        self.assertIn("OSError: cublas_lazy: CUBLAS_LAZY_BACKEND", outcome.err)

    def test_the_report_is_doctors_with_what_is_loaded_in_use(self):
        older = self.install(OLDER, "private")
        newer = self.install(NEWER, "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        report = "print('report=' + json.dumps(cublas_lazy.report()))\n"
        outcome = self.script(f"import json\n{report}ctypes.CDLL('{older['cublas']}')\n{report}")
        before, after = map(json.loads, self.works(outcome).values("report"))
        self.assertEqual(before.keys(), json.loads(self.command("doctor", "--json").out).keys())
        self.assertEqual(before["cublas"]["path"], str(newer["cublas"]))
        self.assertEqual(after["cublas"]["path"], str(older["cublas"]))

    def test_the_command_passes_nothing_of_pythons_on(self):
        look = ("run", "sh", "-c", "grep SigIgn /proc/self/status; env | sort; exit 7")
        native = self.alone(COMMAND, *look)
        self.assertEqual(self.command(*look), native)
        self.assertEqual(native.status, 7)


class Enabled(InAnEnvironment):
    def setUp(self):
        super().setUp()
        self.before = set((self.root / PACKAGES).glob("*.*"))
        self.works(self.command("enable"))

    def test_a_missing_library_is_supplied_until_it_is_disabled(self):
        plugin = self.program("plugin.so", opens=[soname("cublas")])
        self.works(self.command("enable"))
        self.assertEqual(self.works(self.loads(plugin)).stand_ins, {soname("cublas")})
        self.assertIn("Disabled", self.works(self.command("disable")).out)
        self.assertEqual(set((self.root / PACKAGES).glob("*.*")), self.before)
        self.assertNotEqual(self.loads(plugin).status, 0)
        self.assertIn("not enabled", self.works(self.command("disable")).out)

    def test_nothing_is_started_until_cuda_is_asked_for(self):
        plugin = self.program("plugin.so")
        trace = self.root / "trace"
        strace = ["strace", "-f", "-o", trace, "-e", "trace=execve,openat"]
        if shutil.which("strace") is None or subprocess.run([*strace, "true"]).returncode != 0:
            self.skipTest("strace is missing, or is not allowed here")
        outcome = self.works(self.alone(*strace, self.python, "-c", HOST, plugin, "libm.so.6"))
        self.assertIn("hook.so", {path.name for path in outcome.mapped})
        self.assertEqual(trace.read_text().count("execve("), 1)
        self.assertNotIn("libcuda", trace.read_text())

    def test_a_library_that_works_stays(self):
        own = self.install(OLDER, WHEEL, "wheel")
        self.install(NEWER, "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        for how in ({"links": STEMS}, {"opens": [soname("cublas")]}):
            for kind in ("rpath", "runpath"):
                plugin = self.program(f"{PACKAGES}/extension.so", **how, **{kind: WHEEL})
                outcome = self.works(self.loads(plugin))
                self.assertLessEqual({own[stem] for stem in PAIR}, outcome.mapped)
                self.assertEqual((set(self.kits_in(outcome).values()), outcome.err), ({OLDER}, ""))

    def test_a_run_path_that_is_inherited_counts(self):
        own = self.install(OLDER, "private")
        inner = self.program(
            "app/libinner.so", opens=[soname("cublas")], flags=["-Wl,-soname,libinner.so"]
        )
        flags = [inner, "-Wl,-rpath,$ORIGIN"]
        outer = self.program("app/outer.so", rpath="private", flags=flags)
        self.assertIn(own["cublas"], self.works(self.loads(outer, "libinner.so")).mapped)

    def test_a_constructor_is_served(self):
        plugin = self.program("plugin.so", opens=[soname("cublas")], flags=["-Wl,-init,work"])
        outcome = self.works(self.script(f"ctypes.CDLL('{plugin}')"))
        self.assertEqual(outcome.stand_ins, {soname("cublas")})

    def test_a_destructor_is_served_at_exit(self):
        plugin = self.program("plugin.so", opens=[soname("cublas")], flags=["-Wl,-fini,work"])
        self.install(OTHER, "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        outcome = self.works(self.script(f"ctypes.CDLL('{plugin}')"))
        self.assertEqual(outcome.values("cublas"), [str(OTHER_MAJOR)])

    def test_other_libraries_are_found_from_their_caller(self):
        helper = self.copy(
            BUILD / "fakes" / NEWER / "lib64" / soname("cublas"), "private/libother.so"
        )
        self.install(NEWER, "on_path", stems=["cublasLt"])
        self.put_first("on_path")
        for name in ("libother.so", "$ORIGIN/../private/libother.so"):
            plugin = self.program("app/plugin.so", opens=[name], runpath="private")
            self.assertIn(helper, self.works(self.loads(plugin)).mapped)

    def test_a_stub_of_the_driver_is_passed_over(self):
        stub = self.install_driver("stubs", "stubs")
        self.put_first("stubs")
        outcome = self.works(self.loads("libcuda.so.1"))
        self.assertEqual(self.libraries_in(outcome), {self.root / "driver/libcuda.so.1"})
        self.assertIn(str(stub), outcome.err)

    def test_the_log_and_the_report_name_what_is_loaded(self):
        own = self.install(OLDER, WHEEL, "wheel")
        self.environment |= {"CUBLAS_LAZY_LOG": "info", "CUBLAS_LAZY_REPORT": self.root / "report"}
        for command in (self.alone, self.under_run):
            outcome = self.works(command(self.python, "-c", HOST, own["cublas"]))
            self.assertEqual(outcome.err.count(f" is {own['cublas']}."), 1)
            report = json.loads((self.root / "report").read_text())
            self.assertEqual(report["cublas"]["path"], str(own["cublas"]))

    def test_threads_and_forks_load_side_by_side(self):
        plugins = [str(self.program(f"plugin_{index}.so", STEMS)) for index in range(4)]
        outcome = self.script(f"""import concurrent.futures as futures
def work(name): return ctypes.CDLL(name)._handle != 0
with futures.ThreadPoolExecutor(4) as pool:
    results = pool.map(work, {plugins})
    child = os.fork()
    if child == 0: os._exit(0)
    assert all(results) and os.wait() == (child, 0)""")
        self.assertEqual(self.works(outcome).stand_ins, {soname(stem) for stem in STEMS})

    def test_a_python_that_ignores_import_lines_gets_an_entry_point(self):
        self.works(self.command("disable"))
        later = "import sys, cublas_lazy._enable; sys.version_info = (3, 18)"
        self.works(self.script(f"{later}; cublas_lazy._enable.main('enable')"))
        self.assertEqual(list((self.root / PACKAGES).glob("*.pth")), [])
        (entry,) = (self.root / PACKAGES).glob("*.start")
        start = f"import pkgutil; pkgutil.resolve_name({entry.read_text().strip()!r})()"
        outcome = self.works(self.script(f"{start}; ctypes.CDLL('{soname('cudart')}')"))
        self.assertEqual(outcome.stand_ins, {soname("cudart")})

    def test_removing_the_package_leaves_a_python_that_works(self):
        shutil.rmtree(self.root / PACKAGES / "cublas_lazy")
        outcome = self.works(self.loads("libm.so.6"))
        self.assertEqual(outcome.err, "")


class BesideRun(unittest.TestCase):
    def test_enable_gives_what_run_gives(self):
        first, count = (
            int(os.environ.get("RUN_SEED", 1)),
            int(os.environ.get("RUN_CASES", 200)) // 4,
        )
        changed = 0
        for seed in range(first, first + count):
            case = Case(seed)
            with case.folder, self.subTest(seed=seed):
                changed += self.hold_for(case)
        self.assertGreaterEqual(changed, count // 10)

    def hold_for(self, case):
        case.command = [install_in_environment(case), "-c", HOST]
        case.add_plugin()
        alone, under_run = case.alone(*case.command), case.under_run(*case.command)
        case.alone(case.command[0], "-m", "cublas_lazy", "enable")
        enabled = case.alone(*case.command)
        loaded = [
            (one.status, case.libraries_in(one), one.stand_ins)
            for one in (alone, under_run, enabled)
        ]
        # A library that is linked under a name of its own can only be kept.
        expected = loaded[:2] if case.is_renamed else loaded[1:2]
        self.assertIn(loaded[2], expected, (case.story, under_run.err, enabled.err))
        return loaded[0] != loaded[2]


main()
