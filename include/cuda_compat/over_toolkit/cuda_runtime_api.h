#pragma once
#pragma GCC system_header

// clang-format off
#include "restore_properties.h"
#include_next <cuda_runtime_api.h>
#include "restore_functions.h"
// clang-format on
