#include "backend/gpu/driver.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

#include "backend/gpu/gpu_backend.hpp"
#include "loader/hooks.hpp"
#include "support/failure.hpp"

namespace simt::backend::cuda {
namespace {

constexpr const char* kLibrary = "libcuda.so.1";
constexpr int kOldestVersion = 12000;
constexpr const char* kWithoutGpu =
    "\n  without a GPU, use the simulator, or compare a recording: simt compare FILE.simt";

[[noreturn]] void fail(const std::string& message) { throw Failure(Failure::Kind::Usage, message); }

template <class Function>
void look_up(void* library, const char* name, Function& function) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr) fail(fmt::format("the NVIDIA driver is too old: {} lacks {}", kLibrary, name));
}

/// Where libcuda.so.1 is simt's own, it is opened first and stays open, so that the program never gets NVIDIA's by
/// that name.
void* open_nvidia_driver() {
    void* const library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
    const bool is_ours = library != nullptr && dlsym(library, "simt_missing_function") != nullptr;
    return is_ours ? dlopen(loader::kNvidiaDriverAlias, RTLD_NOW | RTLD_LOCAL) : library;
}

Driver load() {
    void* const library = open_nvidia_driver();
    if (library == nullptr) fail(fmt::format("no NVIDIA driver is installed: {}{}", dlerror(), kWithoutGpu));
    Driver driver;
#define SIMT_QUOTED(name) #name
#define SIMT_LOOK_UP(name) look_up(library, SIMT_QUOTED(name), driver.name);
    SIMT_DRIVER_FUNCTIONS(SIMT_LOOK_UP)
#undef SIMT_LOOK_UP
#undef SIMT_QUOTED
    look_up(library, "cuEventElapsedTime", driver.elapsed_time);

    CUresult result = driver.cuInit(0);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        fail(fmt::format("no NVIDIA driver is installed: {} is the toolkit's stub{}", kLibrary, kWithoutGpu));
    int count = 0;
    if (result == CUDA_SUCCESS) result = driver.cuDeviceGetCount(&count);
    if (result != CUDA_ERROR_NO_DEVICE) driver.require(result, "start");
    if (count == 0) {
        const bool hidden = std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
        fail(fmt::format("the NVIDIA driver finds no GPU{}{}",
                         hidden ? " among those that CUDA_VISIBLE_DEVICES allows" : "", kWithoutGpu));
    }
    driver.require(driver.cuDriverGetVersion(&driver.version), "tell its version");
    if (driver.version < kOldestVersion) {
        fail(fmt::format("the NVIDIA driver is too old: it is for CUDA {}, and simt needs {}",
                         version_text(driver.version), version_text(kOldestVersion)));
    }
    return driver;
}

DeviceError error_of(CUresult result) {
    switch (result) {
        case CUDA_ERROR_ILLEGAL_ADDRESS: return DeviceError::IllegalAddress;
        case CUDA_ERROR_MISALIGNED_ADDRESS: return DeviceError::MisalignedAddress;
        case CUDA_ERROR_INVALID_ADDRESS_SPACE: return DeviceError::InvalidAddressSpace;
        case CUDA_ERROR_HARDWARE_STACK_ERROR: return DeviceError::StackOverflow;
        case CUDA_ERROR_INVALID_PC: return DeviceError::InvalidPc;
        case CUDA_ERROR_ILLEGAL_INSTRUCTION: return DeviceError::IllegalInstruction;
        case CUDA_ERROR_ASSERT: return DeviceError::Assert;
        case CUDA_ERROR_LAUNCH_FAILED: return DeviceError::Trap;
        case CUDA_ERROR_LAUNCH_TIMEOUT: return DeviceError::Deadlock;
        default: return DeviceError::None;
    }
}

}  // namespace

const Driver& Driver::get() {
    static const Driver driver = load();
    return driver;
}

std::string Driver::explain(CUresult result) const {
    const char* name = nullptr;
    const char* text = nullptr;
    if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &text) != CUDA_SUCCESS)
        return fmt::format("error {}", result);
    return fmt::format("{} ({})", text, name);
}

void Driver::require(CUresult result, std::string_view what) const {
    if (result != CUDA_SUCCESS)
        throw Failure(Failure::Kind::System, fmt::format("the CUDA driver cannot {}: {}", what, explain(result)));
}

GpuInfo Driver::info_of(int ordinal) const {
    CUdevice device = 0;
    std::array<char, 256> name{};
    std::size_t bytes = 0;
    require(cuDeviceGet(&device, ordinal), "find the GPU");
    require(cuDeviceGetName(name.data(), name.size() - 1, device), "name the GPU");
    require(cuDeviceTotalMem(&bytes, device), "measure the GPU's memory");
    GpuInfo info{name.data(), static_cast<u32>(version), bytes};

    // The driver numbers attributes as the runtime does.
    constexpr std::pair<const char*, int> kAttributes[] = {
#define SIMT_DEVICE_ATTRIBUTE(name, value) {#name, value},
#include "cuda_compat/simt_compat/device_attributes.def"
#undef SIMT_DEVICE_ATTRIBUTE
    };
    for (const auto& [attribute, number] : kAttributes) {
        int value = 0;
        if (cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(number), device) == CUDA_SUCCESS)
            info.attributes[attribute] = value;
    }
    return info;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

Gpu::Gpu() {
    driver_.require(driver_.cuDeviceGet(&device_, 0), "find the GPU");
    start();
}

void Gpu::start() {
    driver_.require(driver_.cuDevicePrimaryCtxRetain(&context_, device_), "open the GPU");
    driver_.require((*this)->cuStreamCreate(&own_stream_, CU_STREAM_NON_BLOCKING), "open the GPU");
}

const Driver* Gpu::operator->() const {
    driver_.cuCtxSetCurrent(context_);  // If it fails, so does the call that follows.
    return &driver_;
}

bool Gpu::check(CUresult result, std::string_view what) {
    if (is_lost(result)) return false;
    driver_.require(result, what);
    return true;
}

bool Gpu::is_lost(CUresult result) {
    const DeviceError error = error_of(result);
    DeviceError none = DeviceError::None;
    if (error != DeviceError::None) sticky_error_.compare_exchange_strong(none, error);
    return error != DeviceError::None || result == CUDA_ERROR_DEINITIALIZED;
}

void Gpu::reset() {
    ++generation_;
    const CUresult result = driver_.cuDevicePrimaryCtxReset(device_);
    if (result == CUDA_ERROR_DEINITIALIZED) return;
    driver_.require(result, "reset the GPU");
    // After a fault, some drivers give the process no second context. The error then stays, as it does with CUDA.
    try {
        start();
        sticky_error_ = DeviceError::None;
    } catch (const Failure&) {
        if (sticky_error_ == DeviceError::None) throw;
    }
}

}  // namespace simt::backend::cuda

namespace simt::backend {

std::vector<GpuInfo> find_gpus() {
    const cuda::Driver& driver = cuda::Driver::get();
    int count = 0;
    driver.require(driver.cuDeviceGetCount(&count), "count the GPUs");
    std::vector<GpuInfo> gpus;
    for (int ordinal = 0; ordinal < count; ++ordinal) gpus.push_back(driver.info_of(ordinal));
    return gpus;
}

}  // namespace simt::backend
