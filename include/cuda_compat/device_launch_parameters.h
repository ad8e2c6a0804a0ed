// threadIdx and the other built-in variables, which every .cu file gets without including this.
#pragma once

#include "cuda_runtime.h"
