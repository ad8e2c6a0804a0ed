// Without this file, clang could find a CUDA toolkit's mma.h in a system folder, and mix it with simt's headers.
#pragma once

#error "wmma needs nvcc"
