"""Computes an operator on 16-bit floats in 32 bits, where the CPU has no kernel for them or a very slow one."""

from collections.abc import Callable
from typing import Any

import torch

from simt.adapters.pytorch.operator import Operator
from simt.library_call import Access

_WIDER = {torch.float16: torch.float32, torch.bfloat16: torch.float32, torch.complex32: torch.complex64}
# The others are widened only if the CPU says that it lacks the type.
_ALWAYS_WIDENED = {
    *("addbmm", "addmm", "baddbmm", "bmm", "mm", "_convolution", "convolution", "convolution_backward"),
    *("_fft_c2c", "_fft_c2r", "_fft_r2c"),
}

Apply = Callable[[dict[str, Any]], list[Any]]


def compute(operator: Operator, values: dict[str, Any], apply: Apply) -> list[Any]:
    types = {value.dtype for value in values.values() if isinstance(value, torch.Tensor)}
    narrow = types & _WIDER.keys()
    if narrow and len(types) == 1 and operator.name in _ALWAYS_WIDENED and "out_dtype" not in values:
        return _widened(operator, values, apply, *narrow)
    try:
        return apply(values)
    except NotImplementedError:
        if len(narrow) != 1:
            raise
        return _widened(operator, values, apply, *narrow)


def _converted(value: Any, types: dict[Any, Any]) -> Any:
    return value.to(types[value.dtype]) if isinstance(value, torch.Tensor) and value.dtype in types else value


def _widened(operator: Operator, values: dict[str, Any], apply: Apply, narrow: Any) -> list[Any]:
    wide = {name: _converted(value, _WIDER) for name, value in values.items()}
    results = apply(wide)
    for name, value in values.items():
        parameter = operator.parameters[name]
        if wide[name] is not value and Access.WRITE in parameter.access and not parameter.is_out:
            value.copy_(wide[name])
    narrower = {torch.float32: narrow.to_real(), torch.complex64: torch.complex32}
    return [_converted(result, narrower) for result in results]
