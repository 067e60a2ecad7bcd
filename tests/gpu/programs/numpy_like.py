"""Work for the frameworks that follow NumPy."""

import time

import numpy


def random(module, *shape, dtype="float64"):
    numbers = numpy.random.default_rng(sum(shape)).standard_normal((2, *shape))
    is_complex = dtype.startswith("complex")
    return module.asarray(
        (numbers[0] + 1j * numbers[1] if is_complex else numbers[0]).astype(dtype)
    )


def products(module, dtypes):
    results = []
    for dtype in dtypes:
        a, b = random(module, 6, 300, 500, dtype=dtype), random(module, 6, 500, 200, dtype=dtype)
        results += [a[0] @ b[0], a @ b, a[0].T @ a[1], a[0] @ b[0, :, 0], a[0, 0] @ a[0, 0]]
    return results


def factorisations(module):
    linalg = module.linalg
    results = []
    for dtype in ("float64", "complex128"):
        for shape in ((600, 600), (30, 20, 20)):
            a = random(module, *shape, dtype=dtype) + 4 * shape[-1] ** 0.5 * module.eye(shape[-1])
            positive = a @ a.conj().swapaxes(-1, -2)
            results += [
                linalg.solve(a, random(module, *shape[:-1], 5, dtype=dtype)),
                linalg.inv(a),
                linalg.slogdet(a)[1],
                linalg.cholesky(positive),
                abs(linalg.qr(a)[1]),
                linalg.eigvalsh(positive),
                linalg.svd(a, compute_uv=False),
            ]
    return results


def products_a_second(module, size, count):
    a = random(module, size, size, dtype="float32")
    float((a @ a)[0, 0])
    started = time.perf_counter()
    for _ in range(count):
        product = a @ a
    float(product[0, 0])
    return count / (time.perf_counter() - started)
