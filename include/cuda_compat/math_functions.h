// The device's maths functions, which every .cu file gets without including this.
#pragma once

#include "cuda_runtime.h"
