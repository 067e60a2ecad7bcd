"""The wheel in a Python for Windows, with a fake driver and fake kits."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
FAKES = BUILD / "fakes"
COMMAND = Path(sys.executable).parent / "Scripts/cublas-lazy.exe"

START = """import ctypes, os, cublas_lazy, _winapi
def file_of(name): return _winapi.GetModuleFileName(ctypes.CDLL(name)._handle)
"""


class Wheel(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {
            "PATH": f"{FAKES / 'driver'};{os.environ['PATH']}",
            "FAKE_DRIVER_CUDA": "13000",
            "FAKE_GPUS": "8.0",
        }

    def start(self, *words, status=0):
        done = subprocess.run(
            words, env=self.environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def python(self, code, status=0):
        return self.start(sys.executable, "-c", START + code, status=status)

    def enable(self):
        self.start(COMMAND, "enable")
        self.addCleanup(self.start, COMMAND, "disable")

    def install(self, kit, folder):
        return Path(
            shutil.copytree(
                FAKES / kit / "bin", self.folder / folder / "bin", copy_function=shutil.copyfile
            )
        )

    def test_a_product_after_preload_under_run_and_when_enabled(self):
        self.environment["CUBLAS_LAZY_BACKEND"] = "cpu"
        example = (sys.executable, os.environ["EXAMPLE"], "13")
        self.start(*example, status=1)
        preloaded = f"""import sys, runpy
cublas_lazy.preload(13)
sys.argv += ['13']
runpy.run_path({example[1]!r})"""
        self.assertIn(": 0 of", self.python(preloaded))
        self.assertIn(": 0 of", self.start(COMMAND, "run", "--", *example))
        self.enable()
        self.assertIn(": 0 of", self.start(*example))

    def test_preload_gives_a_real_library_and_the_report_names_it(self):
        kit = self.install("13.0", "工具 kit")
        self.environment |= {"CUDA_PATH": str(kit.parent), "PYTHONUTF8": "1"}
        code = """cublas_lazy.preload(13)
import json
print(json.dumps([file_of("cublas64_13.dll"), cublas_lazy.report()["cublas"]["path"]]))"""
        self.assertEqual(json.loads(self.python(code)), [str(kit / "cublas64_13.dll")] * 2)

    def test_enable_serves_what_a_module_imports_and_what_it_loads_later(self):
        self.environment["CUDA_PATH"] = str(self.install("12.4", "kit").parent)
        self.enable()
        module = BUILD / "bin/needs_cublas.dll"
        self.assertEqual(self.python(f"print(ctypes.CDLL({str(module)!r}).major())").strip(), "12")
        module = BUILD / "bin/opens_cublas.dll"
        self.assertEqual(self.python(f"print(ctypes.CDLL({str(module)!r}).major())").strip(), "12")

    def test_enable_keeps_the_libraries_of_a_folder_that_was_added(self):
        self.environment["CUDA_PATH"] = str(self.install("13.0", "kit").parent)
        own = self.install("13.0", "torch")
        (own / "cudart64_13.dll").unlink()
        self.enable()
        code = f"""os.add_dll_directory({str(own)!r})
ctypes.CDLL({str(BUILD / "bin/needs_cublas.dll")!r})
print(file_of('cublas64_13.dll'))"""
        self.assertEqual(self.python(code).strip(), str(own / "cublas64_13.dll"))

    def test_another_missing_library_fails_as_it_did(self):
        self.enable()
        code = "try: ctypes.CDLL('nothing.dll')\nexcept FileNotFoundError: print('missing')"
        self.assertEqual(self.python(code).strip(), "missing")

    def test_run_keeps_another_sitecustomize(self):
        (self.folder / "sitecustomize.py").write_text("print('theirs')")
        self.environment["PYTHONPATH"] = str(self.folder)
        said = self.start(COMMAND, "run", sys.executable, "-c", "exit(5)", status=5)
        self.assertEqual(said.split(), ["theirs"] * 2, "the command is a Python program too")


unittest.main()
