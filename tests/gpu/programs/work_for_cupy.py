"""CuPy has no automatic gradients, so those of a small network are written out."""

import cupy
from numpy_like import factorisations, products, products_a_second, random

TOLERANCES = {"matmul": 1e-5, "matmul_in_f16": 2e-3, "gradients": 1e-5, "linalg": 1e-9}
REPEATABLE = ("matmul", "matmul_in_f16")
TIMED = ("small_products", "large_products")


def arrays(results):
    return [result.get().astype("complex128") for result in results]


def matmul():
    return arrays(products(cupy, ("float32", "float64", "complex64", "complex128")))


def matmul_in_f16():
    return arrays(products(cupy, ("float16",)))


def gradients():
    x, first, second = (
        random(cupy, *shape, dtype="float32") / 16 for shape in ((128, 512), (512, 256), (256, 64))
    )
    hidden = cupy.tanh(x @ first)
    of_output = 2 * hidden @ second
    of_hidden = of_output @ second.T * (1 - hidden**2)
    return arrays([hidden.T @ of_output, x.T @ of_hidden, of_hidden @ first.T])


def linalg():
    return arrays(factorisations(cupy))


def small_products():
    return products_a_second(cupy, 64, 2000)


def large_products():
    return products_a_second(cupy, 4096, 20)
