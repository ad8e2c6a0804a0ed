// Defines each function in the table of routines.
#include <cublas_v2.h>

#include "api/libraries/cublas/routines.hpp"

using namespace simt::libraries::cublas;

#define __SIMT_ALIAS(alias, name)
#define __SIMT_BLAS(name, parameters, ...) \
    cublasStatus_t name parameters try {   \
        Routine r(#name, handle);          \
        __VA_ARGS__;                       \
        return CUBLAS_STATUS_SUCCESS;      \
    } catch (...) {                        \
        return report_failure(#name);      \
    }
#include <simt_compat/blas_routines.def>
