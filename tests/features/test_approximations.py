"""The approximate instructions, against the error bounds of the PTX manual."""

import math
import re
import struct
import sys

from harness import ROOT, SIMT, CommandTest, main_with_compiler

FORMATS = {"f32": (">f", 8), "f64": (">d", 16), "f16": (">e", 4), "bf16": (">f", 4)}


def value_of(digits, kind):
    code, width = FORMATS[kind]
    return struct.unpack(code, bytes.fromhex(digits.zfill(width)[-width:] + ("0000" if kind == "bf16" else "")))[0]


# The function, where the bound holds, and the absolute and relative error allowed.
BOUNDS = {
    "ex2.approx.f32": (lambda x: 2**x, (-100, 100), 0, 2 * 2**-23),
    "lg2.approx.f32": (math.log2, (1e-30, 1e30), 2**-22, 2**-22),
    "sin.approx.f32": (math.sin, (-2 * math.pi, 2 * math.pi), 2**-20.5, 0),
    "cos.approx.f32": (math.cos, (-2 * math.pi, 2 * math.pi), 2**-20.5, 0),
    "rcp.approx.f32": (lambda x: 1 / x, (1e-30, 1e30), 0, 2**-23),
    "rsqrt.approx.f32": (lambda x: x**-0.5, (1e-30, 1e30), 0, 2**-22.9),
    "sqrt.approx.f32": (math.sqrt, (1e-30, 1e30), 0, 2**-23),
    "div.approx.f32": (lambda x, y: x / y, (1e-15, 1e15), 0, 2 * 2**-23),
    "div.full.f32": (lambda x, y: x / y, (1e-15, 1e15), 0, 2 * 2**-23),
    "tanh.approx.f32": (math.tanh, (-1e30, 1e30), 0, 2**-11),
    "tanh.approx.f16": (math.tanh, (-6e4, 6e4), 2**-10.987, 0),
    "tanh.approx.bf16": (math.tanh, (-1e30, 1e30), 2**-8, 0),
    "ex2.approx.f16": (lambda x: 2**x, (-13, 15), 0, 2**-9.9),
    "ex2.approx.ftz.bf16": (lambda x: 2**x, (-100, 100), 0, 2**-7),
    # The manual gives these no bound but the 20 bits of fraction that they compute.
    "rcp.approx.ftz.f64": (lambda x: 1 / x, (1e-300, 1e300), 0, 2**-19),
    "rsqrt.approx.ftz.f64": (lambda x: x**-0.5, (1e-300, 1e300), 0, 2**-19),
}


class Approximations(CommandTest):
    shares_cache = True

    def setUp(self):
        super().setUp()
        self.start(sys.executable, ROOT / "tests/data/isa/generate.py", ".")
        self.start(SIMT, "cc", "-std=c++17", "-arch=sm_90", "approx.cu", "-o", "approx")

    def test_each_is_within_its_bound_and_the_same_on_every_host(self):
        for form, (function, (low, high), absolute, relative) in BOUNDS.items():
            kind, tried = form.rpartition(".")[2], 0
            for given, got in re.findall(r": (.*) -> (\w+)", self.start("./approx", "--dump", form).stdout):
                operands = [value_of(digits, kind) for digits in given.split()]
                if all(low <= operand <= high for operand in operands):
                    exact, tried = function(*operands), tried + 1
                    self.assertLessEqual(
                        abs(value_of(got, kind) - exact), max(absolute, relative * abs(exact)), (form, given)
                    )
            self.assertGreater(tried, 50, form)
        # These are simt's own hashes: a GPU's differ.
        expected = (ROOT / "tests/features/expected/approx.txt").read_text()
        for unit in ("", "baseline"):
            self.assertEqual(self.start("./approx", SIMT_VECTOR_UNIT=unit).stdout, expected)


if __name__ == "__main__":
    main_with_compiler()
