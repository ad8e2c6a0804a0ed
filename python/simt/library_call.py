"""Computing on the host over device memory, in a stream's order. This wraps src/api/library_call/library_call.h."""

import ctypes
import enum
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int32, c_uint32, c_uint64, c_void_p
from typing import NamedTuple

from simt import runtime


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2
    MAY_BE_UNWRITTEN = 4
    """The call only moves these bytes, or reads only some of them."""


class Operand(NamedTuple):
    """`width` contiguous bytes, repeated along each dimension, which is a count and a pitch in bytes."""

    name: str
    address: int
    width: int
    dimensions: Sequence[tuple[int, int]]
    access: Access


class _Dimension(ctypes.Structure):
    _fields_ = [("count", c_uint64), ("pitch", c_uint64)]


class _Operand(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("address", c_void_p),
        ("width", c_uint64),
        ("dimensions", POINTER(_Dimension)),
        ("dimension_count", c_uint32),
        ("access", c_uint32),
        ("alignment", c_uint32),
    ]


class _Call(ctypes.Structure):
    _fields_ = [
        ("library", c_char_p),
        ("function", c_char_p),
        ("stream", c_void_p),
        ("operands", POINTER(_Operand)),
        ("operand_count", c_uint32),
        ("line", c_int32),
        ("file", c_char_p),
    ]


_Compute = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
# A graph may run these at any time. They are never released, since that could come after Python has shut down.
_submitted: list[object] = []

_ERRORS = {
    1: "an operand is not in valid device memory",
    2: "invalid stream",
    3: "operation not permitted when stream is capturing",
    5: "out of memory",
    6: "initialization error",
}
_DEVICE_ERROR = 4


def _pack(operand: Operand) -> _Operand:
    count = len(operand.dimensions)
    dimensions = (_Dimension * count)(*(_Dimension(*each) for each in operand.dimensions))
    return _Operand(operand.name.encode(), operand.address, operand.width, dimensions, count, operand.access)


def _check(status: int, function: str) -> None:
    if status == 0:
        return
    if status == _DEVICE_ERROR:
        describe = runtime.library().cudaGetErrorString
        describe.restype = c_char_p
        raise RuntimeError(f"CUDA error: {describe(runtime.library().cudaDeviceSynchronize()).decode()}")
    raise RuntimeError(f"CUDA error in {function}: {_ERRORS.get(status, 'simt failed')}")


class HostAccess:
    """The host's access to device memory, during a call that its stream has reached."""

    def __init__(self, handle: int | None, function: str) -> None:
        self._handle = c_void_p(handle)
        self._function = function

    def map(self, operand: Operand) -> int:
        """Checks the operand, and returns its host address. The pitches are the same there."""
        host = c_void_p()
        _check(runtime.library().simt_library_map(self._handle, byref(_pack(operand)), byref(host)), self._function)
        return host.value or 0


class LibraryCall:
    def __init__(self, library: str, function: str, stream: int) -> None:
        self._function = function
        self._call = _Call(library.encode(), function.encode(), stream)

    @contextmanager
    def begin(self) -> Iterator[HostAccess]:
        """Waits for the stream, so that the caller can compute on its own thread."""
        handle = c_void_p()
        _check(runtime.library().simt_library_begin(byref(self._call), byref(handle)), self._function)
        try:
            yield HostAccess(handle.value, self._function)
        finally:
            status = runtime.library().simt_library_end(handle)
        _check(status, self._function)

    def submit(self, compute: Callable[[HostAccess], None]) -> None:
        """Queues or captures the call. `compute` runs on any thread, so nothing may wait for it with the GIL held."""
        callback = _Compute(lambda handle, _: compute(HostAccess(handle, self._function)))
        _submitted.append(callback)
        _check(runtime.library().simt_library_submit(byref(self._call), callback, None, None, 0), self._function)
