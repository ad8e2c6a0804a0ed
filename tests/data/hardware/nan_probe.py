#!/usr/bin/env python3
"""Prints nans.tsv: the bits that a GPU's floating-point instructions give for NaNs and invalid operations."""

import ctypes
import string
from collections.abc import Iterator, Sequence
from itertools import product

FORMATS = {"f64": (64, 52), "f32": (32, 23), "f16": (16, 10), "bf16": (16, 7)}  # All bits, and those of the fraction.
ROUNDINGS = (".rn", ".rz", ".rm", ".rp")
OPERAND_COUNTS = {"fma": 3, "mad": 3} | dict.fromkeys("add sub mul div min max copysign atom red".split(), 2)


def operand_values(type_: str, position: int) -> list[int]:
    """Quiet and signalling NaNs of both signs, whose payloads tell the position; then +-inf, 0, 1 and -1."""
    width, fraction = FORMATS[type_]
    minus, quiet = 1 << width - 1, 1 << fraction - 1
    infinity = minus - (1 << fraction)
    one = infinity >> 1 & infinity
    payload = (position + 1) * (1 << fraction - 4 | 1)
    nans = [sign | infinity | bit | payload for bit in (quiet, 0) for sign in (0, minus)]
    return [*nans, infinity, minus | infinity, 0, one, minus | one]


def instructions() -> Iterator[str]:
    for type_ in "f64", "f32":
        yield from (f"{op}.{type_}" for op in "add sub mul min max neg abs copysign rsqrt.approx".split())
        yield from (f"{op}{r}.{type_}" for op in "add sub mul fma mad div rcp sqrt".split() for r in ROUNDINGS)
        yield from (f"{op}.approx.ftz.{type_}" for op in ("rcp", "rsqrt"))
    yield from (f"{op}.ftz.f32" for op in "add mul fma.rn div.rn min max neg abs".split())
    yield from (f"{op}.f32" for op in "add.sat min.NaN max.NaN max.xorsign.abs div.approx div.full".split())
    yield from (f"{op}.approx.f32" for op in "rcp sqrt ex2 lg2 sin cos tanh".split())
    for type_ in "f16", "bf16":
        yield from (f"{op}.{type_}" for op in "add sub mul fma.rn fma.rn.relu min max min.NaN neg abs".split())
    for type_, op, space in product(FORMATS, ("atom", "red"), ("global", "shared")):
        yield f"{op}.{space}.add{'.noftz' if FORMATS[type_][0] == 16 else ''}.{type_}"
    for to, source in product(FORMATS, FORMATS):
        if to == source:
            yield from (f"cvt{r}i.{to}.{source}" for r in ROUNDINGS)
        if to == source or FORMATS[to][0] > FORMATS[source][0]:
            yield f"cvt.{to}.{source}"
        else:
            yield from (f"cvt{r}.{to}.{source}" for r in ROUNDINGS)
    yield from (f"cvt.rzi.{to}.{source}" for to in ("s16", "u16", "s32", "u32", "s64", "u64") for source in FORMATS)
    yield from "cvt.ftz.f64.f32 cvt.ftz.f32.f32 cvt.ftz.f32.f16 cvt.ftz.f32.bf16 cvt.rn.ftz.f32.f64".split()
    yield from "cvt.sat.f64.f64 cvt.sat.f32.f32 cvt.sat.f64.f32 cvt.rn.sat.f32.f64 cvt.rni.ftz.f32.f32".split()
    yield from (f"cvt.rn.{limit}.{to}.f32" for limit in ("relu", "satfinite") for to in ("f16", "bf16"))


