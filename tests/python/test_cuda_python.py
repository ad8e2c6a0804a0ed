"""cuda.core and cuda.bindings under the command."""

from frameworks import FrameworkTest, main_with_frameworks

CORE = '''\
from cuda.core import Device, LaunchConfig, Program, ProgramOptions, launch
from cuda.core.utils import FileStreamProgramCache

device = Device()
device.set_current()
stream = device.create_stream()
source = """
extern "C" __global__ void fill(int* x) {
    x[threadIdx.x] = 1;  // overrun
}
"""
program = Program(source, "c++", ProgramOptions(arch=f"sm_{device.arch}"))
kernel = program.compile("cubin", cache=FileStreamProgramCache()).get_kernel("fill")
buffer = device.allocate(4 * 31, stream=stream)
launch(stream, LaunchConfig(grid=1, block=32), kernel, buffer)
stream.sync()
'''
BINDINGS = '''\
import ctypes
from cuda.bindings import driver, nvrtc

source = b"""
extern "C" __global__ void fill(int* x) {
    x[threadIdx.x] = 1;  // overrun
}
"""
_, program = nvrtc.nvrtcCreateProgram(source, b"fill.cu", 0, [], [])
nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=sm_90"])
cubin = b" " * nvrtc.nvrtcGetCUBINSize(program)[1]
nvrtc.nvrtcGetCUBIN(program, cubin)
driver.cuInit(0)
driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
_, kernel = driver.cuModuleGetFunction(driver.cuModuleLoadData(cubin)[1], b"fill")
_, x = driver.cuMemAlloc(4 * 31)
driver.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, ((int(x),), (ctypes.c_void_p,)), 0)
driver.cuCtxSynchronize()
'''
RUNTIME = """\
import numpy as np
from cuda.bindings import runtime as rt

_, x = rt.cudaMalloc(16)
rt.cudaMemset(x, 7, 16)
host = np.zeros(16, np.uint8)
rt.cudaMemcpy(host, x, 16, rt.cudaMemcpyKind.cudaMemcpyDeviceToHost)
rt.cudaFree(x)
print(host.sum(), rt.cudaGetDeviceProperties(0)[1].warpSize, rt.cudaGetErrorName(rt.cudaSetDevice(9)[0])[1].decode())
print(rt.cudaStreamBeginCapture(0, rt.cudaStreamCaptureMode.cudaStreamCaptureModeGlobal)[0].name)
rt.cudaStreamEndCapture(0)
print(rt.cudaDeviceGetExecutionCtx(0)[0].name)
"""


class CudaPython(FrameworkTest):
    def test_core_has_source_lines_and_leaves_the_users_cache_alone(self):
        self.simt("check", CORE, status=1, XDG_CACHE_HOME=str(self.folder / "mine"))
        (overrun,) = self.report()["findings"]
        self.assertEqual(overrun["locations"][0], self.line_with("// overrun"))
        self.assertFalse((self.folder / "mine/cuda-python/program-cache").exists())

    def test_bindings_have_source_lines_and_their_leaks_count(self):
        self.simt("check", BINDINGS, status=1)
        overrun, leak = self.report()["findings"]
        self.assertEqual(overrun["locations"][0], self.line_with("// overrun"))
        self.assertEqual(leak["kind"], "leak")

    def test_the_runtime_api_works_or_fails_by_name(self):
        # Only a per-thread default stream can be captured.
        for per_thread, capture in (("0", "cudaErrorStreamCaptureUnsupported"), ("1", "cudaSuccess")):
            result = self.simt("run", RUNTIME, status=2, CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM=per_thread)
            self.assertEqual(
                result.stdout.split(), ["112", "32", "cudaErrorInvalidDevice", capture, "cudaErrorNotSupported"]
            )
            (failure,) = self.report()["failures"]
            self.assertIn("cudaDeviceGetExecutionCtx", failure["message"])


if __name__ == "__main__":
    main_with_frameworks()
