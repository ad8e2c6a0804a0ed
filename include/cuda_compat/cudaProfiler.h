// The driver API's cuProfilerStart and cuProfilerStop, which simt's cuda.h declares.
#pragma once

#include "cuda.h"
