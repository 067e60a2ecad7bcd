"""After `enable`, plain Python runs CTranslate2, and PyTorch keeps the cuBLAS of its wheels.

For an environment with those two and our wheel, on a node without cuBLAS 12. It ends disabled.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ctranslate2_under_run import BOUNDS, ctranslate2, skip, write_model

HERE = Path(__file__).resolve().parent

TORCH = """
import hashlib, json, torch
torch.manual_seed(1)
a = torch.randn(1024, 1024, device="cuda")
products = [a @ a, torch.nn.functional.linear(a.half(), a.half(), a[0].half())]
digests = [hashlib.sha256(one.cpu().numpy().tobytes()).hexdigest() for one in products]
mapped = {line.split()[-1] for line in open("/proc/self/maps")}
own = sorted(path for path in mapped if path.endswith(("blas.so.13", "Lt.so.13", "cudart.so.13")))
print(json.dumps([digests, own]))
"""


def results_of(*parts, **settings):
    """One for each part, all from one process."""
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(parts)],
        cwd=HERE,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def command(action):
    subprocess.run([sys.executable, "-m", "cublas_lazy", action], check=True)


def expect_right(what, errors):
    print(f"CTranslate2 {what}:", errors)
    assert all(errors[name] <= bound for name, bound in BOUNDS.items())


def test(translation):
    alone = subprocess.run(
        [sys.executable, "-c", translation], cwd=HERE, capture_output=True, text=True
    )
    if alone.returncode == 0:
        skip("this node has the cuBLAS that it asks for")
    assert "libcublas.so.12" in alone.stderr, alone.stderr
    (torch_alone,) = results_of(TORCH)
    print("PyTorch alone:", torch_alone[1])

    expect_right(
        "after preload", *results_of("import cublas_lazy; cublas_lazy.preload(12)", translation)
    )
    command("enable")
    expect_right("enabled", *results_of(translation))
    expect_right("enabled, on builtin", *results_of(translation, CUBLAS_LAZY_BACKEND="builtin"))
    assert results_of(TORCH) == [torch_alone]
    for order in (1, -1):
        of_torch, errors = results_of(*[TORCH, translation][::order])[::order]
        expect_right("after PyTorch" if order == 1 else "before PyTorch", errors)
        assert of_torch == torch_alone, of_torch
    print("PyTorch gave the same bits from the same files")


for package in ("cublas_lazy", "torch"):
    if importlib.util.find_spec(package) is None:
        skip(f"a package is missing: {package}")
if ctranslate2.get_cuda_device_count() == 0:
    skip("this machine has no GPU")
with tempfile.TemporaryDirectory() as folder:
    write_model(folder)
    command("disable")
    try:
        test(f"import ctranslate2_under_run as test; test.compare_with_cpu({folder!r})")
    finally:
        command("disable")
