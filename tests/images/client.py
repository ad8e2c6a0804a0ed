"""The programs that these tests start. They reach CUDA through ctypes, as Python's frameworks do.

Usage: client.py FUNCTION ARGUMENTS...
"""

import ctypes
import os
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

CUBIN, PTX, LTO_IR, OBJECT, LIBRARY = 1, 2, 3, 5, 6

cuda = ctypes.CDLL("libcuda.so.1")


def must(status):
    if status != 0:
        raise RuntimeError(f"status {status}")


def strings(texts):
    return (c_char_p * len(texts))(*(text.encode() for text in texts))


def start():
    context = c_void_p()
    must(cuda.cuInit(0))
    must(cuda.cuDevicePrimaryCtxRetain(byref(context), 0))
    must(cuda.cuCtxSetCurrent(context))


def load(image):
    module = c_void_p()
    must(cuda.cuModuleLoadData(byref(module), image))
    return module


def launch(module, name="k"):
    """Runs one thread of a kernel that takes a pointer to an int, which starts as 5. Returns the int, or the error."""
    kernel, pointer, value = c_void_p(), c_uint64(), c_int(5)
    must(cuda.cuMemAlloc_v2(byref(pointer), c_size_t(4)))
    must(cuda.cuMemcpyHtoD_v2(pointer, byref(value), c_size_t(4)))
    arguments = (c_void_p * 1)(ctypes.addressof(pointer))
    status = (
        cuda.cuModuleGetFunction(byref(kernel), module, name.encode())
        or cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
        or cuda.cuMemcpyDtoH_v2(byref(value), pointer, c_size_t(4))
    )
    cuda.cuMemFree_v2(pointer)
    return f"error {status}" if status else value.value


def output_of(library, getter, handle):
    size = c_size_t()
    must(library[f"{getter}Size"](handle, byref(size)))
    content = ctypes.create_string_buffer(size.value)
    must(library[getter](handle, content))
    return content.raw


def compile_source(source, name, output, *options):
    nvrtc, program = ctypes.CDLL(os.environ["NVRTC"]), c_void_p()
    must(nvrtc.nvrtcCreateProgram(byref(program), source.encode(), name.encode(), 0, None, None))
    must(nvrtc.nvrtcCompileProgram(program, len(options) + 1, strings(["-arch=sm_90", *options])))
    image = output_of(nvrtc, f"nvrtcGet{output}", program)
    must(nvrtc.nvrtcDestroyProgram(byref(program)))
    return image


def link(inputs, *options):
    linker, handle = ctypes.CDLL(os.environ["NVJITLINK"]), c_void_p()
    must(linker.nvJitLinkCreate(byref(handle), len(options) + 1, strings(["-arch=sm_90", *options])))
    for kind, content in inputs:
        if isinstance(content, Path):
            must(linker.nvJitLinkAddFile(handle, kind, bytes(content)))
        else:
            must(linker.nvJitLinkAddData(handle, kind, content, c_size_t(len(content)), b"input"))
    must(linker.nvJitLinkComplete(handle))
    image = output_of(linker, "nvJitLinkGetLinkedCubin", handle)
    must(linker.nvJitLinkDestroy(byref(handle)))
    return image


def run_file(path, *kernels):
    module = c_void_p()
    status = cuda.cuModuleLoad(byref(module), os.fsencode(path))
    print(*([f"load error {status}"] if status else [launch(module, name) for name in kernels]), sep=", ")


def load_twice_and_unload(path):
    image = Path(path).read_bytes()
    first, second = load(image), load(image)
    print(launch(first), launch(first), launch(second))
    kernel, variable, value = c_void_p(), c_uint64(), c_int()
    must(cuda.cuModuleGetFunction(byref(kernel), first, b"k"))
    must(cuda.cuModuleGetGlobal_v2(byref(variable), None, first, b"count"))
    must(cuda.cuModuleUnload(first))
    print("stale module:", cuda.cuModuleUnload(first))
    print("stale kernel:", cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None))
    print("stale variable:", cuda.cuMemcpyDtoH_v2(byref(value), variable, c_size_t(4)))
    print(launch(second))
    must(cuda.cuDevicePrimaryCtxReset_v2(0))
    start()
    print("after a reset:", launch(second), launch(load(image)))


def run_source(path, name, output):
    """Compiles a file's text under another name, and deletes the file."""
    source = Path(path).read_text(encoding="utf-8")
    image = compile_source(source, name, output, *(["-dlto"] if output == "LTOIR" else []))
    Path(path).unlink()
    image = link([(LTO_IR, image)], "-lto") if output == "LTOIR" else image
    Path("image").write_bytes(image)
    print(launch(load(image)))


def run_links(device_runtime):
    sources = ['__device__ int f(int); extern "C" __global__ void k(int* p) { *p = f(*p); }']
    sources += ["__device__ int factor = 3; __device__ int f(int x) { return x * factor; }"]
    kinds = {"PTX": (PTX, "-rdc=true"), "CUBIN": (CUBIN, "-rdc=true"), "LTOIR": (LTO_IR, "-dlto")}
    caller, callee = (
        {output: (kind, compile_source(source, "a.cu", output, option)) for output, (kind, option) in kinds.items()}
        for source in sources
    )
    for first in kinds:
        for second in kinds:
            options = ["-lto"] if "LTOIR" in (first, second) else []
            print(first, second, launch(load(link([caller[first], callee[second]], *options))))
    print("library", launch(load(link([caller["LTOIR"], callee["LTOIR"], (LIBRARY, Path(device_runtime))], "-lto"))))


if __name__ == "__main__":
    start()
    globals()[sys.argv[1]](*sys.argv[2:])
