"""Under `run`, PyTorch keeps its own libraries and results. The speeds are printed, not judged.

usage: pytorch_under_run.py PATH/TO/cublas-lazy run
"""

import hashlib
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


try:
    import torch
except ImportError as error:
    skip(f"a package is missing: {error}; pip install torch")

CASES = {
    "f32 4096": (torch.float32, 4096, 20),
    "f16 4096": (torch.float16, 4096, 100),
    "f32 64": (torch.float32, 64, 1000),
}


def multiply(case):
    dtype, size, calls = CASES[case]
    torch.manual_seed(1)
    a, b = (torch.randn(size, size, device="cuda", dtype=dtype) for _ in range(2))
    digest = hashlib.sha256((a @ b)[:64].cpu().numpy()).hexdigest()
    started = time.perf_counter()
    for _ in range(calls):
        a @ b
    torch.cuda.synchronize()
    seconds = time.perf_counter() - started
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    libraries = sorted(path for path in mapped if "libcublas" in path or "libcudart" in path)
    return {"us": seconds / calls * 1e6, "digest": digest, "libraries": libraries}


def ask(worker, case):
    print(case, file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def test(run):
    program = [sys.executable, __file__, "--worker"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(program, **pipes) as alone,
        subprocess.Popen([*run, "--", *program], **pipes) as under_run,
    ):
        for case in CASES:
            rounds = [(ask(alone, case), ask(under_run, case)) for _ in range(15)]
            theirs, ours = rounds[-1]
            assert ours["digest"] == theirs["digest"]
            assert ours["libraries"] == theirs["libraries"], ours["libraries"]
            before, after = (
                statistics.median(pair[side]["us"] for pair in rounds) for side in (0, 1)
            )
            print(f"{case}: {before:.1f} us alone, {after:.1f} under run; {before / after:.3f}x")


if not torch.cuda.is_available():
    skip("this machine has no GPU")
elif sys.argv[1] == "--worker":
    for line in sys.stdin:
        print(json.dumps(multiply(line.strip())), flush=True)
else:
    test(sys.argv[1:])
