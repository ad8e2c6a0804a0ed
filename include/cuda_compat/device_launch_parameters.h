// threadIdx and the other built-in variables, which every .cu file has already.
#pragma once

#include "cuda_runtime.h"
