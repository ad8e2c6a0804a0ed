"""Real frameworks after `import simt`, all in one process. test_import_frameworks.py runs this."""

import simt  # isort: skip

import unittest
import warnings
from pathlib import Path

import cupy
import numpy
import torch
import triton
import triton.language as tl
from numba import cuda


@triton.jit
def fill(out, BLOCK: tl.constexpr):
    tl.store(out + tl.arange(0, BLOCK), 1.0)  # overrun


@cuda.jit
def count(total):
    total[0] += 1  # race


SCATTER = r"""
extern "C" __global__ void scatter(int* out) {
    __shared__ int tile[1024];
    tile[threadIdx.x * 32] = threadIdx.x;  // conflict
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x];
}
"""


class Frameworks(unittest.TestCase):
    def assert_at(self, location, ending):
        self.assertEqual(Path(location.file).resolve(), Path(__file__).resolve())
        self.assertTrue(Path(__file__).read_text().splitlines()[location.line - 1].endswith(ending), location)

    def test_triton_over_pytorchs_tensors(self):
        short, long = torch.zeros(100, device="cuda"), torch.zeros(128, device="cuda")
        with simt.check() as report:
            fill[(1,)](short, BLOCK=128)  # launch
        (finding,) = report.findings
        self.assertEqual(finding.kind, "out-of-bounds")
        self.assert_at(finding.locations[0], "# overrun")
        self.assert_at(finding.locations[finding.roles.index("launched here")], "# launch")
        with simt.profile() as report:
            fill[(1,)](long, BLOCK=128)
            self.assertEqual(long.sum().item(), 128)
        self.assertEqual((report.kernel("fill").global_.store.sectors, report.findings), (128 * 4 // 32, []))
        self.assertIn("PyTorch", [each.library for each in report.library_calls])

    def test_an_operator_may_read_what_a_kernel_wrote_after_a_check(self):
        with simt.check():
            values = torch.empty(128, device="cuda")
        with simt.trace() as report:
            fill[(1,)](values, BLOCK=128)
            values.sum()
        self.assertEqual(report.findings, [])

    def test_numba(self):
        total = cuda.to_device(numpy.zeros(1, numpy.int32))
        with simt.check() as report, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A small grid draws a warning.
            count[1, 64](total)
        self.assertEqual({finding.kind for finding in report.findings}, {"race"})
        self.assert_at(report.findings[0].locations[0], "# race")

    def test_cupy_with_nvrtc(self):
        out = cupy.zeros(32, cupy.int32)
        with simt.trace() as report:
            cupy.RawKernel(SCATTER, "scatter")((1,), (32,), (out,))
        self.assertEqual(report.kernel("scatter").shared.store.conflicts, 31)
        self.assert_at(report.kernel("scatter").problems[0], "// conflict")
        with simt.check() as report:
            cupy.RawKernel(SCATTER, "scatter")((1,), (32,), (cupy.zeros(31, cupy.int32),))
        self.assertIn("out-of-bounds", [finding.kind for finding in report.findings])

    def test_cupy_with_cublas_and_a_static_runtime(self):
        host = numpy.arange(16, dtype=numpy.float32).reshape(4, 4)
        with simt.trace() as report:
            product = cupy.asarray(host) @ cupy.asarray(host)
        self.assertEqual(product.get().tolist(), (host @ host).tolist())
        self.assertEqual({each.library for each in report.library_calls}, {"cuBLAS"})
        self.assertEqual(cupy.sort(cupy.asarray([3, 1, 2])).get().tolist(), [1, 2, 3])  # Thrust


if __name__ == "__main__":
    unittest.main()
