// With nvcc, this is used only if the toolkit has no such header, as when pip installed it.
#pragma once

#include "../cublasLt.h"
