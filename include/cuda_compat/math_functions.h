// The device's maths functions, which every .cu file has already.
#pragma once

#include "cuda_runtime.h"
