"""CPU tensors over the memory of CUDA tensors."""

from typing import Any

import torch

from simt.library_call import Access, HostAccess, Operand

CPU = torch.device("cpu")


class Layout:
    """Where a CUDA tensor's elements are. It does not keep the tensor alive, just as a captured kernel does not."""

    def __init__(self, tensor: Any) -> None:
        self.dtype = tensor.dtype
        self.shape: tuple[int, ...] = tensor.shape
        self.strides: tuple[int, ...] = tensor.stride()
        self.address: int = tensor.data_ptr()
        self.offset: int = tensor.storage_offset()
        self.storage_bytes: int = tensor.untyped_storage().nbytes()
        self.is_conj: bool = tensor.is_conj()
        self.is_neg: bool = tensor.is_neg()

    def operand(self, name: str, access: Access) -> Operand:
        width = item = self.dtype.itemsize
        dimensions = []
        for stride, count in sorted(zip(self.strides, self.shape, strict=True)):
            if stride * item == width:
                width *= count
            elif stride != 0 and count != 1:
                dimensions.append((count, stride * item))
        return Operand(name, self.address, width, dimensions, access)

    def blank(self, device: Any) -> Any:
        """A new tensor of this shape on another device."""
        return torch.empty_strided(self.shape, self.strides, dtype=self.dtype, device=device)


class HostTensors:
    """The CPU tensors of one library call, which are valid until it ends."""

    def __init__(self, access: HostAccess) -> None:
        self._access = access
        # Views of one storage must share one here too, for PyTorch to refuse an output that overlaps an input.
        self._storages: dict[int, Any] = {}

    def map(self, layout: Layout, name: str, access: Access) -> Any:
        if 0 in layout.shape:
            return layout.blank(CPU)
        base = self._access.map(layout.operand(name, access)) - layout.offset * layout.dtype.itemsize
        storage = self._storages.get(base)
        if storage is None or storage.nbytes() < layout.storage_bytes:
            storage = torch._C._construct_storage_from_data_pointer(base, CPU, layout.storage_bytes)
            self._storages[base] = storage
        tensor = torch.empty(0, dtype=layout.dtype, device=CPU)
        tensor.set_(storage, layout.offset, layout.shape, layout.strides)
        torch._C._set_conj(tensor, layout.is_conj)
        torch._C._set_neg(tensor, layout.is_neg)
        return tensor

    def store(self, layout: Layout, values: Any) -> None:
        self.map(layout, "the result", Access.WRITE).copy_(values)
