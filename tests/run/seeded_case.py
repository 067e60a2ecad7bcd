"""Installs, a node and a program that a seed makes up."""

import random

from machine import BUILD, KITS, MAJOR, OTHER_MAJOR, STEMS, Machine, major_of, soname

FOLDERS = ("app/private", "on_path", "toolkit/lib64", "app/lib")


class Case(Machine):
    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)
        self.story = [f"seed {seed}"]
        self.major = OTHER_MAJOR if self.one_in(8) else MAJOR
        self.is_renamed = self.one_in(8)
        self.story += [self.major, "renamed" * self.is_renamed]
        self.sound_lt_of = {}
        self.has_setting = False
        self.put_first("on_path")
        self.environment["CUDA_HOME"] = self.root / "toolkit"
        for folder in FOLDERS:
            if self.one_in(2):
                self.lay_out(folder)
        self.choose_node()
        self.build()

    def one_in(self, count):
        return self.random.randrange(count) == 0

    def pick(self, *choices):
        self.story.append(self.random.choice(choices))
        return self.story[-1]

    def lay_out(self, folder):
        self.story.append(folder)
        major = OTHER_MAJOR if self.one_in(5) else self.major
        kit = self.pick(*KITS[major])
        layout = self.pick("toolkit", "toolkit", "wheel", "store")
        renamed = self.is_renamed and folder == FOLDERS[0]
        stems = self.pick(*[STEMS] * 8, STEMS[:2], STEMS[::2], STEMS[1:], STEMS[2:])
        files = self.install(kit, folder, layout, stems, renamed)
        stem = self.random.choice(stems)
        name = f"{folder}/{soname(stem, major, renamed)}"
        state = self.pick(*["sound"] * 6, "cut", "stub", "dangling", "foreign", "unversioned")
        if stem != "cublasLt" or state not in ("cut", "dangling", "foreign"):
            self.sound_lt_of[files.get("cublas")] = files.get("cublasLt")
        match state:
            case "cut":
                files[stem].write_bytes(files[stem].read_bytes()[:900])
            case "dangling":
                files[stem].unlink()
            case "foreign":
                other = bytearray(files[stem].read_bytes())
                other[18] ^= 0x89  # x86-64 becomes aarch64, and the reverse.
                files[stem].write_bytes(other)
            case "stub" if stem == "cublas":
                self.copy(BUILD / "fakes/stubs/libcublas.so.12", name)
            case "unversioned":
                self.link(f"{folder}/lib{stem}.so", files[stem])
        self.story.append(stem)

    def choose_node(self):
        match self.pick(*["usual"] * 10, "older driver", "no GPU", "stub first", "driver aside"):
            case "older driver":
                self.environment["FAKE_DRIVER_CUDA"] = 12040
            case "no GPU":
                self.environment["FAKE_GPUS"] = ""
            case "stub first":
                self.install_driver("on_path", "stubs")
            case "driver aside":
                self.install_driver(FOLDERS[0])
        settings = {
            "BACKEND": "builtin",
            "VERSION": OTHER_MAJOR,
            "DISABLE": "cublasSgemm",
            "PATH": self.root / "toolkit",
        }
        if self.one_in(5):
            name = self.pick(*settings)
            self.environment[f"CUBLAS_LAZY_{name}"] = settings[name]
            self.has_setting = True

    def pick_use(self):
        names = {
            "by name": [soname("cublas", self.major)],
            "unversioned": ["libcublas.so"],
            "by path": [self.root / FOLDERS[0] / soname("cublas", self.major)],
            "any major": [soname("cublas", major) for major in (13, 12, 11)],
        }
        linked = (
            ("cublas",),
            ("cublas", "cudart"),
            ("cublasLt", "cublas"),
            STEMS,
            ("cublasLt",),
            ("cudart",),
        )
        use = self.pick(*names, *linked, *linked)
        how = {"opens": names[use]} if use in names else {"links": use}
        return how | {"kit": KITS[self.major][1], "renamed": self.is_renamed}

    def add_plugin(self):
        """It meets what the others have loaded, which `check` is not told of."""
        how = self.pick_use()
        folder = self.pick(*FOLDERS)
        run_path = self.pick({}, {"rpath": folder}, {"runpath": folder})
        self.command.append(self.program("other/plugin.so", **how, **run_path))

    def build(self):
        how = self.pick_use()
        run_path = self.pick({}, {"rpath": FOLDERS[0]}, {"runpath": FOLDERS[0]})
        match self.pick("program", "program", "plug-in", "library"):
            case "program":
                self.command = [self.program("app/program", **how, **run_path)]
            case "plug-in":
                self.command = [
                    self.program("host/program"),
                    self.program("app/plugin.so", **how, **run_path),
                ]
            case "library":
                library = self.program("app/libwork.so", **how, flags=["-Wl,-soname,libwork.so"])
                flags = [library, "-Wl,-rpath,$ORIGIN"]
                self.command = [self.program("app/program", flags=flags, **run_path), "libwork.so"]
                self.checked = self.command[0]
                return
        self.checked = self.command[-1]

    def hides_a_mismatch(self, outcome):
        """No name tells the two releases, and cuBLAS has no Lt of its own to compare with."""
        files = {self.installed[file][0]: file for file in self.libraries_in(outcome)}
        pair = [files.get(stem) for stem in STEMS[:2]]
        are_dated = all(file and len(file.suffixes) > 3 for file in pair)
        return not are_dated and not self.sound_lt_of.get(pair[0])

    def is_good(self, outcome, forgives=False):
        """The fakes load in any company and on any driver, so this adds what the real ones need."""
        kits = [self.installed[file] for file in self.libraries_in(outcome)]
        kits = [(stem, kit) for stem, kit in kits if stem in STEMS]
        is_matched = len({kit for stem, kit in kits if stem != "cudart"}) <= 1
        is_matched |= forgives and self.hides_a_mismatch(outcome)
        newest = int(self.environment["FAKE_DRIVER_CUDA"]) // 1000
        fits = all(major_of(kit) <= newest for _, kit in kits)
        return outcome.status == 0 and is_matched and fits and self.environment["FAKE_GPUS"] != ""
