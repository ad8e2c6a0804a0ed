"""Operators, and forms of them, that PyTorch implements only for CUDA. These take and return CPU tensors."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

aten = torch.ops.aten
Tensors = tuple[Any, ...]


def _biased(gates: Any, bias: Any) -> Any:
    return gates if bias is None else gates + bias


def _lstm_cell(
    input_gates: Any, hidden_gates: Any, cx: Any, input_bias: Any = None, hidden_bias: Any = None
) -> Tensors:
    i, f, g, o = (_biased(input_gates, input_bias) + _biased(hidden_gates, hidden_bias)).chunk(4, 1)
    i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
    cy = f * cx + i * g
    return o * cy.tanh(), cy, torch.cat([i, f, g, o], 1)


def _lstm_cell_backward(d_hy: Any, d_cy: Any, cx: Any, cy: Any, workspace: Any, has_bias: bool) -> Tensors:
    i, f, g, o = workspace.chunk(4, 1)
    d_hy, d_cy = (torch.zeros_like(cx) if gradient is None else gradient for gradient in (d_hy, d_cy))
    d_c = d_cy + aten.tanh_backward(d_hy * o, cy.tanh())
    d_gates = torch.cat(
        [
            aten.sigmoid_backward(d_c * g, i),
            aten.sigmoid_backward(d_c * cx, f),
            aten.tanh_backward(d_c * i, g),
            aten.sigmoid_backward(d_hy * cy.tanh(), o),
        ],
        1,
    )
    return d_gates, d_c * f, d_gates.sum(0) if has_bias else None


def _gru_cell(input_gates: Any, hidden_gates: Any, hx: Any, input_bias: Any = None, hidden_bias: Any = None) -> Tensors:
    input_r, input_z, input_n = _biased(input_gates, input_bias).chunk(3, 1)
    hidden_r, hidden_z, hidden_n = _biased(hidden_gates, hidden_bias).chunk(3, 1)
    r, z = (input_r + hidden_r).sigmoid(), (input_z + hidden_z).sigmoid()
    n = (input_n + r * hidden_n).tanh()
    return n + z * (hx - n), torch.cat([r, z, n, hx, hidden_n], 1)


def _gru_cell_backward(d_hy: Any, workspace: Any, has_bias: bool) -> Tensors:
    r, z, n, hx, hidden_n = workspace.chunk(5, 1)
    d_n = aten.tanh_backward(d_hy * (1 - z), n)
    d_r = aten.sigmoid_backward(d_n * hidden_n, r)
    d_z = aten.sigmoid_backward(d_hy * (hx - n), z)
    d_input, d_hidden = torch.cat([d_r, d_z, d_n], 1), torch.cat([d_r, d_z, d_n * r], 1)
    d_biases = (d_input.sum(0), d_hidden.sum(0)) if has_bias else (None, None)
    return d_input, d_hidden, d_hy * z, *d_biases


def _rms_norm_backward(d_y: Any, x: Any, shape: list[int], rstd: Any, weight: Any, wanted: list[bool]) -> Tensors:
    rstd = rstd.reshape(*x.shape[: -len(shape)], *[1] * len(shape))
    unit, d_y = x * rstd, d_y.to(rstd.dtype)
    d_unit = d_y if weight is None else d_y * weight
    d_x = rstd * (d_unit - unit * (d_unit * unit).mean(list(range(-len(shape), 0)), keepdim=True))
    d_weight = (d_y * unit).sum_to_size(shape).to(weight.dtype) if wanted[1] and weight is not None else None
    return d_x.to(x.dtype) if wanted[0] else None, d_weight


def _softmax(operator: Any, x: Any, dim: int, half_to_float: bool) -> Any:
    return operator(x.float() if half_to_float else x, dim, False)


def _softmax_backward(operator: Any, d_y: Any, y: Any, dim: int, input_dtype: Any) -> Any:
    return operator(d_y, y, dim, d_y.dtype).to(input_dtype)


def _product_as(operator: Any, *args: Any, **kwargs: Any) -> Any:
    """A matrix product whose last argument is the type of its result."""
    *matrices, dtype = args
    wide = torch.promote_types(dtype, torch.float32)
    return operator(*(matrix.to(wide) for matrix in matrices), **kwargs).to(dtype)


SUBSTITUTES: dict[str, Callable[..., Any]] = {
    "_thnn_fused_lstm_cell": _lstm_cell,
    "_thnn_fused_lstm_cell_backward_impl": _lstm_cell_backward,
    "_thnn_fused_gru_cell": _gru_cell,
    "_thnn_fused_gru_cell_backward": _gru_cell_backward,
    "_fused_rms_norm_backward": _rms_norm_backward,
    "_softmax": partial(_softmax, aten._softmax),
    "_log_softmax": partial(_softmax, aten._log_softmax),
    "_softmax_backward_data": partial(_softmax_backward, aten._softmax_backward_data),
    "_log_softmax_backward_data": partial(_softmax_backward, aten._log_softmax_backward_data),
    "mm.dtype": partial(_product_as, torch.mm),
    "bmm.dtype": partial(_product_as, torch.bmm),
    "addmm.dtype": partial(_product_as, torch.addmm),
    "baddbmm.dtype": partial(_product_as, torch.baddbmm),
}
