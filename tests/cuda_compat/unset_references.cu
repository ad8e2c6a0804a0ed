// flags: -w
// Only one lane sets a pointer, and a function that takes `*pointer` by reference gives its address to the others.
// The leader alone may take a ticket, so every lane must store one ticket (0x100) plus `in[0]` (0x64).
#include "one_warp.cuh"

template <class T>
__device__ const T* leaders(const T* pointer) {
    return reinterpret_cast<const T*>(__shfl_sync(kAll, reinterpret_cast<size_t>(pointer), 0));
}

__device__ __noinline__ unsigned leaders_value(const unsigned& value) { return *leaders(&value); }

struct Node {
    unsigned value;
    __device__ unsigned leaders_value() const { return leaders(this)->value; }
};

IDIOM(reference_parameter) {
    const unsigned* pointer;
    if (LANE == 0) pointer = in + atomicAdd(out + 32, 1);
    const unsigned value = leaders_value(*pointer);
    out[LANE] = atomicAdd(out + 32, 0) << 8 | value;
}

IDIOM(member_function) {
    const Node* node;
    if (LANE == 0) node = reinterpret_cast<const Node*>(in) + atomicAdd(out + 32, 1);
    const unsigned value = node->leaders_value();
    out[LANE] = atomicAdd(out + 32, 0) << 8 | value;
}

int main() {
    RUN(reference_parameter);
    RUN(member_function);
}
