// Kernels with marked lines race there. The others are correct.
#define KERNEL __global__ void

KERNEL neighbours_in_other_blocks(int* g) {
    g[blockIdx.x] = blockIdx.x + 1;  // finds race: different blocks
    __syncthreads();
    g[64 + blockIdx.x] = g[(blockIdx.x + 1) % gridDim.x];  // finds race
}

KERNEL other_warp(int* g) {
    __shared__ int s[64];
    s[threadIdx.x] = 0;
    __syncthreads();
    s[threadIdx.x] = g[threadIdx.x] + 1;  // finds race: different warps
    __syncwarp();
    g[threadIdx.x] = s[threadIdx.x ^ 32];  // finds race
}

KERNEL volatile_warp(int* g) {
    __shared__ volatile int s[32];
    s[threadIdx.x] = threadIdx.x;
    __syncwarp();
    if (threadIdx.x < 16) s[threadIdx.x] = s[threadIdx.x] + s[threadIdx.x + 16];  // finds race: warp-synchronous
    if (threadIdx.x < 8) g[threadIdx.x] = s[threadIdx.x + 8];                     // finds race: __syncwarp
}

KERNEL half_warps(int* g) {
    __shared__ int s[32];
    const unsigned t = threadIdx.x;
    s[t] = t;  // finds race
    __syncwarp(0xffffU << (t & 16));
    g[t] = s[t ^ 1];
    g[32 + t] = s[t ^ 16];  // finds race
}

KERNEL shuffle_orders_no_store(int* g) {
    __shared__ int s[32];
    s[threadIdx.x] = threadIdx.x;  // finds race
    const int other = __shfl_xor_sync(~0U, threadIdx.x, 1);
    g[threadIdx.x] = s[other];  // finds race
}

KERNEL overwrite_after_shuffle(int* g) {
    int sum = g[0];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
    if (threadIdx.x == 5) g[0] = sum + 1;
}

KERNEL bytes_of_one_word(int* g) { reinterpret_cast<char*>(g)[blockIdx.x * blockDim.x + threadIdx.x] += threadIdx.x; }

KERNEL one_byte_for_two(int* g) { reinterpret_cast<char*>(g)[threadIdx.x / 2] = threadIdx.x; }  // finds race: either

KERNEL same_value_then_read(int* g) {
    __shared__ volatile int s;
    s = 7;
    g[threadIdx.x] = s;
}

KERNEL read_of_a_flag_that_others_set(int* g) {
    __shared__ volatile int found;
    if (threadIdx.x == 0) found = 0;
    __syncthreads();
    if (threadIdx.x % 2 == 0) found = 1;  // finds race
    g[threadIdx.x] = found;               // finds race
}

KERNEL atomic_and_plain(int* g) {
    atomicAdd(g, 1);                                     // finds race
    if (blockIdx.x == 0 && threadIdx.x == 0) g[1] = *g;  // finds race
}

// An optimiser may see a load or a store in these.
KERNEL atomics_that_only_read_or_write(int* g) {
    g[8 + blockIdx.x] = atomicAdd(g, 0) + atomicOr(g, 0);
    atomicExch(g, blockIdx.x);
    atomicAnd(g, 0);
    atomicOr(g, -1);
}

KERNEL block_atomic_in_one_block(int* g) { atomicAdd_block(g + blockIdx.x, 1); }

KERNEL block_atomic_across_blocks(int* g) { atomicAdd_block(g, 1); }  // finds race: block scope

KERNEL flag_without_writer_fence(int* g) {
    if (blockIdx.x == 1) {
        g[1] = 5;  // finds race
        atomicExch(g, 1);
    } else {
        while (atomicAdd(g, 0) == 0) {
        }
        __threadfence();
        g[2] = g[1];  // finds race
    }
}

KERNEL flag_without_reader_fence(int* g) {
    if (blockIdx.x == 0) {
        g[1] = 5;  // finds race
        __threadfence();
        atomicExch(g, 1);
    } else {
        while (atomicAdd(g, 0) == 0) {
        }
        g[2] = g[1];  // finds race: no __threadfence
    }
}

KERNEL fence_of_block_scope(int* g) {
    if (blockIdx.x == 0) {
        g[1] = 5;  // finds race
        __threadfence_block();
        atomicExch(g, 1);
    } else {
        while (atomicAdd(g, 0) == 0) {
        }
        __threadfence();
        g[2] = g[1];  // finds race
    }
}

