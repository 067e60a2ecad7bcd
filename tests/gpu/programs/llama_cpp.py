"""llama.cpp gives the same perplexity on the builtin backend. The speeds are printed, not judged.

The model has random weights in f16, which llama.cpp multiplies with cuBLAS. Its CUDA build must be
on the PATH. One for a major that the node lacks is compared with itself on the CPU.

usage: llama_cpp.py PATH/TO/cublas-lazy
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from builtin import is_ours, libraries_of, print_speeds, require_gpu, skip

require_gpu()
if shutil.which("llama-perplexity") is None:
    skip("llama.cpp is not on the PATH")
try:
    import gguf
    import numpy
except ImportError as error:
    skip(f"a package is missing: {error}; pip install gguf")

WIDTH, HIDDEN, HEADS, LAYERS, VOCABULARY = 2048, 5632, 16, 4, 8192
# What a CUDA build has for the CPU is slow.
SHORT = ("--chunks", "1", "--ctx-size", "256")


def add_vocabulary(writer):
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    kinds = [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256]
    others = range(len(tokens), VOCABULARY)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens + [f"word{number}" for number in others])
    writer.add_token_types(kinds + [gguf.TokenType.NORMAL] * len(others))
    writer.add_token_scores([0.0] * VOCABULARY)


def write_model(path):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_block_count(LAYERS)
    writer.add_layer_norm_rms_eps(1e-5)
    add_vocabulary(writer)
    random = numpy.random.default_rng(1)

    def add(name, rows, columns):
        weights = random.standard_normal((rows, columns), numpy.float32) / columns**0.5
        writer.add_tensor(f"{name}.weight", weights.astype(numpy.float16))

    def add_norm(name):
        writer.add_tensor(f"{name}.weight", numpy.ones(WIDTH, numpy.float32))

    add("token_embd", VOCABULARY, WIDTH)
    for block in (f"blk.{layer}" for layer in range(LAYERS)):
        add_norm(f"{block}.attn_norm")
        add_norm(f"{block}.ffn_norm")
        for part in ("q", "k", "v", "output"):
            add(f"{block}.attn_{part}", WIDTH, WIDTH)
        add(f"{block}.ffn_gate", HIDDEN, WIDTH)
        add(f"{block}.ffn_up", HIDDEN, WIDTH)
        add(f"{block}.ffn_down", WIDTH, HIDDEN)
    add_norm("output_norm")
    add("output", VOCABULARY, WIDTH)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def output_of(command, backend):
    """Gives stdout and stderr, and checks whose libraries it had. With no backend it runs alone."""
    prefix = [sys.argv[1], "run", "--"] if backend else []
    environment = os.environ | {"CUBLAS_LAZY_BACKEND": backend}
    mapped = set()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        process = subprocess.Popen([*prefix, *command], env=environment, stdout=out, stderr=err)
        while process.poll() is None:
            mapped |= libraries_of(process)
            time.sleep(0.1)
        out.seek(0)
        err.seek(0)
        texts = out.read(), err.read()
    assert process.returncode == 0, texts
    owners = {"": {False}, "vendor": {False, True}, "builtin": {True}}[backend]
    assert {is_ours(library) for library in mapped} == owners, mapped
    return texts


def perplexity(model, backend, *options):
    command = ["llama-perplexity", "-m", model, "-f", __file__, *options]
    printed = "".join(output_of(command, backend))
    assert f"offloaded {LAYERS + 1}/{LAYERS + 1} layers" in printed, printed
    return perplexity_in(printed)


def perplexity_on_cpu(model):
    command = [sys.argv[1], "run", "llama-perplexity", "-m", model, "-f", __file__, *SHORT]
    command += ["--device", "none"]
    return perplexity_in(subprocess.check_output(command, stderr=subprocess.STDOUT, text=True))


def perplexity_in(printed):
    return float(re.search(r"Final estimate: PPL = ([\d.]+)", printed)[1])


def expect_alike(theirs, ours, backend):
    print(f"perplexity: {theirs}, and {ours} on {backend}; {ours / theirs - 1:+.4%}")
    assert abs(ours / theirs - 1) <= 0.001


def rates(model, backend):
    command = ["llama-bench", "-m", model, "-o", "json", "-r", "10"]
    return [row["samples_ts"] for row in json.loads(output_of(command, backend)[0])]


def compare_with_itself_alone(model):
    expect_alike(perplexity(model, ""), perplexity(model, "builtin"), "builtin")
    rounds = [[rates(model, backend) for backend in ("", "builtin")] for _ in range(5)]
    for row, name in enumerate(("a prompt of 512", "generating 128")):
        sides = ([rate for pair in rounds for rate in pair[side][row]] for side in (0, 1))
        print_speeds(name, "tokens/s", *sides)


with tempfile.TemporaryDirectory() as folder:
    model = str(Path(folder, "random.gguf"))
    write_model(model)
    alone = subprocess.run(["llama-perplexity", "--version"], capture_output=True, text=True)
    if alone.returncode == 0:
        compare_with_itself_alone(model)
    else:
        print("alone:", alone.stderr.strip())
        on_cpu = perplexity_on_cpu(model)
        for backend in ("vendor", "builtin"):
            expect_alike(on_cpu, perplexity(model, backend, *SHORT), backend)
