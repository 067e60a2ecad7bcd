"""CTranslate2's wheel asks for cuBLAS 12. On a node without it, it computes only under `run`.

usage: ctranslate2_under_run.py PATH/TO/cublas-lazy run
"""

import json
import os
import subprocess
import sys
import tempfile


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


try:
    import ctranslate2
    import numpy as np
except ImportError as error:
    skip(f"a package is missing: {error}; pip install ctranslate2")

WIDTH = 128
WORDS = 256
# The largest error of a logit, as a share of the largest logit.
BOUNDS = {"float32": 1e-5, "float16": 5e-3, "bfloat16": 3e-2, "int8_float32": 5e-2}


def write_model(folder):
    """A decoder of two layers, with seeded random weights."""
    random = np.random.default_rng(1)

    def weights(*shape):
        return (random.standard_normal(shape) / shape[-1] ** 0.5).astype(np.float32)

    def fill(norm, *linears):
        norm.gamma, norm.beta = np.ones(WIDTH, np.float32), weights(WIDTH)
        for linear, rows, columns in linears:
            linear.weight, linear.bias = weights(rows, columns), weights(rows)

    spec = ctranslate2.specs.TransformerDecoderModelSpec.from_config(2, 4)
    spec.register_vocabulary(["<unk>", "<s>", "</s>", *(f"w{i}" for i in range(3, WORDS))])
    decoder = spec.decoder
    decoder.embeddings.weight = weights(WORDS, WIDTH)
    fill(decoder.layer_norm, (decoder.projection, WORDS, WIDTH))
    for layer in decoder.layer:
        inner, outer = layer.self_attention.linear
        fill(layer.self_attention.layer_norm, (inner, 3 * WIDTH, WIDTH), (outer, WIDTH, WIDTH))
        ffn = layer.ffn
        fill(ffn.layer_norm, (ffn.linear_0, 4 * WIDTH, WIDTH), (ffn.linear_1, WIDTH, 4 * WIDTH))
    spec.validate()
    spec.optimize()
    spec.save(folder)


def results(folder, device, compute_type):
    generator = ctranslate2.Generator(folder, device=device, compute_type=compute_type)
    logits = generator.forward_batch(np.random.default_rng(2).integers(3, WORDS, (3, 24)).tolist())
    logits = logits.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
    words = generator.generate_batch([["<s>", "w7", "w9"]], max_length=16)[0].sequences[0]
    return np.array(logits), words


def compare_with_cpu(folder):
    expected, expected_words = results(folder, "cpu", "float32")
    errors = {}
    for compute_type in BOUNDS:
        logits, words = results(folder, "cuda", compute_type)
        errors[compute_type] = float(abs(logits - expected).max() / abs(expected).max())
        assert compute_type != "float32" or words == expected_words
    print(json.dumps(errors))


def test(run):
    if ctranslate2.get_cuda_device_count() == 0:
        skip("this machine has no GPU")
    with tempfile.TemporaryDirectory() as folder:
        write_model(folder)
        program = [sys.executable, __file__, "--model", folder]
        alone = subprocess.run(program, capture_output=True, text=True)
        if alone.returncode == 0:
            skip("this node has the cuBLAS that it asks for")
        print(f"CTranslate2 {ctranslate2.__version__} alone:", alone.stderr.splitlines()[-1])
        assert "libcublas.so.12" in alone.stderr
        for backend in ("vendor", "builtin"):
            environment = {**os.environ, "CUBLAS_LAZY_BACKEND": backend}
            errors = json.loads(subprocess.check_output([*run, "--", *program], env=environment))
            print(f"under run, on {backend}:", errors)
            assert all(errors[name] <= bound for name, bound in BOUNDS.items())


if __name__ == "__main__":
    if sys.argv[1] == "--model":
        compare_with_cpu(sys.argv[2])
    else:
        test(sys.argv[1:])
