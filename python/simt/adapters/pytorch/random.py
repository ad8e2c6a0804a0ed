"""Random numbers for CUDA tensors. They come from the CPU's generator, but follow the CUDA generator's state."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

_OFFSET_STEP = 4  # A Philox offset must be a multiple of this.


@contextmanager
def seeded_from(generator: Any, device: Any) -> Iterator[None]:
    """Lends the CPU's generator a seed from a CUDA generator, or else the device's, and advances that generator.

    Seeding a CUDA generator or restoring its state thus repeats its numbers, and the CPU's own are left as they were.
    """
    generator = generator or torch.cuda.default_generators[device.index]
    if generator.device.type != "cuda":
        raise RuntimeError(f"Expected a 'cuda' device type for generator but found '{generator.device.type}'")
    offset = generator.get_offset()
    generator.set_offset(offset + _OFFSET_STEP)
    state = torch.default_generator.get_state()
    torch.default_generator.manual_seed(hash((generator.initial_seed(), offset)))
    try:
        yield
    finally:
        torch.default_generator.set_state(state)
