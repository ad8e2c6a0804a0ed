"""Measures the share of PyTorch's own operator samples (OpInfo) that pass on device="cuda".

Run it as `simt run tools/opinfo.py -- [OPTIONS]`, with PyTorch and expecttest installed. A sample passes if its results
are on the device and agree with those of the same inputs on the CPU. Results that are random or unwritten need only
agree in shape and type.
"""

import argparse
import itertools
import re
import warnings
from collections import Counter
from typing import Any

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map


class RandomWatch(TorchDispatchMode):  # type: ignore[misc]
    saw_random_operator = False

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.saw_random_operator |= torch.Tag.nondeterministic_seeded in operator.tags
        return operator(*args, **(kwargs or {}))


def on_cpu(value: Any) -> Any:
    """A tensor keeps its strides and the rest of its storage, on which some operators depend."""
    if isinstance(value, str | torch.device) and str(value).startswith("cuda"):
        return "cpu"
    if not isinstance(value, torch.Tensor):
        return value
    if value.layout != torch.strided or value.is_conj() or value.is_neg():
        return value.detach().cpu().requires_grad_(value.requires_grad)
    storage = value.untyped_storage().cpu()
    copy = torch.empty(0, dtype=value.dtype).set_(storage, value.storage_offset(), value.shape, value.stride())
    return copy.requires_grad_(value.requires_grad)


def tensors_in(tree: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def evaluate(op: Any, arguments: Any) -> tuple[Any, Any]:
    """The operator's result, and the gradients of its sum with respect to any inputs that ask for them."""
    args, kwargs = arguments
    result = op(*args, **kwargs)
    inputs = [tensor for tensor in tensors_in(arguments) if tensor.requires_grad]
    sums = [tensor.sum().abs() for tensor in tensors_in(result) if tensor.requires_grad]
    return result, torch.autograd.grad(sums, inputs, allow_unused=True) if inputs and sums else ()


def check_sample(op: Any, sample: Any) -> None:
    arguments = ((sample.input, *sample.args), sample.kwargs)
    cpu_arguments = tree_map(on_cpu, arguments)
    actual = evaluate(op, arguments)
    with RandomWatch() as watch:
        expected = evaluate(op, cpu_arguments)
    is_on_device = isinstance(sample.input, torch.Tensor) and sample.input.is_cuda
    if is_on_device and "cpu" not in map(str, tree_leaves(sample.kwargs.get("device", ""))) and op.name != "to":
        assert all(tensor.is_cuda for tensor in tensors_in(actual[0])), "a result is not on the device"
    try:
        torch.testing.assert_close(actual, expected, equal_nan=True, check_device=False, rtol=1e-4, atol=1e-4)
    except AssertionError:
        if not watch.saw_random_operator and not re.search("empty|resize", op.name):
            raise
        assert [(t.shape, t.dtype) for t in tensors_in(actual)] == [(t.shape, t.dtype) for t in tensors_in(expected)]


def measure(op: Any, dtype: Any, options: argparse.Namespace) -> Counter[str]:
    """Counts the samples by their error, which is empty for those that pass."""
    outcomes: Counter[str] = Counter()

    def count(error: Exception) -> None:
        outcomes[f"{type(error).__name__}: {str(error).strip()}".splitlines()[0][:160]] += 1

    differentiates = options.backward and op.supports_autograd and dtype in op.supported_backward_dtypes("cuda")
    try:
        for sample in itertools.islice(op.sample_inputs("cuda", dtype, differentiates), options.samples):
            try:
                check_sample(op, sample)
                outcomes[""] += 1
            except Exception as error:
                count(error)
    except Exception as error:
        count(error)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the operators whose names have a match")
    parser.add_argument("--samples", type=int, help="at most this many for each operator")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--backward", action="store_true", help="compare gradients too")
    options = parser.parse_args()
    dtype = getattr(torch, options.dtype)
    warnings.simplefilter("ignore")

    ops = [op for op in op_db if dtype in op.supported_dtypes("cuda") and re.search(options.pattern, op.full_name)]
    passed = total = clean_ops = 0
    for op in ops:
        outcomes = measure(op, dtype, options)
        total += outcomes.total()
        passed += outcomes.pop("", 0)
        clean_ops += not outcomes
        for error, count in outcomes.items():
            print(f"{op.full_name}: {count} x {error}", flush=True)
    print(f"{passed} of {total} samples pass ({passed / max(total, 1):.2%}), as do {clean_ops} of {len(ops)} operators")


if __name__ == "__main__":
    main()
