"""NVIDIA's cuSOLVER computes right on our stand-ins and the builtin backend.

usage: cusolver_under_run.py PATH/TO/cublas-lazy MAJOR
"""

import ctypes
import itertools
import os
import subprocess
import sys
from pathlib import Path


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


if not has_gpu():
    skip("this machine has no GPU")
try:
    import numpy as np
except ImportError as error:
    skip(f"a package is missing: {error}; pip install numpy")

TYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
ORDERS = (5, 70, 900)
LOWER, WITH_VECTORS = 0, 1
MAJOR = int(sys.argv[2])
CUSOLVER = f"libcusolver.so.{12 if MAJOR >= 13 else 11}"


def succeed(status):
    assert status == 0, status


class OnDevice:
    def __init__(self, array):
        self.array = np.array(array, order="F")
        self._as_parameter_ = ctypes.c_void_p()
        succeed(runtime.cudaMalloc(ctypes.byref(self._as_parameter_), self.size()))
        succeed(runtime.cudaMemcpy(self, self.array.ctypes, self.size(), 1))

    def size(self):
        return ctypes.c_size_t(self.array.nbytes)

    def get(self):
        succeed(runtime.cudaMemcpy(self.array.ctypes, self, self.size(), 2))
        return self.array.astype(np.complex128)


class Solver:
    """Each method gives what it started from, and the same rebuilt from its results."""

    def __init__(self, letter, order):
        self.letter, self.n, self.dtype = letter, order, TYPES[letter]
        self.real = np.finfo(self.dtype).dtype
        parts = np.random.default_rng(order).uniform(-1, 1, (2, order, order))
        self.a = (parts[0] + 1j * parts[1] if letter in "CZ" else parts[0]).astype(self.dtype)
        self.info = OnDevice(np.full(1, -7, np.int32))

    def call(self, name, *arguments):
        succeed(getattr(cusolver, f"cusolverDn{self.letter}{name}")(handle, *arguments))

    def workspace(self, name, *arguments):
        count = ctypes.c_int()
        self.call(f"{name}_bufferSize", *arguments, ctypes.byref(count))
        return OnDevice(np.zeros(count.value + 1, self.dtype)), count.value

    def getrf(self):
        n, a, pivots = self.n, OnDevice(self.a), OnDevice(np.zeros(self.n, np.int32))
        work, _ = self.workspace("getrf", n, n, a, n)
        self.call("getrf", n, n, a, n, work, pivots, self.info)
        swapped = self.a.copy()
        for row, pivot in enumerate(pivots.get().real.astype(int) - 1):
            swapped[[row, pivot]] = swapped[[pivot, row]]
        return swapped, (np.tril(a.get(), -1) + np.eye(n)) @ np.triu(a.get())

    def potrf(self):
        n, definite = self.n, self.a @ self.a.conj().T + np.eye(self.n, dtype=self.dtype)
        a = OnDevice(definite)
        self.call("potrf", LOWER, n, a, n, *self.workspace("potrf", LOWER, n, a, n), self.info)
        return definite, np.tril(a.get()) @ np.tril(a.get()).conj().T

    def geqrf(self):
        n, a, taus = self.n, OnDevice(self.a), OnDevice(np.zeros(self.n, self.dtype))
        self.call("geqrf", n, n, a, n, taus, *self.workspace("geqrf", n, n, a, n), self.info)
        upper = np.triu(a.get())
        name, arguments = "ungqr" if self.letter in "CZ" else "orgqr", (n, n, n, a, n, taus)
        self.call(name, *arguments, *self.workspace(name, *arguments), self.info)
        return self.a, a.get() @ upper

    def syevd(self):
        n, hermitian = self.n, self.a + self.a.conj().T
        a, values = OnDevice(hermitian), OnDevice(np.zeros(n, self.real))
        name = "heevd" if self.letter in "CZ" else "syevd"
        arguments = (WITH_VECTORS, LOWER, n, a, n, values)
        self.call(name, *arguments, *self.workspace(name, *arguments), self.info)
        assert np.allclose(values.get(), np.linalg.eigvalsh(hermitian), atol=1e-2)
        return hermitian, a.get() * values.get() @ a.get().conj().T

    def gesvd(self):
        n, every = self.n, ctypes.c_char(b"A")
        a, u, v = (OnDevice(self.a) for _ in range(3))
        values, spare = (OnDevice(np.zeros(n, self.real)) for _ in range(2))
        work = self.workspace("gesvd", n, n)
        self.call("gesvd", every, every, n, n, a, n, values, u, n, v, n, *work, spare, self.info)
        assert np.allclose(values.get(), np.linalg.svd(self.a, compute_uv=False), atol=1e-2)
        return self.a, u.get() * values.get() @ v.get()


def test():
    for letter, order in itertools.product(TYPES, ORDERS):
        for name in ("getrf", "potrf", "geqrf", "syevd", "gesvd"):
            solver = Solver(letter, order)
            given, rebuilt = getattr(solver, name)()
            error = np.linalg.norm(given - rebuilt) / np.linalg.norm(given)
            in_roundings = error / np.finfo(solver.dtype).eps
            print(f"{letter}{name} {order}: {in_roundings:.1f} eps", flush=True)
            assert solver.info.get() == 0 and in_roundings < 20 + order
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    assert all("stand-ins" in path for path in mapped if "libcublas" in path), mapped


if sys.argv[1] == "--worker":
    cusolver, runtime = ctypes.CDLL(CUSOLVER), ctypes.CDLL(f"libcudart.so.{MAJOR}")
    handle = ctypes.c_void_p()
    succeed(cusolver.cusolverDnCreate(ctypes.byref(handle)))
    test()
else:
    try:
        ctypes.CDLL(CUSOLVER)
    except OSError as error:
        skip(f"a package is missing: {error}; install CUDA {MAJOR}'s cuSOLVER")
    worker = [sys.argv[1], "run", "--", sys.executable, __file__, "--worker", str(MAJOR)]
    sys.exit(subprocess.call(worker, env=os.environ | {"CUBLAS_LAZY_BACKEND": "builtin"}))
