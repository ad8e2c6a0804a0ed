"""Inductor, the compiler behind `torch.compile`, which has an autotuner and a kernel launcher of its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from simt.adapters.triton import benchmarks, compiler


def patch_config(config: Any) -> None:
    # A saved choice would keep `check` from seeing the other configurations.
    config.autotune_local_cache = config.autotune_remote_cache = False


def patch_benchmarking(benchmarking: Any) -> None:
    def benchmark_gpu(_: Any, function: Callable[[], Any], return_mode: str = "min", **ignored: Any) -> Any:
        return benchmarks.summarise(benchmarks.run_trial(function), None, return_mode)

    benchmarking.TritonBenchmarker.benchmark_gpu = benchmarking.InductorBenchmarker.benchmark_gpu = benchmark_gpu


def patch_static_launcher(launcher: Any) -> None:
    kernel_class = launcher.StaticallyLaunchedCudaKernel
    load = kernel_class.load_kernel

    def load_kernel(kernel: Any, device: int) -> None:
        if kernel.cubin_path is not None:
            compiler.note_if_mma_replaces_wgmma(Path(kernel.cubin_path).read_bytes())
        load(kernel, device)

    kernel_class.load_kernel = load_kernel
