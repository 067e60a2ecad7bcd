"""A framework gives the same results on the builtin backend. The speeds are printed, not judged.

Wheels name their libraries by run path and by full path, which `run` cannot steer. So the stand-ins
are preloaded, and take the place of NVIDIA's files in a mirror of its Python packages.

usage: frameworks.py torch|cupy|jax FOLDER/OF/STAND-INS
"""

import importlib
import importlib.util
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from builtin import builtin_environment, is_ours, libraries_of, print_speeds, require_gpu, skip

ROUNDS = 7


def serve(framework):
    """Calls the functions that it is asked for. Libraries may print, so stdout goes to stderr."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    work = importlib.import_module(f"work_for_{framework}")
    pickle.dump((work.TOLERANCES, work.TIMED), answers)
    answers.flush()
    for line in sys.stdin:
        pickle.dump(getattr(work, line.strip())(), answers)
        answers.flush()


def tell(worker, name):
    worker.stdin.write(f"{name}\n".encode())
    worker.stdin.flush()


def error_between(theirs, ours):
    """Relative to the greatest element. NaN is an error of any size."""
    assert theirs.shape == ours.shape
    return float(abs(ours - theirs).max() / abs(theirs).max())


def compare(alone, builtin):
    pickle.load(alone.stdout)
    tolerances, timed = pickle.load(builtin.stdout)
    failed = []
    for name, tolerance in tolerances.items():
        for worker in (alone, builtin):
            tell(worker, name)
        theirs, ours = (pickle.load(worker.stdout) for worker in (alone, builtin))
        errors = [error_between(*pair) for pair in zip(theirs, ours, strict=True)]
        print(f"{name}: {len(errors)} results differ by at most {max(errors):.1e}")
        failed += [(name, i, error) for i, error in enumerate(errors) if not error <= tolerance]
    for name in timed:
        rates = {alone: [], builtin: []}
        for worker in [alone, builtin] * ROUNDS:
            tell(worker, name)
            rates[worker].append(pickle.load(worker.stdout))
        print_speeds(name, "steps/s", *rates.values())
    assert not failed, failed
    assert not any(map(is_ours, libraries_of(alone)))
    mapped = libraries_of(builtin)
    assert mapped
    assert all(map(is_ours, mapped)), mapped
    print("mapped:", *sorted(library.name for library in mapped))


def mirror_with(stand_ins, folder):
    """Gives the environment for it."""
    spec = importlib.util.find_spec("nvidia")
    for packages in spec.submodule_search_locations if spec else ():
        shutil.copytree(packages, folder / "nvidia", copy_function=os.symlink, dirs_exist_ok=True)
    for stand_in in stand_ins:
        for link in list(folder.rglob(stand_in.name)):
            link.unlink()
            link.symlink_to(stand_in)
    path = os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))
    return builtin_environment() | {"LD_PRELOAD": " ".join(map(str, stand_ins)), "PYTHONPATH": path}


def test(framework, stand_ins):
    require_gpu()
    if importlib.util.find_spec(framework) is None:
        skip(f"{framework} is not installed")
    program = [sys.executable, __file__, framework, "--serve"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryDirectory() as mirror,
        subprocess.Popen(program, **pipes) as alone,
        subprocess.Popen(program, env=mirror_with(stand_ins, Path(mirror)), **pipes) as builtin,
    ):
        compare(alone, builtin)


if sys.argv[2] == "--serve":
    serve(sys.argv[1])
else:
    test(sys.argv[1], list(Path(sys.argv[2]).resolve().glob("*/lib*.so.*")))
