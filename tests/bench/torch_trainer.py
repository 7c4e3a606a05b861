"""Trains assay's network in PyTorch, and prints the positions a second of its faster first layer: HIDDEN.

The batch is ready in memory, which spares PyTorch the reading and shuffling that assay's time includes.
"""

import sys
import time

import torch
from torch.nn import functional

INPUTS, BATCH, STEPS = 960, 4096, 40
MEN = 22  # About the mean of self-play positions.


def rate(hidden: int, is_sparse: bool) -> float:
    rows = torch.randint(INPUTS, (2 * BATCH, MEN))
    dense = torch.zeros(2 * BATCH, INPUTS).scatter_(1, rows, 1.0)
    weights, bias = torch.nn.Parameter(0.05 * torch.randn(INPUTS, hidden)), torch.nn.Parameter(torch.zeros(hidden))
    output, targets = torch.nn.Linear(2 * hidden, 1), torch.rand(BATCH, 1)
    optimiser = torch.optim.AdamW([weights, bias, *output.parameters()], fused=True)
    started = time.perf_counter()
    for step in range(-3, STEPS):
        if step == 0:
            started = time.perf_counter()
        sums = functional.embedding_bag(rows, weights, mode="sum") if is_sparse else dense @ weights
        logits = output((sums + bias).clamp(0, 1).square().view(BATCH, -1))
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(logits, targets).backward()
        optimiser.step()
    return BATCH * STEPS / (time.perf_counter() - started)


print(max(rate(int(sys.argv[1]), is_sparse) for is_sparse in [True, False]))
