#pragma once

#include <driver_types.h>

#include <map>
#include <memory>
#include <vector>

#include "backend/backend.hpp"

namespace simt::runtime {

/// What stands between `<<<` and `>>>`.
struct CallConfiguration {
    dim3 grid;
    dim3 block;
    std::size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
    const void* return_address = nullptr;  ///< In the line that launches.
};

/// What CUDA keeps for each host thread.
struct ThreadState {
    u64 id = 0;  ///< Never reused.
    cudaError_t last_error = cudaSuccess;
    bool in_callback = false;
    bool per_thread_default_stream = false;  ///< True during a call to a `_ptds` or `_ptsz` function.
    int device = 0;
    cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
    std::map<u32, std::shared_ptr<backend::Stream>> own_streams;  ///< By device.
    std::vector<CallConfiguration> configurations;  ///< A stack, since a launch's arguments may launch too.
    const void* launch_return_address = nullptr;    ///< Of the configuration just popped, until the launch takes it.
};

/// Unlike a thread_local object, it is still there while static destructors run.
ThreadState& this_thread();

}  // namespace simt::runtime
