"""A machine with a fake driver, on which a test lays out installs and links programs."""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
COMMAND = BUILD / "bin/cublas-lazy"
SOURCE = Path(__file__).resolve().parents[1] / "programs/asks.c"

# Two releases of each major. Only this build's major has stand-ins.
KITS = {11: ("11.2", "11.8"), 12: ("12.4", "12.9"), 13: ("13.0", "13.5")}
MAJOR = int(os.environ["MAJOR"])
OTHER_MAJOR = 12 if MAJOR == 13 else 13
OLDER, NEWER = KITS[MAJOR]
OTHER = KITS[OTHER_MAJOR][0]
STEMS = ("cublas", "cublasLt", "cudart")

templates = tempfile.TemporaryDirectory()


def major_of(kit):
    return int(kit.split(".")[0])


def soname(stem, major=MAJOR, renamed=False):
    number = "11.0" if (stem, major) == ("cudart", 11) else major
    return f"lib{stem}{'-0123abcd' * renamed}.so.{number}"


def patchelf(file, *options):
    subprocess.run(["patchelf", *options, file], check=True)


@functools.cache
def template(kit, stem, renamed=False):
    """Like NVIDIA's, or like the copy that a wheel builder makes of it."""
    major = major_of(kit)
    fake = (BUILD / "fakes" / kit / "lib64" / soname(stem, major)).resolve()
    file = Path(templates.name, fake.name.replace(".so", "-0123abcd" * renamed + ".so"))
    shutil.copy(fake, file)
    patchelf(file, "--set-rpath", "$ORIGIN")
    if renamed:
        patchelf(file, "--set-soname", soname(stem, major, True))
        patchelf(file, "--replace-needed", *(soname("cublasLt", major, r) for r in (False, True)))
    return file


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def values(self, name):
        lines = (line.partition("=") for line in self.out.splitlines())
        return [value for key, _, value in lines if key == name]

    @property
    def mapped(self):
        return {Path(path) for path in self.values("mapped")}

    @property
    def stand_ins(self):
        return {
            path.name
            for path in self.mapped
            if path.parent.name in STEMS and "stand-ins" in path.parts
        }


class Machine:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.root = Path(self.folder.name).resolve()
        self.installed = {}
        self.environment = {
            "HOME": self.root / "home",
            "PATH": "/usr/bin:/bin",
            "LD_LIBRARY_PATH": self.install_driver("driver").parent,
            "FAKE_DRIVER_CUDA": 13000,
            "FAKE_GPUS": "8.0",
        }

    def copy(self, source, name):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        return Path(shutil.copy(source, file))

    def link(self, name, target):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.symlink_to(target)
        return file

    def install_driver(self, folder, kind="driver"):
        file = self.copy(BUILD / "fakes" / kind / "libcuda.so.1", f"{folder}/libcuda.so.1")
        self.installed[file] = ("cuda", kind)
        return file

    def install(self, kit, folder, layout="toolkit", stems=STEMS, renamed=False):
        """A toolkit's files have whole versions in their names, a wheel's have none, and a store
        keeps each under a hash. Gives the real files, by stem."""
        files = {}
        for stem in stems:
            source = template(kit, stem, renamed)
            name = f"{folder}/{soname(stem, major_of(kit), renamed)}"
            real = {
                "toolkit": f"{folder}/{source.name}",
                "wheel": name,
                "store": f"store/{len(self.installed)}/blob",
            }[layout]
            files[stem] = self.copy(source, real)
            self.installed[files[stem]] = (stem, kit)
            if real != name:
                self.link(name, files[stem])
        return files

    def put_first(self, folder):
        self.environment["LD_LIBRARY_PATH"] = (
            f"{self.root / folder}:{self.environment['LD_LIBRARY_PATH']}"
        )

    def program(self, name, links=(), opens=(), kit=NEWER, renamed=False, flags=(), **run_path):
        """A plug-in if the name ends in .so. `rpath` or `runpath` is a folder under the root."""
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        macros = {"cublas": "CUBLAS", "cublasLt": "LT", "cudart": "RUNTIME"}
        words = [f"-DLINKS_{macros[stem]}" for stem in links]
        words += [template(kit, stem, renamed) for stem in links]
        words += ["-DOPENS=" + ",".join(f'"{one}"' for one in opens)] * bool(opens)
        words += ["-DPLUGIN", "-shared", "-fPIC", "-Wl,-Bsymbolic"] * name.endswith(".so")
        for kind, folder in run_path.items():
            tags = "disable" if kind == "rpath" else "enable"
            relative = os.path.relpath(self.root / folder, file.parent)
            words += [f"-Wl,--{tags}-new-dtags,-rpath,$ORIGIN/{relative}"]
        lenient = ["-Wl,--no-as-needed,--allow-shlib-undefined", "-ldl"]
        subprocess.run(
            [os.environ["CC"], SOURCE, "-o", file, *lenient, *words, *flags],
            check=True,
            capture_output=True,
        )
        return file

    def alone(self, *command):
        environment = {name: str(value) for name, value in self.environment.items()}
        done = subprocess.run(
            command, env=environment, cwd=self.root, capture_output=True, text=True, timeout=120
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def under_run(self, *command, method="audit"):
        return self.alone(COMMAND, "run", "--method", method, "--", *command)

    def check(self, file, *options):
        return json.loads(self.alone(COMMAND, "check", "--json", file, *options).out)

    def verdict(self, file):
        answer = self.check(file)
        return "no" if not answer["runs"] else "under run" if answer["needs_run"] else "as it is"

    def libraries_in(self, outcome):
        return outcome.mapped & self.installed.keys()

    def kits_in(self, outcome):
        """The kit of each library that was mapped, by stem."""
        return dict(
            self.installed[file]
            for file in self.libraries_in(outcome)
            if self.installed[file][0] != "cuda"
        )


class OnAMachine(Machine, unittest.TestCase):
    def __init__(self, name):
        unittest.TestCase.__init__(self, name)

    def setUp(self):
        Machine.__init__(self)
        self.addCleanup(self.folder.cleanup)

    def works(self, outcome):
        self.assertEqual(outcome.status, 0, outcome.err + outcome.out[:300])
        return outcome


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


def main():
    """The automatic search is under test, so a mount namespace hides this machine's toolkits."""
    patterns = ("usr/local/cuda*", "opt/cuda*", "opt/nvidia/*")
    roots = {root.resolve() for pattern in patterns for root in Path("/").glob(pattern)}
    if toolkits := [root for root in roots if any(root.glob("*"))]:
        apart = ["unshare", "--map-root-user", "--mount"]
        if subprocess.run([*apart, "true"]).returncode != 0:
            skip("this machine has CUDA of its own, and no namespaces to hide it")
        hide = "".join(f"mount -t tmpfs none {shlex.quote(str(root))} && " for root in toolkits)
        sys.exit(subprocess.call([*apart, "sh", "-c", hide + 'exec "$@"', "sh", *sys.orig_argv]))
    cache = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    if any(map(os.path.exists, re.findall(r"/.*/lib(?:cublas|cudart|cuda)\.so.*", cache))):
        skip("this machine has CUDA among its system's libraries")
    unittest.main()
