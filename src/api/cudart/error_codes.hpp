#pragma once

#include <driver_types.h>

#include "runtime/error.hpp"

namespace simt::cudart {

cudaError_t to_cuda(runtime::ErrorCode code);

const char* error_name(cudaError_t code);
const char* error_string(cudaError_t code);

}  // namespace simt::cudart
