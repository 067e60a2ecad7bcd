"""Runs the builtin kernels' tests under compute-sanitizer, and prints a line for each run."""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TIERS = ("hopper", "tensor", "turing", "volta", "portable")


@dataclass(frozen=True)
class Suite:
    program: str
    tests: str
    shards: int
    sample: str


# racecheck is many times slower, so it gets smaller samples.
SUITES = {
    "memcheck": {
        "lt": Suite("lt_tests", "Ours/*-*Descriptors*:*Refusals*", 2, "LT_SIDE=150 LT_CASES=6"),
        "routines": Suite("agreement_tests", "*", 1, "AGREEMENT_SIDE=140 AGREEMENT_CASES=2"),
        "gemm": Suite("builtin_tests", "*BuiltinGemm*:BuiltinEmulation.*", 3, "BUILTIN_CASES=20"),
    },
    "racecheck": {
        "lt": Suite("lt_tests", "Ours/*RandomProducts*", 2, "LT_SIDE=150 LT_CASES=6"),
        "routines": Suite("agreement_tests", "*", 4, "AGREEMENT_SIDE=70 AGREEMENT_CASES=1"),
        "gemm": Suite(
            "builtin_tests",
            "Types/BuiltinGemm*.Every*:*SharedTail*/f16:*SharedTail*/f64",
            7,
            "BUILTIN_CASES=20",
        ),
    },
}


@dataclass(frozen=True)
class Run:
    tool: str
    suite: str
    tier: str
    shard: int

    def __str__(self):
        return f"{self.tool}.{self.suite}.{self.tier}.{self.shard}"


def environment_for(tier):
    return os.environ | {
        "CUBLAS_LAZY_BACKEND": "builtin",
        "CUBLAS_LAZY_TIER": tier,
        # cuBLAS's own kernels fault under racecheck.
        "BUILTIN_ALONE": "1",
        # Only Hopper's pairs of blocks need more.
        "BUILTIN_SIDE": "300" if tier == "hopper" else "140",
    }


def is_clean(run, programs):
    suite = SUITES[run.tool][run.suite]
    started = time.monotonic()
    done = subprocess.run(
        [
            *f"env {suite.sample} GTEST_TOTAL_SHARDS={suite.shards}".split(),
            f"GTEST_SHARD_INDEX={run.shard}",
            *f"compute-sanitizer --tool {run.tool} --error-exitcode 1 --print-limit 5".split(),
            *"--report-api-errors no --kernel-name kns=cublas_lazy".split(),
            programs / suite.program,
            f"--gtest_filter={suite.tests}",
        ],
        env=environment_for(run.tier),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    summary = "; ".join(re.findall(r"(?:PASSED  \]|SUMMARY:) (.*?)\.?$", done.stdout, re.MULTILINE))
    verdict = "clean" if done.returncode == 0 else f"FAILED\n{done.stdout}"
    print(f"{run}: {summary}; {time.monotonic() - started:.0f} s; {verdict}", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="a build's bin folder")
    parser.add_argument("runs", nargs="?", default="", help="a regex for TOOL.SUITE.TIER.SHARD")
    parser.add_argument("--jobs", type=int, default=8, help="how many runs share the GPU")
    arguments = parser.parse_args()
    every_run = [
        Run(tool, name, tier, shard)
        for tool, suites in SUITES.items()
        for name, suite in suites.items()
        for tier in TIERS
        for shard in range(suite.shards)
    ]
    runs = [run for run in every_run if re.search(arguments.runs, str(run))]
    if not runs:
        parser.error(f"no run matches {arguments.runs}")
    for tier in {run.tier for run in runs}:
        warm = [arguments.programs / "cublas-lazy", "warm"]
        subprocess.run(warm, env=environment_for(tier), stdout=subprocess.DEVNULL, check=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda run: is_clean(run, arguments.programs), runs))
    sys.exit(0 if all(results) else 1)


main()
