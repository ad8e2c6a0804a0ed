// What one thread writes before a barrier, another reads after it. An optimiser that sees every use of a variable may
// conclude that a barrier cannot change it, so none of these has its address taken.
#include <cstdio>
#include <initializer_list>

// The namespace gives the variables internal linkage, so that the optimiser knows that it sees every use.
namespace {

constexpr int kThreads = 32;

struct Block {
    static __device__ void wait() { __syncthreads(); }
};
struct Count {
    static __device__ void wait() { __syncthreads_count(1); }
};
struct All {
    static __device__ void wait() { __syncthreads_and(1); }
};
struct Any {
    static __device__ void wait() { __syncthreads_or(1); }
};
struct Named {
    static __device__ void wait() { __barrier_sync(1); }
};
struct Counted {
    static __device__ void wait() { __barrier_sync_count(1, kThreads); }
};
struct Warp {
    static __device__ void wait() { __syncwarp(); }
};
struct InACall {
    static __device__ __noinline__ void wait() { __syncthreads(); }
};

template <class Barrier>
__global__ void broadcast(int* seen, unsigned writer) {
    __shared__ int value;
    if (threadIdx.x == writer) value = seen[kThreads] + 7;
    Barrier::wait();
    seen[threadIdx.x] = value;
}

template <class Barrier>
__global__ void take_turns(int* seen, unsigned turns) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    Barrier::wait();
    for (unsigned turn = 0; turn < turns; ++turn) {
        if (threadIdx.x == turn) total += 1;
        Barrier::wait();
    }
    seen[threadIdx.x] = total;
}

template <class Barrier>
__global__ void overwrite(int* seen, unsigned writer) {
    __shared__ int value;
    value = 1;
    Barrier::wait();
    if (threadIdx.x == writer) value = 7;
    Barrier::wait();
    seen[threadIdx.x] = value;
}

template <class Barrier>
__global__ void through_global_memory(int* seen, unsigned writer) {
    static int value;
    if (threadIdx.x == writer) value = seen[kThreads] + 7;
    Barrier::wait();
    seen[threadIdx.x] = value;
}

template <class Barrier>
int failures(const char* name) {
    int count = 0, number = 0;
    for (auto kernel : {broadcast<Barrier>, take_turns<Barrier>, overwrite<Barrier>, through_global_memory<Barrier>}) {
        int* seen;
        cudaMallocManaged(&seen, (kThreads + 1) * sizeof(int));
        cudaMemset(seen, 0, (kThreads + 1) * sizeof(int));
        kernel<<<1, kThreads>>>(seen, 7);
        bool right = cudaDeviceSynchronize() == cudaSuccess;
        for (int thread = 0; thread < kThreads; ++thread) right = right && seen[thread] == 7;
        if (!right) printf("%s: kernel %d is wrong\n", name, number);
        count += !right;
        ++number;
        cudaFree(seen);
    }
    return count;
}

}  // namespace

int main() {
    return failures<Block>("Block") + failures<Count>("Count") + failures<All>("All") + failures<Any>("Any") +
           failures<Named>("Named") + failures<Counted>("Counted") + failures<Warp>("Warp") +
           failures<InACall>("InACall");
}
