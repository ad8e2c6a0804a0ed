#pragma once

#include "simt_compat/nvtx.h"
