// The header of this name needed a library; its successor needs none.
#pragma once

#if __has_include(<nvtx3/nvToolsExtCudaRt.h>)
#include <nvtx3/nvToolsExtCudaRt.h>
#else
#include "../simt_compat/nvtx.h"
#endif
