"""Under `run` a framework keeps its own libraries, or computes the same on the builtin backend.

The speeds are printed, not judged.

usage: frameworks.py torch|cupy|jax PATH/TO/cublas-lazy
"""

import importlib
import importlib.util
import os
import pickle
import subprocess
import sys

from builtin import builtin_environment, is_ours, libraries_of, print_speeds, require_gpu, skip

ROUNDS = 15


def serve(framework):
    """Calls the functions that it is asked for. Libraries may print, so stdout goes to stderr."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    work = importlib.import_module(f"work_for_{framework}")
    pickle.dump((work.TOLERANCES, work.REPEATABLE, work.TIMED), answers)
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


def compare(alone, plain, builtin):
    workers = (alone, plain, builtin)
    *_, (tolerances, repeatable, timed) = [pickle.load(worker.stdout) for worker in workers]
    failed = []
    for name, tolerance in tolerances.items():
        for worker in workers:
            tell(worker, name)
        theirs, *under_run = (pickle.load(worker.stdout) for worker in workers)
        for how, ours in zip(("plain", "builtin"), under_run, strict=True):
            errors = [error_between(*pair) for pair in zip(theirs, ours, strict=True)]
            print(f"{name}, {how}: {len(errors)} results differ by at most {max(errors):.1e}")
            bound = 0 if how == "plain" and name in repeatable else tolerance
            failed += [(name, how, error) for error in errors if not error <= bound]
    for name in timed:
        rates = {worker: [] for worker in workers}
        for worker in workers * ROUNDS:
            tell(worker, name)
            rates[worker].append(pickle.load(worker.stdout))
        print_speeds(f"{name}, plain", "steps/s", rates[alone], rates[plain])
        print_speeds(f"{name}, builtin", "steps/s", rates[alone], rates[builtin])
    assert not failed, failed
    theirs, kept, ours = map(libraries_of, workers)
    print("mapped, plain:", *sorted(kept))
    print("mapped, builtin:", *sorted(ours))
    assert kept == theirs, theirs
    assert {is_ours(library) for library in theirs} == {False}
    assert {is_ours(library) for library in ours} == {True}


def test(framework, command):
    require_gpu()
    if importlib.util.find_spec(framework) is None:
        skip(f"{framework} is not installed")
    program = [sys.executable, __file__, framework, "--serve"]
    under_run = [command, "run", "--", *program]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen(program, **pipes) as alone,
        subprocess.Popen(under_run, **pipes) as plain,
        subprocess.Popen(under_run, env=builtin_environment(), **pipes) as builtin,
    ):
        compare(alone, plain, builtin)


if sys.argv[2] == "--serve":
    serve(sys.argv[1])
else:
    test(*sys.argv[1:])
