// The header of this name needed a library; its successor needs none.
#pragma once

#if __has_include(<nvtx3/nvToolsExtCuda.h>)
#include <nvtx3/nvToolsExtCuda.h>
#else
#include "../simt_compat/nvtx.h"
#endif
