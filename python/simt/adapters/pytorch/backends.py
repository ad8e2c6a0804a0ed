"""Keeps PyTorch away from cuDNN, fused attention and NVML, which need a real GPU."""

import torch
from torch.backends import ContextProp


def _keep_cudnn_off() -> None:
    """Scripts often turn cuDNN on. Without it, RNNs, batch norm and the like take PyTorch's general forms."""
    torch._C._set_cudnn_enabled(False)
    torch._C._set_cudnn_enabled = lambda enabled: None
    type(torch.backends.cudnn).enabled = ContextProp(torch._C._get_cudnn_enabled, torch._C._set_cudnn_enabled)


def _keep_attention_unfused() -> None:
    """Whichever kernel a script asks for with `sdpa_kernel`, it gets the one that is made of plain operators."""
    for kernel in ("flash", "mem_efficient", "cudnn", "math"):
        setter = f"_set_sdp_use_{kernel}"
        getattr(torch._C, setter)(kernel == "math")
        setattr(torch._C, setter, lambda enabled: None)


def install() -> None:
    _keep_cudnn_off()
    _keep_attention_unfused()
    # NVML would count the machine's real GPUs. When it fails, PyTorch asks the runtime.
    torch.cuda._device_count_nvml = lambda: -1