def kernel(instruction: str, context: str, constant: int) -> str:
    """Thread i reads its operands from row i of a table of four 64-bit columns, and writes the result to the last."""
    words = instruction.split(".")
    count = OPERAND_COUNTS.get(words[0], 1)
    source_bits = FORMATS[words[-1]][0]
    result_bits = int(words[-2].lstrip("bfsu")) if words[0] == "cvt" else source_bits
    operands = [f"%x{i}" for i in range(count)]
    loads = [f"ld.volatile.global.b{source_bits} %x{i}, [%row+{8 * i}];" for i in range(count)]
    kind, _, position = context.partition(":")
    if kind == "reversed":
        loads.reverse()
    elif kind == "parameter":
        loads[int(position)] = f"ld.param.b64 %x{position}, [constant];"
    elif kind == "immediate":
        operands[int(position)] = f"0d{constant:016x}"
    elif kind in ("neg", "abs"):
        loads.append(f"{kind}.f64 %x{position}, %x{position};")
    work = f"{instruction} %y, {', '.join(operands)};"
    if words[0] in ("atom", "red"):
        cell = "[%cell]" if words[1] == "shared" else "[%row+24]"
        access = f"volatile.{words[1]}.b{source_bits}"
        result = "%y, " if words[0] == "atom" else ""
        work = f"st.{access} {cell}, %x0; {instruction} {result}{cell}, %x1; ld.{access} %y, {cell};"
    return f""".version 8.3
.target sm_90
.address_size 64
.visible .entry probe(.param .u64 table, .param .b64 constant) {{
.reg .b{source_bits} %x<3>; .reg .b{result_bits} %y; .reg .b64 %row; .reg .b32 %i, %cell;
.shared .align 8 .b8 cells[8192];
mov.u32 %i, %tid.x; mov.u32 %cell, cells; mad.lo.u32 %cell, %i, 8, %cell;
ld.param.u64 %row, [table]; mad.wide.u32 %row, %i, 32, %row;
{" ".join(loads)}
{work}
st.global.b{result_bits} [%row+24], %y;
ret;
}}
"""


def contexts(instruction: str) -> list[str]:
    """Where the operands come from. ptxas orders the operands of the machine instruction by that."""
    words = instruction.split(".")
    count = OPERAND_COUNTS.get(words[0], 1)
    if words[-1] != "f64" or count == 1 or {"rz", "rm", "rp"} & set(words):
        return ["registers"]
    kinds = ("parameter", "immediate", "neg", "abs") if words[0] not in ("atom", "red") else ()
    return ["registers", "reversed", *(f"{kind}:{i}" for kind in kinds for i in range(count))]


class Gpu:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.table = ctypes.c_uint64()
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuMemAlloc_v2", ctypes.byref(self.table), ctypes.c_size_t(32 * 1024))

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise RuntimeError(f"{name} gave error {status}")

    def run(self, ptx: str, cases: Sequence[tuple[int, ...]], constant: int) -> list[int]:
        rows = (ctypes.c_uint64 * (4 * len(cases)))(*(v for case in cases for v in (*case, 0, 0, 0)[:4]))
        size, value = ctypes.c_size_t(ctypes.sizeof(rows)), ctypes.c_uint64(constant)
        module, function = ctypes.c_void_p(), ctypes.c_void_p()
        parameters = (ctypes.c_void_p * 2)(ctypes.addressof(self.table), ctypes.addressof(value))
        self.call("cuModuleLoadData", ctypes.byref(module), ptx.encode())
        self.call("cuModuleGetFunction", ctypes.byref(function), module, b"probe")
        self.call("cuMemcpyHtoD_v2", self.table, rows, size)
        self.call("cuLaunchKernel", function, 1, 1, 1, len(cases), 1, 1, 0, None, parameters, None)
        self.call("cuMemcpyDtoH_v2", rows, self.table, size)
        self.call("cuModuleUnload", module)
        return list(rows[3::4])


def measure(gpu: Gpu, instruction: str, context: str) -> list[int]:
    words = instruction.split(".")
    values = [operand_values(words[-1], i) for i in range(OPERAND_COUNTS.get(words[0], 1))]
    cases = list(product(*values))
    kind, _, position = context.partition(":")
    if kind not in ("parameter", "immediate"):
        return gpu.run(kernel(instruction, context, 0), cases, 0)
    runs = {value: gpu.run(kernel(instruction, context, value), cases, value) for value in values[int(position)]}
    return [runs[case[int(position)]][i] for i, case in enumerate(cases)]


def main() -> None:
    gpu = Gpu()
    print("instruction\tcontext\tvalues\tresults")
    for type_, position in product(FORMATS, range(3)):
        print(f"{type_}\toperand:{position}\t{','.join(f'{v:x}' for v in operand_values(type_, position))}\t-")
    for instruction in instructions():
        for context in contexts(instruction):
            results = measure(gpu, instruction, context)
            distinct = sorted(set(results))
            letters = "".join(string.ascii_letters[distinct.index(result)] for result in results)
            print(f"{instruction}\t{context}\t{','.join(f'{v:x}' for v in distinct)}\t{letters}", flush=True)


if __name__ == "__main__":
    main()