KERNEL write_after_the_fence(int* g) {
    if (blockIdx.x == 0) {
        __threadfence();
        g[1] = 5;  // finds race
        atomicExch(g, 1);
    } else {
        while (atomicAdd(g, 0) == 0) {
        }
        __threadfence();
        g[2] = g[1];  // finds race
    }
}

KERNEL volatile_flag_between_warps(int* g) {
    volatile int* const flag = g;
    if (threadIdx.x == 32) {
        g[1] = 5;
        __threadfence_block();
        *flag = 1;
    } else if (threadIdx.x == 0) {
        while (*flag == 0) {
        }
        __threadfence_block();
        g[2] = g[1];
    }
}

KERNEL flag_that_is_its_own_message(int* g) {
    volatile int* const flags = g;
    int before = 0;
    while (blockIdx.x > 0 && before == 0) before = flags[blockIdx.x - 1];
    flags[blockIdx.x] = before + 1;
}

KERNEL volatile_without_waiting(int* g) {
    volatile int* const cells = g;
    cells[blockIdx.x] = 1;                     // finds race
    if (cells[blockIdx.x ^ 1] != 0) g[8] = 1;  // finds race
}

KERNEL last_block_sums(int* g) {
    __shared__ bool is_last;
    int* const parts = g + 2;
    parts[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x + 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicAdd(g, 1) == static_cast<int>(gridDim.x) - 1;
    __syncthreads();
    if (!is_last) return;
    const volatile int* const fresh = parts;
    for (unsigned i = threadIdx.x; i < gridDim.x * blockDim.x; i += blockDim.x) atomicAdd(g + 1, fresh[i]);
    if (threadIdx.x == 0) *g = 0;
}

KERNEL lock_with_fences(int* g) {
    while (atomicCAS(g, 0, 1) != 0) {
    }
    __threadfence();
    g[1] += 1;
    __threadfence();
    atomicExch(g, 0);
}

KERNEL lock_without_fences(int* g) {
    while (atomicCAS(g, 0, 1) != 0) {
    }
    g[1] += 1;  // finds race
    atomicExch(g, 0);
}

KERNEL barrier_for_two_warps_of_three(int* g) {
    __shared__ int s[32];
    const unsigned lane = threadIdx.x % 32;
    if (threadIdx.x < 32) {
        s[lane] = 0;
    }
    __syncthreads();
    if (threadIdx.x < 32) {
        s[lane] = lane + 1;  // finds race
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        g[lane] = s[lane];
    } else {
        g[32 + lane] = s[lane] * 3;  // finds race
    }
}

int main() {
    constexpr int kBytes = 1 << 16;
    int* g = nullptr;
    cudaMalloc(&g, kBytes);
    const auto run = [&](void (*kernel)(int*), int blocks, int threads) {
        cudaMemset(g, 0, kBytes);
        kernel<<<blocks, threads>>>(g);
    };
    run(neighbours_in_other_blocks, 4, 1);
    run(other_warp, 1, 64);
    run(volatile_warp, 1, 32);
    run(half_warps, 1, 32);
    run(shuffle_orders_no_store, 1, 32);
    run(overwrite_after_shuffle, 1, 32);
    run(bytes_of_one_word, 3, 33);
    run(one_byte_for_two, 1, 32);
    run(same_value_then_read, 1, 96);
    run(read_of_a_flag_that_others_set, 1, 64);
    run(atomic_and_plain, 4, 64);
    run(atomics_that_only_read_or_write, 4, 1);
    run(block_atomic_in_one_block, 4, 64);
    run(block_atomic_across_blocks, 2, 1);
    run(flag_without_writer_fence, 2, 1);
    run(flag_without_reader_fence, 2, 1);
    run(fence_of_block_scope, 2, 1);
    run(write_after_the_fence, 2, 1);
    run(volatile_flag_between_warps, 1, 64);
    run(flag_that_is_its_own_message, 5, 1);
    run(volatile_without_waiting, 2, 1);
    run(last_block_sums, 100, 96);
    run(lock_with_fences, 20, 40);
    run(lock_without_fences, 4, 1);
    run(barrier_for_two_warps_of_three, 1, 96);
    cudaFree(g);
}
