// The same as cublas_v2.h, since simt does not have the legacy interface of cublas.h.
#pragma once

#include "cublas_v2.h"
