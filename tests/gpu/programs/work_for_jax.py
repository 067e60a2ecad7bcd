"""XLA would otherwise multiply with kernels of its own wherever those are faster."""

import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["XLA_FLAGS"] = "--xla_gpu_enable_triton_gemm=false"

import jax
import numpy
from jax import numpy as jnp
from numpy_like import factorisations, products, products_a_second, random

jax.config.update("jax_enable_x64", True)
assert jax.default_backend() == "gpu"

# By default it permits TF32.
TOLERANCES = {"matmul": 3e-3, "gradients": 1e-2, "linalg": 1e-9}
# XLA picks its algorithms by timing them.
REPEATABLE = ()
TIMED = ("small_products", "large_products")


def arrays(results):
    return [numpy.asarray(result).astype("complex128") for result in results]


def matmul():
    return arrays(products(jnp, ("float32", "float16", "float64", "complex64")))


def loss(parameters, x):
    first, first_bias, second, second_bias = parameters
    hidden = jax.nn.gelu(x @ first + first_bias)
    return jnp.square(jax.nn.relu(hidden @ second + second_bias)).mean()


def gradients():
    shapes = (512, 256), (256,), (256, 64), (64,)
    parameters = [random(jnp, *shape, dtype="float32") / 16 for shape in shapes]
    value, found = jax.jit(jax.value_and_grad(loss))(
        parameters, random(jnp, 128, 512, dtype="float32")
    )
    return arrays([value, *found])


def linalg():
    return arrays(factorisations(jnp))


def small_products():
    return products_a_second(jnp, 64, 2000)


def large_products():
    return products_a_second(jnp, 4096, 20)
