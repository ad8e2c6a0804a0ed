"""Autograd works on threads of its own, so reports give that work the line which called `backward` or `grad`."""

import torch

from simt import runtime


def install() -> None:
    torch.autograd._engine_run_backward = runtime.sharing_line()(torch.autograd._engine_run_backward)
