// bfloat16: __nv_bfloat16 and __nv_bfloat162.
#pragma once

#include "simt_compat/small_float.h"

#define __SIMT_T __nv_bfloat16
#define __SIMT_T2 __nv_bfloat162
#define __SIMT_RAW __nv_bfloat16_raw
#define __SIMT_RAW2 __nv_bfloat162_raw
#define __SIMT_NAME(before, after) before##bfloat16##after
#define __SIMT_PTX "bf16"
#define __SIMT_FRACTION_BITS 7
#include "simt_compat/small_float.inc"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
