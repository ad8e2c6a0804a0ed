"""Autotuning and `do_bench`. They repeat a kernel hundreds of times to average out noise, and simt has none."""

import inspect
import math
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

from simt import runtime

_TUNING_NOTES = {
    "profile": "Autotuning chose by modelled time. Its trials are left out of this report.",
    "check": "Autotuning checked each configuration once and kept the first, which may not be a GPU's choice.",
}
_TUNING_NOTE = "Autotuning kept the first configuration that works. Under `simt profile` it chooses by modelled time."
_BENCH_NOTE = (
    "The times from do_bench are those of one simulated run. Under `simt profile` they are the modelled GPU's."
)
_NO_TIME_NOTE = (
    "do_bench returned nan for a function that launched no kernel: PyTorch's operators have no modelled time."
)

# What a trial scores when there is no modelled time. All of them tie, so every run makes the same choice.
_UNTIMED = 1.0

_trial_count = 0


def _milliseconds(function: Callable[[], Any]) -> float:
    import torch

    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda.synchronize()
    start.record()
    function()
    end.record()
    torch.cuda.synchronize()
    return float(start.elapsed_time(end))


def run_trial(function: Callable[[], Any], configuration: str = "") -> float:
    """Runs one of an autotuner's candidates once, and returns its score in milliseconds."""
    global _trial_count
    _trial_count += 1
    runtime.note(_TUNING_NOTES.get(runtime.verb(), _TUNING_NOTE))
    with runtime.autotuning_trial(configuration):
        time = _milliseconds(function)
    return time if runtime.verb() == "profile" else _UNTIMED


def summarise(time: float, quantiles: Sequence[float] | None, return_mode: str) -> float | list[float]:
    """What `do_bench` returns, given that every repetition would take the same time."""
    if quantiles is not None:
        return time if len(quantiles) == 1 else [time] * len(quantiles)
    return [time] if return_mode == "all" else time


def patch_autotuner(autotuner: Any) -> None:
    tuner_class = autotuner.Autotuner
    prune, bench = tuner_class.prune_configs, tuner_class._bench

    def start_tuning(tuner: Any, kwargs: dict[str, Any]) -> Any:
        tuner.has_working_config = False
        return prune(tuner, kwargs)

    def bench_once(tuner: Any, *args: Any, config: Any, **meta: Any) -> Any:
        if tuner.has_working_config and runtime.verb() not in ("check", "profile"):
            return [math.inf] * 3  # It is not even compiled.
        tuner.do_bench = lambda call, quantiles: [run_trial(call, str(config))] * len(quantiles)
        times = bench(tuner, *args, config=config, **meta)
        tuner.has_working_config |= math.isfinite(times[0])
        return times

    def tune_without_disk_cache(tuner: Any, key: Any, configs: Any, tune: Callable[[], None]) -> bool:
        # One verb's choice must not be reused under another.
        tune()
        return False

    tuner_class.has_working_config = False
    tuner_class.prune_configs = start_tuning
    tuner_class._bench = bench_once
    tuner_class.check_disk_cache = tune_without_disk_cache


def _benchmark(function: Callable[[], Any], grad_to_none: Iterable[Any] | None) -> float:
    def run() -> float:
        for tensor in grad_to_none or ():
            tensor.grad = None
        return _milliseconds(function)

    trials_before = _trial_count
    time = run()
    if runtime.verb() != "profile":
        runtime.note(_BENCH_NOTE)
        return time
    if _trial_count != trials_before:  # That time includes autotuning.
        time = run()
    if time == 0:  # Callers divide by it.
        runtime.note(_NO_TIME_NOTE)
        return math.nan
    return time


def patch_testing(testing: Any) -> None:
    def replace(original: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(original)
        def do_bench(*args: Any, **kwargs: Any) -> float | list[float]:
            call = inspect.signature(original).bind(*args, **kwargs)
            call.apply_defaults()
            given = call.arguments
            return summarise(_benchmark(given["fn"], given["grad_to_none"]), given["quantiles"], given["return_mode"])

        return do_bench

    testing.do_bench = replace(testing.do_bench)
    testing.do_bench_cudagraph = replace(testing.do_bench_cudagraph)
