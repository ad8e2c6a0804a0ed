// With nvcc, this is used only if the toolkit has no such header, as when pip installed it.
#pragma once

#include "../cublas_v2.h"
