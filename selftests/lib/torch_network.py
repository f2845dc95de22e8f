# SPDX-License-Identifier: GPL-2.0-only
"""Runs a small convolutional network three times, and prints what PyTorch's profiler saw."""
import json

import pmupipe
import torch

torch.set_num_threads(2)
torch.manual_seed(1)
network = torch.nn.Sequential(
    torch.nn.Conv2d(3, 16, 3), torch.nn.ReLU(), torch.nn.MaxPool2d(2), torch.nn.Flatten(),
    torch.nn.Linear(16 * 31 * 31, 10)).eval()
pixels = torch.rand(4, 3, 64, 64)

with torch.no_grad(), torch.autograd.profiler.profile() as profile:
    for _ in range(3):
        with pmupipe.span("step"):
            result = network(pixels)

print(json.dumps({
    "runs": {event.key: event.count for event in profile.key_averages()},
    "result": result.flatten().tolist(),
    "threads": torch.get_num_threads(),
}, sort_keys=True))
