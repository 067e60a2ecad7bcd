"""Failures that users of NVIDIA's libraries have reported, each with what should happen."""

import json
import os
import sys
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
    patchelf,
    soname,
)

PACKAGES = "venv/lib/python3.99/site-packages"
WHEEL = f"{PACKAGES}/nvidia/cublas/lib"
PAIR = STEMS[:2]
REAL_KITS = Path(os.environ["KITS"])

# Loads its arguments, and prints its memory map as the C program does.
SCRIPT = """import ctypes, sys
for name in sys.argv[1:]: ctypes.CDLL(name)
for line in open('/proc/self/maps'): print('mapped=' + line.split()[-1])"""


def pair_of(kit):
    return dict.fromkeys(PAIR, kit)


class Wheels(OnAMachine):
    def extension(self):
        return self.program(f"{PACKAGES}/torch/lib/extension.so", PAIR, rpath=WHEEL)

    def python(self):
        return self.link("venv/bin/python", Path(sys.executable).resolve())

    def test_a_setting_reaches_a_run_path_and_a_full_path(self):
        own = self.install(OLDER, WHEEL, "wheel")
        self.install(OTHER, "toolkit/lib64")
        self.environment |= {"CUDA_HOME": self.root / "toolkit", "CUBLAS_LAZY_LOG": "info"}
        for loaded in (self.extension(), own["cublas"]):
            command = (self.python(), "-c", SCRIPT, loaded)
            outcome = self.works(self.under_run(*command))
            self.assertEqual(self.kits_in(outcome), pair_of(OLDER))
            self.assertIn(f" is {own['cublas']}.", outcome.err)
            self.assertNotIn("stand-in", outcome.err)
            for name, value in (("BACKEND", "builtin"), ("VERSION", OTHER_MAJOR)):
                self.environment[f"CUBLAS_LAZY_{name}"] = value
                outcome = self.works(self.under_run(*command))
                self.assertEqual(self.kits_in(outcome), {})
                mapped = next(path for path in outcome.mapped if path.name == soname("cublas"))
                self.assertIn(f" is the stand-in {mapped} (", outcome.err)
                self.assertIn(f"CUBLAS_LAZY_{name}", outcome.err)
                del self.environment[f"CUBLAS_LAZY_{name}"]

    def test_a_setting_made_by_the_program_counts(self):
        own = self.install(OLDER, WHEEL, "wheel")
        script = "import os; os.environ['CUBLAS_LAZY_BACKEND'] = 'builtin'\n" + SCRIPT
        outcome = self.works(self.under_run(self.python(), "-c", script, own["cublas"]))
        self.assertEqual(outcome.stand_ins, {soname("cublas")})

    def test_a_working_environment_keeps_its_pair_however_it_is_started(self):
        self.install(NEWER, "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        for layout in ("wheel", "store"):
            own = self.install(OLDER, WHEEL, layout)
            command = (self.python(), "-c", SCRIPT, self.extension())
            for launcher in ((), ("sh", "-c", '"$@"; true', "sh"), ("env",)):
                outcome = self.works(self.under_run(*launcher, *command))
                self.assertEqual(self.libraries_in(outcome), {own[stem] for stem in PAIR})
                self.assertEqual(outcome.err, "")

    def test_another_installs_lt_on_the_path_is_passed_over(self):
        self.install(NEWER, WHEEL, "wheel")
        self.install(OLDER, "on_path")
        self.put_first("on_path")
        host = self.program("host")
        plugin = self.program(f"{PACKAGES}/extension.so", ["cublas"], rpath=WHEEL)
        self.assertEqual(
            self.kits_in(self.alone(host, plugin)), {"cublas": NEWER, "cublasLt": OLDER}
        )
        self.assertEqual(self.verdict(plugin), "under run")
        outcome = self.works(self.under_run(host, plugin))
        self.assertEqual(self.kits_in(outcome), pair_of(NEWER))
        self.assertIn("of another release", outcome.err)

    def test_the_same_with_nvidias_own_files(self):
        new, old = (
            next((REAL_KITS / kit).rglob("libcublas.so.11")).parent for kit in ("11.8", "11.2")
        )
        self.put_first(old)
        plugin = self.program("extension.so", ["cublas"], kit="11.8", rpath=new)
        command = (sys.executable, "-c", SCRIPT, plugin)
        self.assertIn("undefined symbol", self.alone(*command).err)
        self.assertEqual(self.verdict(plugin), "under run")
        mapped = self.works(self.under_run(*command)).mapped
        self.assertEqual(
            {path.parent for path in mapped if "libcublas" in path.name}, {new.resolve()}
        )

    def test_the_environment_is_found_without_being_activated(self):
        for folder in (WHEEL, f"{PACKAGES}/torch/lib"):
            self.setUp()
            self.install(OLDER, folder, "wheel")
            outcome = self.works(self.under_run(self.python(), "-c", SCRIPT, soname("cublas")))
            self.assertEqual(self.kits_in(outcome), pair_of(OLDER))

    def test_a_module_that_links_us_finds_it_too(self):
        self.install(OTHER, WHEEL, "wheel")
        script = SCRIPT.replace(
            "ctypes.CDLL(name)",
            "ctypes.CDLL(name).cublasCreate_v2(ctypes.byref(ctypes.c_void_p()))",
        )
        outcome = self.works(
            self.alone(self.python(), "-c", script, BUILD / "lib/libcublas_lazy_shared.so")
        )
        self.assertEqual(self.kits_in(outcome), pair_of(OTHER))

    def test_a_wheel_of_links_is_found_from_a_linked_extension(self):
        self.install(OLDER, WHEEL, "store")
        plugin = self.link(f"{PACKAGES}/package/extension.so", self.program("store/x.so", PAIR))
        self.assertEqual(
            self.kits_in(self.works(self.under_run(self.program("host"), plugin))), pair_of(OLDER)
        )

    def test_a_frozen_application_has_its_packages_beside_it(self):
        self.install(OLDER, "app/_internal/nvidia/cublas/lib", "wheel")
        outcome = self.works(self.under_run(self.program("app/program", opens=[soname("cublas")])))
        self.assertEqual(self.kits_in(outcome), pair_of(OLDER))

    def test_two_renamed_copies_can_share_a_stand_in(self):
        self.install(OLDER, "libs", renamed=True)
        self.environment["CUBLAS_LAZY_BACKEND"] = "builtin"
        plugin = self.program("renamed.so", STEMS, renamed=True, rpath="libs")
        outcome = self.works(self.under_run(self.program("host", STEMS), plugin))
        self.assertEqual((self.kits_in(outcome), len(outcome.stand_ins)), ({}, 3))


class Names(OnAMachine):
    def test_a_program_that_looks_for_a_second_runtime_finds_none(self):
        self.install(OTHER, "on_path")
        self.put_first("on_path")
        flags = [f'-DGIVES_UP_BESIDE="{soname("cudart")}"']
        program = self.program("program", ["cudart"], kit=OTHER, flags=flags)
        self.assertEqual(self.verdict(program), "as it is")
        self.assertEqual(self.works(self.under_run(program)).stand_ins, set())
        outcome = self.works(self.under_run(program, self.program("plugin.so", ["cudart"])))
        self.assertEqual(outcome.stand_ins, {soname("cudart")})

    def test_a_program_that_tries_each_major_takes_the_one_that_is_there(self):
        self.install(OTHER, "on_path")
        self.put_first("on_path")
        program = self.program("program", opens=[soname("cublas"), soname("cublas", OTHER_MAJOR)])
        self.assertEqual(self.verdict(program), "as it is")
        self.assertEqual(self.works(self.under_run(program)).stand_ins, set())

    def test_a_path_that_a_search_tries_stays_absent(self):
        outcome = self.under_run(sys.executable, "-c", SCRIPT, self.root / soname("cublas"))
        self.assertIn("No such file", outcome.err)

    def test_a_name_without_a_number_is_served(self):
        self.install(OTHER, "on_path", "wheel")
        self.put_first("on_path")
        program = self.program("program", opens=["libcublas.so"])
        self.assertNotEqual(self.alone(program).status, 0)
        answer = self.check(program)
        self.assertEqual(
            (answer["uses"][0]["name"], answer["uses"][0]["major"]), ("libcublas.so", OTHER_MAJOR)
        )
        self.assertEqual(self.verdict(program), "under run")
        self.assertEqual(self.kits_in(self.works(self.under_run(program))), pair_of(OTHER))

    def test_another_makers_library_of_that_name_stays(self):
        own = self.install(OLDER, "on_path", "wheel", PAIR)
        patchelf(own["cublas"], "--set-soname", "libother_blas.so")
        self.install(NEWER, "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        self.put_first("on_path")
        program = self.program("program", opens=[soname("cublas")])
        self.assertEqual(self.kits_in(self.works(self.under_run(program))), pair_of(OLDER))


class Nodes(OnAMachine):
    def test_the_hpc_sdk_keeps_cublas_apart_from_the_toolkit(self):
        self.install(OLDER, f"sdk/math_libs/{OLDER}/lib64", stems=PAIR)
        self.install(OLDER, f"sdk/cuda/{OLDER}/lib64", stems=["cudart"])
        self.environment["CUDA_HOME"] = self.root / "sdk/cuda" / OLDER
        outcome = self.works(self.under_run(self.program("program", STEMS)))
        self.assertEqual(self.kits_in(outcome), dict.fromkeys(STEMS, OLDER))

    def test_without_a_gpu_a_program_keeps_what_it_only_loads(self):
        own = self.install(OLDER, WHEEL, "wheel")
        self.install(NEWER, "toolkit/lib64")
        self.environment |= {"CUDA_HOME": self.root / "toolkit", "FAKE_GPUS": ""}
        for driver in ("driver", "nowhere"):
            self.environment["LD_LIBRARY_PATH"] = self.root / driver
            outcome = self.works(self.under_run(sys.executable, "-c", SCRIPT, *own.values()))
            self.assertEqual(
                (self.kits_in(outcome), outcome.err), (dict.fromkeys(STEMS, OLDER), "")
            )


class Drivers(OnAMachine):
    def expect_the_driver_of_doctor(self, program):
        chosen = json.loads(self.alone(COMMAND, "doctor", "--json").out)["driver"]["path"]
        self.assertNotEqual(self.alone(program).status, 0)
        self.assertEqual(self.verdict(program), "under run")
        for method in ("audit", "path"):
            mapped = self.works(self.under_run(program, method=method)).mapped
            self.assertEqual({str(path) for path in mapped if "libcuda.so" in path.name}, {chosen})

    def setUp(self):
        super().setUp()
        self.install(OLDER, "on_path")
        self.put_first("on_path")

    def test_a_stub_gives_way(self):
        self.put_first(self.install_driver("lib", "stubs").parent)
        self.expect_the_driver_of_doctor(self.program("program", STEMS))

    def test_one_that_does_not_suit_the_kernel_gives_way(self):
        self.put_first(self.install_driver("compat").parent)
        self.environment |= {"FAKE_COMPAT_STATUS": 803, "FAKE_COMPAT_STAYS": 1}
        self.expect_the_driver_of_doctor(self.program("program", STEMS))

    def test_one_off_the_loaders_path_brings_its_compiler(self):
        self.environment["LD_LIBRARY_PATH"] = self.root / "on_path"
        compiler = self.copy(
            BUILD / "fakes/nvml/libnvidia-ml.so.1", "driver/libnvidia-ptxjitcompiler.so.1"
        )
        plugin = self.program(
            "plugin.so", flags=['-DGIVES_UP_BESIDE="libnvidia-ptxjitcompiler.so.1"']
        )
        program = self.program(
            "program", STEMS, flags=[f"-Wl,--enable-new-dtags,-rpath,{compiler.parent}"]
        )
        self.assertNotIn(compiler, self.alone(program, plugin).mapped)
        self.assertLessEqual(
            {compiler, self.root / "driver/libcuda.so.1"}, self.under_run(program, plugin).mapped
        )


class Imports(OnAMachine):
    def standing(self, answer, name):
        return [
            one["standing"]
            for use in answer["uses"]
            for one in use["functions"]
            if one["name"] == name
        ]

    def importing(self, function, kit=NEWER):
        return self.program("plugin.so", PAIR, kit=kit, flags=[f"-DCALLS={function}"])

    def test_what_cusolver_imports_leads_to_the_release_that_has_it(self):
        self.install("12.4", "on_path")
        self.put_first("on_path")
        self.install("12.9", "toolkit/lib64")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        plugin = self.importing("cublasSetEnvironmentMode", "12.9")
        self.assertEqual(self.verdict(plugin), "under run")
        self.assertEqual(
            self.kits_in(self.works(self.under_run(self.program("host"), plugin))), pair_of("12.9")
        )

    def test_it_loads_on_a_stand_in(self):
        plugin = self.importing("cublasSetEnvironmentMode")
        self.works(self.under_run(self.program("host"), plugin))
        self.assertEqual(self.verdict(plugin), "under run")

    def test_an_unknown_import_is_never_called_native(self):
        self.install(NEWER, "on_path")
        self.put_first("on_path")
        plugin = self.importing("cublasNotKnown")
        self.assertEqual(self.standing(self.check(plugin), "cublasNotKnown"), ["unavailable"])
        report = self.root / "report"
        report.write_text(self.alone(COMMAND, "doctor", "--json").out)
        self.assertEqual(
            self.standing(self.check(plugin, "--report", report), "cublasNotKnown"), ["unknown"]
        )

    def test_the_headline_counts_those_of_every_library(self):
        other = self.program("libother.so", ["cudart"], flags=["-DCALLS=cudaNotKnown"])
        plugin = self.program("plugin.so", PAIR, flags=["-DCALLS=cublasNotKnown", other])
        self.assertEqual(
            self.check(plugin)["obstacle"], "cublasNotKnown and 1 more are unavailable"
        )

    def test_the_headline_names_a_damaged_file(self):
        lt = self.install(OLDER, "plugins", "wheel")["cublasLt"]
        lt.write_bytes(lt.read_bytes()[:900])
        plugin = self.program("plugins/plugin.so", ["cublas"], runpath="plugins")
        headline = " ".join(self.alone(COMMAND, "check", plugin).out.split("\n\n")[0].split())
        for words in ("under cublas-lazy run", str(lt.parent), lt.name, "truncated"):
            self.assertIn(words, headline)


class Settings(OnAMachine):
    def setUp(self):
        super().setUp()
        self.own = self.install(OLDER, "on_path")
        self.put_first("on_path")

    def test_disabling_a_function_keeps_the_pair(self):
        program = self.program("program", ["cublasLt", "cublas"])
        for function in ("cublasSgemm", "cublasLtMatrixTransform", "cudaMemset"):
            self.environment["CUBLAS_LAZY_DISABLE"] = function
            for method in ("audit", "path"):
                outcome = self.works(self.under_run(program, method=method))
                self.assertEqual(self.kits_in(outcome), pair_of(OLDER), (function, method))
            self.assertIn(f"cuBLAS {MAJOR}", self.check(program)["uses"][0]["served_by"])

    def test_a_stand_in_reaches_the_file_whose_path_was_led_to_it(self):
        self.environment["CUBLAS_LAZY_DISABLE"] = "cublasSgemm"
        by_path = [self.own["cublasLt"], self.own["cublas"]]
        create = "assert ctypes.CDLL(name).cublasCreate_v2(ctypes.byref(ctypes.c_void_p())) == 0"
        for loaded in (by_path, by_path[1:]):
            script = SCRIPT.replace("\nfor line", f"\n{create}\nfor line")
            outcome = self.works(self.under_run(sys.executable, "-c", script, *loaded))
            self.assertEqual(
                (self.kits_in(outcome), len(outcome.stand_ins)), (pair_of(OLDER), len(loaded))
            )

    def test_the_report_names_what_was_mapped(self):
        self.install(NEWER, "toolkit/lib64")
        self.environment |= {
            "CUDA_HOME": self.root / "toolkit",
            "CUBLAS_LAZY_REPORT": self.root / "report.%p",
        }
        outcome = self.under_run(
            "sh", "-c", 'echo pid=$$; exec "$0"', self.program("program", STEMS)
        )
        (pid,) = self.works(outcome).values("pid")
        report = json.loads((self.root / f"report.{pid}").read_text())
        self.assertEqual(report["pid"], int(pid))
        named = (report["cublas"]["path"], report["cublas"]["lt_path"], report["runtime"]["path"])
        self.assertEqual(named, tuple(str(self.own[stem]) for stem in STEMS))
        self.assertTrue(report["cublas"]["opened"])

    def test_search_paths_leave_a_report_too(self):
        self.environment["CUBLAS_LAZY_REPORT"] = self.root / "report.%p"
        launcher = ("sh", "-c", 'echo pid=$$; exec "$0"')
        outcome = self.under_run(*launcher, self.program("program", STEMS), method="path")
        (pid,) = self.works(outcome).values("pid")
        report = json.loads((self.root / f"report.{pid}").read_text())
        self.assertEqual(report["cublas"]["path"], str(self.own["cublas"]))

    def test_a_stand_in_for_lt_brings_the_one_for_cublas_without_a_warning(self):
        self.environment |= {"CUBLAS_LAZY_DISABLE": "cublasSgemm"}
        outcome = self.works(self.under_run(self.program("program", ["cublasLt", "cublas"])))
        self.assertEqual((outcome.stand_ins, outcome.err), (set(map(soname, PAIR)), ""))

    def test_a_cache_whose_name_the_loader_would_misread_is_not_used(self):
        self.environment |= {
            "LD_LIBRARY_PATH": self.root / "driver",
            "CUBLAS_LAZY_PATH": self.root / "on_path",
        }
        program = self.program("program", STEMS)
        for name in ("a:b", "a;b", "$LIB", "${ORIGIN}x"):
            self.environment["XDG_CACHE_HOME"] = self.root / name
            for method in ("audit", "path"):
                self.assertEqual(
                    self.kits_in(self.works(self.under_run(program, method=method))),
                    dict.fromkeys(STEMS, OLDER),
                )
            self.assertFalse((self.root / name).exists())


main()
