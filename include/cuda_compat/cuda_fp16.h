// Half precision: __half and __half2.
#pragma once

#include "simt_compat/small_float.h"

#define __SIMT_T __half
#define __SIMT_T2 __half2
#define __SIMT_RAW __half_raw
#define __SIMT_RAW2 __half2_raw
#define __SIMT_NAME(before, after) before##half##after
#define __SIMT_PTX "f16"
#define __SIMT_FRACTION_BITS 10
#include "simt_compat/small_float.inc"

typedef __half half;
typedef __half2 half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;
