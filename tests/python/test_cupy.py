"""CuPy under the command."""

import shutil

from frameworks import FrameworkTest, main_with_frameworks

TRANSPOSE = '''\
import sys
import cupy as cp

source = r"""
extern "C" __global__ void transpose(float* x) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    x[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];  // conflict
}
"""
x = cp.asarray(range(1024), cp.float32)
cp.RawKernel(source, "transpose", backend=sys.argv[1])((1,), (32, 32), (x,))
print(x[:3].get())
'''
MISTAKES = '''\
import cupy as cp
from cupyx import jit

@jit.rawkernel()
def last_wins(x):
    if jit.threadIdx.x % 32 == 0:
        x[0] = jit.threadIdx.x  # race

last_wins[1, 64](cp.empty(1, cp.uint32))
fill = cp.RawKernel("""extern "C" __global__ void fill(int* x, int n) {
    if (threadIdx.x <= n) x[threadIdx.x] = 1;  // overrun
}""", "fill")
cp.ones(10, cp.int32)  # The pool would hand these written bytes out again.
x = cp.empty(10, cp.int32)
cp.ElementwiseKernel("int32 x", "int32 y", "y = x + 1", "increment")(x)  # unwritten
fill((1,), (32,), (x, cp.int32(10)))
cp.empty(10, cp.int32) * 2  # in CuPy's own kernel
'''
ROUTINES = """\
import cupy as cp
import numpy as np
from cupyx import jit

host = np.random.default_rng(1).integers(0, 1000, 3000).astype(np.float32)
x = cp.asarray(host)
for name in ("sort", "sum", "max", "cumsum"):  # Thrust and CUB
    assert np.array_equal(getattr(cp, name)(x).get(), getattr(np, name)(host)), name
matrix = host[:16].reshape(4, 4).astype(np.float64)
assert np.allclose(cp.linalg.solve(cp.asarray(matrix), cp.asarray(matrix[0])).get(), np.linalg.solve(matrix, matrix[0]))
assert np.allclose(cp.linalg.inv(cp.asarray(matrix)).get(), np.linalg.inv(matrix))

@jit.rawkernel()
def twice(x):
    x[jit.threadIdx.x] *= 2

twice[1, 4](x)
assert np.array_equal(x[:4].get(), 2 * host[:4])

with cp.cuda.Stream(non_blocking=True) as stream:
    earlier = x + 1
    stream.begin_capture()
    del earlier
    y = x + 1 + 1
    graph = stream.end_capture()
    graph.launch()
    graph.launch()
    assert np.array_equal(y.get(), x.get() + 2)
"""


class CuPy(FrameworkTest):
    def assert_conflict_at_its_line(self, script, backend):
        result = self.simt("trace", script, "--", backend, CUPY_CACHE_DIR=str(self.folder / "mine"))
        self.assertEqual(result.stdout, "[ 0. 32. 64.]\n")
        (launch,) = self.report()["launches"]
        (line,) = (each for each in launch["lines"] if each["shared"]["load"]["conflicts"])
        self.assertEqual({key: line[key] for key in ("file", "line")}, self.line_with("// conflict"))
        self.assertEqual(line["shared"]["load"]["conflicts"], 32 * 31)
        self.assertIn("tile[threadIdx.x][threadIdx.y];  // conflict", result.stderr)
        self.assertFalse((self.folder / "mine").exists())

    def test_a_bank_conflict_is_at_its_line_even_after_the_kernel_has_moved(self):
        self.assert_conflict_at_its_line(TRANSPOSE, "nvrtc")
        self.assert_conflict_at_its_line("import os\n" + TRANSPOSE, "nvrtc")

    def test_so_it_is_with_nvcc(self):
        if not shutil.which("nvcc"):
            self.skipTest("it needs nvcc")
        self.assert_conflict_at_its_line(TRANSPOSE, "nvcc")

    def test_check_finds_mistakes_at_their_lines_even_if_the_pool_would_hide_them(self):
        self.simt("check", MISTAKES, status=1)
        self.assertEqual(
            [(each["kind"], each["locations"][0]) for each in self.report()["findings"]],
            [
                ("race", self.line_with("# race")),
                ("uninitialized", self.line_with("# unwritten")),
                ("out-of-bounds", self.line_with("// overrun")),
                ("uninitialized", self.line_with("# in CuPy's own kernel")),
            ],
        )

    def test_common_routines_agree_with_numpy_and_raise_no_finding(self):
        self.simt("check", ROUTINES)
        self.assertEqual(self.report()["findings"], [])

    def test_a_routine_of_a_closed_library_fails_by_name(self):
        self.simt("run", "import cupy as cp; cp.linalg.cholesky(cp.asarray([[1.0]]))", status=2)
        self.assertIn("cuSOLVER only runs on a real GPU", self.report()["failures"][0]["message"])


if __name__ == "__main__":
    main_with_frameworks()
