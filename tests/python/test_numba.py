"""Numba under the command."""

from frameworks import FrameworkTest, main_with_frameworks

MISTAKES = """\
import numpy as np
from numba import cuda, int32

@cuda.jit(device=True)
def store(x, i):
    x[i + 1] = 1  # overrun

@cuda.jit(cache=True)
def reverse(x):
    tile = cuda.shared.array(64, int32)
    i = cuda.threadIdx.x
    tile[i] = x[i]  # write
    x[i] = tile[63 - i]  # read

@cuda.jit
def shift(x):
    store(x, cuda.threadIdx.x)

x = cuda.to_device(np.arange(64, dtype=np.int32))
reverse[1, 64](x)
print(sum(reverse.stats.cache_hits.values()))
shift[1, 64](x)
"""
LINKED = """\
import numpy as np
from numba import cuda

@cuda.jit
def reverse(x, y):
    i = cuda.grid(1)
    x[i] = cuda.fp16.hneg(x[i])
    cuda.cg.this_grid().sync()
    y[i] = x[x.size - 1 - i]

x, y = np.arange(128, dtype=np.float16), np.zeros(128, np.float16)
reverse[4, 32](x, y)
assert np.array_equal(y, -np.arange(128)[::-1])

@cuda.jit
def allocate(y):
    y[0] = np.arange(5 * np.ones(3)[0])[4]

z = np.zeros(1)
allocate[1, 1](z)
assert z[0] == 4
"""


class Numba(FrameworkTest):
    shares_cache = False

    def test_check_finds_mistakes_at_their_lines_and_leaves_the_users_cache_alone(self):
        for cache_hits in (0, 1):
            script = self.folder / "script.py" if cache_hits else MISTAKES
            result = self.simt("check", script, status=1, NUMBA_CACHE_DIR=str(self.folder / "mine"))
            self.assertEqual(result.stdout, f"{cache_hits}\n")
            race, overrun = self.report()["findings"]
            self.assertEqual((race["kind"], overrun["kind"]), ("race", "out-of-bounds"))
            self.assertEqual(race["locations"][:2], [self.line_with("# write"), self.line_with("# read")])
            self.assertEqual(overrun["locations"][0], self.line_with("# overrun"))
            self.assertIn("tile[i] = x[i]  # write", result.stderr)
            self.assertEqual((race["kernel"], overrun["kernel"]), ("reverse", "shift"))
            self.assertIn("no cuda.syncthreads() between", race["message"])
            self.assertEqual(
                overrun["locations"][1:],
                [self.line_with(text) for text in ("store(x, cuda", "cuda.to_device", "shift[1, 64]")],
            )
        self.assertFalse((self.folder / "mine").exists())

    def test_float16_grid_sync_and_allocation_link_their_cuda_cpp(self):
        self.simt("check", LINKED, NUMBA_CUDA_ENABLE_NRT="1")
        self.assertEqual(self.report()["findings"], [])


if __name__ == "__main__":
    main_with_frameworks()
