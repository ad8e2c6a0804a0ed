// The types of the runtime API, without its functions.
#pragma once

#include "driver_types.h"
#include "vector_types.h"
