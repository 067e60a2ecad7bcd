"""What an auditor could do to a process besides leading it to libraries."""

import json
import os
import shutil
import subprocess

from machine import BUILD, COMMAND, SOURCE, STEMS, OnAMachine, main, soname


class Auditor(OnAMachine):
    def bystander(self, name, *flags):
        file = self.root / name
        source = SOURCE.with_name("bystander.c")
        subprocess.run(
            [
                os.environ["CC"],
                source,
                "-o",
                file,
                "-pthread",
                "-Wl,--no-as-needed",
                "-ldl",
                *flags,
            ],
            check=True,
        )
        return file

    def ballast(self, name, size, model="initial-exec"):
        return self.bystander(name, f"-DBALLAST={size}", "-shared", "-fPIC", f"-ftls-model={model}")

    def expect_as_alone(self, *command):
        alone = self.works(self.alone(*command))
        for launcher in ((), ("sh", "-c", '"$@"; exit $?', "sh")):
            outcome = self.works(self.under_run(*launcher, *command))
            self.assertEqual((outcome.out, outcome.err), (alone.out, alone.err))
        return alone

    def test_the_program_sees_no_child_and_no_descriptor(self):
        outcome = self.works(self.under_run(self.bystander("program"), soname("cublas")))
        self.assertEqual(
            [outcome.values(name) for name in ("loaded", "children", "descriptors")],
            [["1"], ["0"], ["0"]],
        )

    def test_static_thread_local_storage_fits_as_it_does_alone(self):
        large, larger = self.ballast("large.so", 3000), self.ballast("larger.so", 50000)
        imported = self.ballast("imported.so", 50000, "global-dynamic")
        late = self.ballast("late.so", 1400)
        for flags in (
            [large, larger],
            [imported, "-DIMPORTS_BALLAST"],
            [self.ballast("small.so", 600)],
        ):
            self.assertEqual(
                self.expect_as_alone(self.bystander("program", *flags), late).values("loaded"),
                ["1"],
            )
        self.environment |= {
            "LD_PRELOAD": large,
            "GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=20000",
        }
        outcome = self.expect_as_alone(self.bystander("program"), self.ballast("late.so", 19000))
        self.assertEqual(outcome.values("loaded"), ["1"])

    def test_only_much_of_that_storage_takes_a_restart(self):
        self.environment["LD_DEBUG"] = "files"
        for size, model, starts in (
            (3000, "initial-exec", 1),
            (5000, "initial-exec", 2),
            (5000, "global-dynamic", 1),
        ):
            program = self.bystander("program", self.ballast("ballast.so", size, model))
            told = self.works(self.under_run(program)).err
            self.assertEqual(told.count("auditor.so [1];  generating link map"), starts)

    def test_it_steps_aside_for_valgrind(self):
        launcher = self.copy(shutil.which("env"), "valgrind")
        self.assertNotIn("LD_AUDIT", self.works(self.under_run(launcher)).out)
        outcome = self.works(self.under_run(launcher, self.program("program", STEMS)))
        self.assertEqual(len(outcome.stand_ins), 3)

    def test_a_program_without_standard_streams_is_served(self):
        self.environment["CUBLAS_LAZY_LOG"] = "info"
        self.works(self.under_run("sh", "-c", '"$0" <&- 2>&-', self.program("program", STEMS)))
        self.works(self.under_run("sh", "-c", '"$0" >&- 2>&-', self.root / "program"))

    def test_a_script_and_a_loader_started_by_hand_are_served(self):
        program = self.program("program", STEMS, flags=[self.ballast("large.so", 50000)])
        loader = subprocess.check_output(["patchelf", "--print-interpreter", program], text=True)
        script = self.root / "script"
        script.write_text(f"#!/bin/sh\n{loader.strip()} {program}\n")
        script.chmod(0o755)
        self.assertEqual(len(self.works(self.under_run(script)).stand_ins), 3)

    def test_without_the_command_the_loader_goes_its_own_way(self):
        command = (
            "env",
            "CUBLAS_LAZY_RUN_COMMAND=/absent",
            self.bystander("program"),
            soname("cublas"),
        )
        self.assertEqual(self.expect_as_alone(*command).values("loaded"), ["0"])

    def test_a_process_that_asks_for_nothing_starts_nothing(self):
        self.environment["FAKE_TRACE"] = self.root / "trace"
        self.works(self.under_run("true"))
        self.assertFalse((self.root / "trace").exists())

    def test_the_driver_is_asked_once(self):
        self.environment["FAKE_TRACE"] = self.root / "trace"
        self.works(self.under_run(self.bystander("program"), *map(soname, STEMS)))
        self.assertEqual((self.root / "trace").read_text().count("cuInit"), 1)

    def test_run_within_run_has_one_auditor(self):
        outcome = self.works(self.under_run(COMMAND, "run", "printenv", "LD_AUDIT"))
        self.assertEqual(outcome.out, f"{BUILD.resolve()}/lib/cublas_lazy/auditor.so\n")

    def test_the_printed_settings_serve_a_job_script(self):
        script = 'eval "$("$0" run --print-env --method audit)" && exec "$1"'
        outcome = self.works(
            self.alone("sh", "-c", script, COMMAND, self.program("program", STEMS))
        )
        self.assertEqual(len(outcome.stand_ins), 3)
        printed = self.alone(COMMAND, "run", "--print-env", "--method", "audit", "--json")
        self.assertIn("LD_AUDIT", json.loads(printed.out)["variables"])

    def test_search_paths_serve_where_the_auditor_cannot_be_named(self):
        command = self.copy(COMMAND, "a:b/bin/cublas-lazy")
        shutil.copytree(BUILD / "lib/cublas_lazy", self.root / "a:b/lib/cublas_lazy")
        stand_ins = BUILD / "lib/cublas_lazy/stand-ins"
        outcome = self.alone(
            command, "run", "--stand-ins", stand_ins, self.program("program", STEMS)
        )
        self.assertEqual(len(self.works(outcome).stand_ins), 3)


main()
