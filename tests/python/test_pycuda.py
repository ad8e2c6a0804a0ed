"""PyCUDA under the command. It has no wheels and takes minutes to build, so it is tested only where it is installed."""

import subprocess

from frameworks import FrameworkTest, main_with_frameworks

OVERRUN = '''\
import numpy as np
import pycuda.autoinit
from pycuda import driver
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void fill(int* x) {
    x[threadIdx.x] = %d;  // overrun
}
""" % 7, cache_dir="mine")
x, kept = np.zeros(31, np.int32), driver.mem_alloc(100)
module.get_function("fill")(driver.Out(x), block=(31, 1, 1))
print(x.sum())
module.get_function("fill")(driver.Out(x), block=(32, 1, 1))
'''


class PyCuda(FrameworkTest):
    def test_an_overrun_is_at_its_line_and_the_users_cache_is_left_alone(self):
        if subprocess.call(["python3", "-c", "import pycuda"], stderr=subprocess.DEVNULL) != 0:
            self.skipTest("it needs PyCUDA in the frameworks' environment")
        self.assertEqual(self.simt("check", OVERRUN, status=1).stdout, "217\n")
        (overrun,) = self.report()["findings"]
        self.assertEqual(overrun["locations"][0], self.line_with("// overrun"))
        self.assertFalse((self.folder / "mine").exists())


if __name__ == "__main__":
    main_with_frameworks()
