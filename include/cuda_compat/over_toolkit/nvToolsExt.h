// NVTX 2's header of this name needs a library, so this one uses NVTX 3, which is header-only.
#pragma once

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#include "../simt_compat/nvtx.h"
#endif
