"""Each function of TOLERANCES gives arrays, and each of TIMED a rate.

Those of REPEATABLE give the same bits in every process that has the same libraries.
"""

import functools
import time

import torch
from torch import nn
from torch.nn import functional

TOLERANCES = {
    "matmul": 1e-5,
    "matmul_in_f16": 2e-3,
    "losses_in_f32": 1e-4,
    "losses_in_bf16": 3e-3,
    "linalg": 1e-9,
    "scaled_mm": 1e-2,
    "int_mm": 0,
    "convolutions": 3e-3,
    "graphs": 1e-5,
}
REPEATABLE = ("matmul", "matmul_in_f16")
TIMED = ("training_in_f32", "training_in_bf16")

WIDTH, LAYERS, TOKENS, BATCH, VOCABULARY = 512, 6, 256, 32, 8192


def arrays(*tensors):
    return [
        t.detach().to(torch.promote_types(t.dtype, torch.float64)).cpu().numpy() for t in tensors
    ]


def random(*shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(*shape, generator=generator, dtype=dtype).cuda()


def product(size, dtype):
    a, b = random(2, size, size, dtype=dtype)
    return (a @ b)[:64]


def matmul():
    return arrays(product(4096, torch.float32), product(64, torch.float32))


def matmul_in_f16():
    return arrays(product(4096, torch.float16))


class Training:
    """Learns to add 1 to each token."""

    def __init__(self, uses_autocast):
        torch.manual_seed(1)
        layers = [
            nn.TransformerEncoderLayer(
                WIDTH, 8, 4 * WIDTH, 0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(LAYERS)
        ]
        head = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY)
        self.model = nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), *layers, *head).cuda()
        self.optimiser = torch.optim.AdamW(self.model.parameters(), 3e-4, fused=True)
        self.batches = torch.randint(VOCABULARY - 1, (30, BATCH, TOKENS)).cuda()
        self.uses_autocast = uses_autocast

    def step(self, tokens):
        with torch.autocast("cuda", torch.bfloat16, enabled=self.uses_autocast):
            loss = functional.cross_entropy(self.model(tokens).flatten(0, 1), tokens.flatten() + 1)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return loss.detach()

    def losses(self):
        losses = torch.stack([self.step(tokens) for tokens in self.batches])
        assert losses[-1] < 0.9 * losses[0], losses
        return arrays(losses)

    def rate(self):
        torch.cuda.synchronize()
        started = time.perf_counter()
        for tokens in self.batches[:10]:
            self.step(tokens)
        torch.cuda.synchronize()
        return 10 / (time.perf_counter() - started)


training = functools.cache(Training)


def losses_in_f32():
    return training(False).losses()


def losses_in_bf16():
    return training(True).losses()


def training_in_f32():
    return training(False).rate()


def training_in_bf16():
    return training(True).rate()


def linalg():
    results = []
    for dtype in (torch.float64, torch.complex128):
        for shape in ((700, 700), (40, 24, 24)):
            a = random(*shape, dtype=dtype) + 3 * shape[-1] ** 0.5 * torch.eye(shape[-1]).cuda()
            b = random(*shape[:-1], 5, dtype=dtype)
            positive = a @ a.mH
            results += [
                torch.linalg.solve(a, b),
                torch.linalg.inv(a),
                torch.linalg.slogdet(a)[1],
                torch.linalg.cholesky(positive),
                torch.linalg.solve_triangular(a.triu(), b, upper=True),
                torch.linalg.qr(a).R.abs(),
                torch.linalg.lstsq(a[..., :20], b).solution,
                torch.linalg.eigvalsh(positive),
                torch.linalg.svdvals(a),
                torch.linalg.matrix_exp(a / shape[-1]),
            ]
    return arrays(*results)


def scaled_mm():
    a = random(512, 1024).to(torch.float8_e4m3fn)
    b = random(768, 1024).to(torch.float8_e4m3fn).t()
    one = torch.tensor(0.125).cuda()
    bias = random(768).bfloat16()
    by_row, by_column = random(512, 1).abs(), random(1, 768).abs()
    return arrays(
        torch._scaled_mm(a, b, one, one, out_dtype=torch.float32),
        torch._scaled_mm(a, b, one, one, bias, out_dtype=torch.bfloat16),
        torch._scaled_mm(a, b, one, one, out_dtype=torch.float16, use_fast_accum=True),
        torch._scaled_mm(a.to(torch.float8_e5m2), b, one, one, out_dtype=torch.bfloat16),
        torch._scaled_mm(a, b, by_row, by_column, out_dtype=torch.bfloat16),
    )


def int_mm():
    a, b = ((random(size, 512) * 30).to(torch.int8) for size in (256, 384))
    return arrays(torch._int_mm(a, b.t()))


def convolutions():
    results = []
    for uses_cudnn in (True, False):
        for dtype, size in ((torch.float32, 3), (torch.float32, 1), (torch.float16, 3)):
            image = random(8, 64, 32, 32).to(dtype).requires_grad_()
            weights = (random(96, 64, size, size) / 30).to(dtype).requires_grad_()
            with torch.backends.cudnn.flags(enabled=uses_cudnn, benchmark=True):
                output = functional.conv2d(image, weights, padding=size // 2)
                output.backward(random(*output.shape).to(dtype))
            results += [output, image.grad, weights.grad]
    return arrays(*results)


def graphs():
    torch.manual_seed(2)
    model = nn.Sequential(nn.Linear(4096, 256), nn.GELU(), nn.Linear(256, 64)).cuda()
    given = random(48, 4096)
    graphed = torch.cuda.make_graphed_callables(model, (given.clone().requires_grad_(),))
    results = []
    for factor in (1, -2):
        scaled = (given * factor).requires_grad_()
        output = graphed(scaled)
        output.square().sum().backward()
        results += arrays(output, scaled.grad, model[0].weight.grad)
    return results
