// Loads the PTX file that it is given, from the file or else from memory, and launches the kernel `small`.
// flags: -lcuda
#include <cuda.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static char* read_text(const char* path) {
    struct stat status;
    std::FILE* file = std::fopen(path, "rb");
    if (file == nullptr || stat(path, &status) != 0) std::exit(1);
    char* text = static_cast<char*>(std::calloc(status.st_size + 1, 1));
    if (std::fread(text, 1, status.st_size, file) == 0) std::exit(1);
    return text;
}

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    const auto start = std::chrono::steady_clock::now();
    const char* text = std::strcmp(argv[2], "memory") == 0 ? read_text(argv[1]) : nullptr;
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr result;
    void* arguments[] = {&result};
    int value = 0;
    const bool failed = cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
                        (text != nullptr ? cuModuleLoadData(&module, text) : cuModuleLoad(&module, argv[1])) ||
                        cuModuleGetFunction(&kernel, module, "small") || cuMemAlloc(&result, sizeof value) ||
                        cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) ||
                        cuMemcpyDtoH(&value, result, sizeof value);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::printf("kernel_seconds=%.9f check=%s\n", took.count(), !failed && value == 42 ? "ok" : "FAILED");
}
