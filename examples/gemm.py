"""A program that needs CUDA 12's libraries, or those of the major that is its argument.

Nothing in it knows of cublas_lazy.
"""

import sys
from ctypes import CDLL, byref, c_float, c_size_t, c_void_p, sizeof

N = 32
NO_TRANSPOSE, TO_DEVICE, TO_HOST = 0, 1, 2

major = sys.argv[1] if len(sys.argv) > 1 else "12"
if sys.platform == "win32":
    cublas = CDLL(f"cublas64_{major}.dll")
    runtime = CDLL(f"cudart64_{major.replace('11', '110')}.dll")
else:
    cublas = CDLL(f"libcublas.so.{major}")
    runtime = CDLL(f"libcudart.so.{major.replace('11', '11.0')}")


def check(status: int) -> None:
    if status != 0:
        sys.exit(f"a CUDA call failed with status {status}")


# Small whole numbers, so that the product is exact.
a = (c_float * N**2)(*(i % 7 - 3 for i in range(N**2)))
c = (c_float * N**2)()
size = c_size_t(sizeof(a))
handle, device_a, device_c = c_void_p(), c_void_p(), c_void_p()

check(cublas.cublasCreate_v2(byref(handle)))
check(runtime.cudaMalloc(byref(device_a), size))
check(runtime.cudaMalloc(byref(device_c), size))
check(runtime.cudaMemcpy(device_a, a, size, TO_DEVICE))
shape = (NO_TRANSPOSE, NO_TRANSPOSE, N, N, N)
one, zero = byref(c_float(1)), byref(c_float(0))
check(cublas.cublasSgemm_v2(handle, *shape, one, device_a, N, device_a, N, zero, device_c, N))
check(runtime.cudaMemcpy(c, device_c, size, TO_HOST))

expected = [sum(a[i + p * N] * a[p + j * N] for p in range(N)) for j in range(N) for i in range(N)]
wrong = sum(got != value for got, value in zip(c, expected))  # noqa: B905
print(f"CUDA {major}: {wrong} of {N**2} elements are wrong")
sys.exit(wrong != 0)
