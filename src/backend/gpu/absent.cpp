// Replaces the GPU backend in a build that was made without the CUDA toolkit.
#include "backend/gpu/gpu_backend.hpp"
#include "support/failure.hpp"

namespace simt::backend {
namespace {

[[noreturn]] void refuse() {
    throw Failure(Failure::Kind::Unsupported,
                  "this simt was built without the CUDA backend\n"
                  "  build it again where CMake finds the CUDA toolkit (12.0 or newer), with SIMT_CUDA_BACKEND=ON");
}

}  // namespace

std::vector<GpuInfo> find_gpus() { refuse(); }

std::unique_ptr<Backend> make_gpu_backend(const GpuOptions& /*options*/, Listener& /*listener*/) { refuse(); }

}  // namespace simt::backend
