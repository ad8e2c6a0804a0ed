// The twin of empty.cu, for OpenCL.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <chrono>
#include <cstdio>

int main() {
    constexpr int kLaunches = 20000;
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    const char* source = "kernel void nothing() {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, "nothing", nullptr);
    const auto launch = [&] {
        const size_t one = 1;
        return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr) == CL_SUCCESS &&
               clFinish(queue) == CL_SUCCESS;
    };
    bool ok = launch();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kLaunches; ++i) ok &= launch();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::printf("kernel_seconds=%.9f check=%s\n", took.count() / kLaunches, ok ? "ok" : "FAILED");
}
