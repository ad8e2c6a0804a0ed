// Without this, clang could find a toolkit's own in a system folder, and mix it with our other headers.
#pragma once

#error "wmma needs nvcc"
