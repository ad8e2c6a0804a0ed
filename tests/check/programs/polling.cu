// Each block waits for a volatile word from the block before it, with no fence. That is correct only in a polling loop,
// which must be recognised however the compiler lays it out. Kernels with marked lines race there.
#define KERNEL __global__ void

struct Mailbox {
    volatile int* word;
    __device__ int read() const { return *word; }
};

struct Message {
    int value;
    int tries;
    int spare;
};

__device__ bool is_set(int value) { return value != 0; }

__device__ Message read_again(Mailbox box, Message last) { return {box.read(), last.tries + 1, last.spare}; }

__device__ __noinline__ void wait_into(const volatile int* word, int& value) {
    while ((value = *word) == 0) {
    }
}

KERNEL wide_word(volatile int* g) {
    auto* const words = reinterpret_cast<volatile unsigned long long*>(g);
    unsigned long long word = 1ULL << 32;
    if (blockIdx.x > 0) {
        do word = words[blockIdx.x - 1];
        while (word >> 32 == 0);
    }
    words[blockIdx.x] = word + 1;
}

KERNEL through_functions_with_backoff(volatile int* g) {
    const Mailbox box{g + blockIdx.x - 1};
    int value = 0;
    for (unsigned delay = 8; blockIdx.x > 0 && !is_set(value = box.read()); delay *= 2) __nanosleep(delay);
    g[blockIdx.x] = value + 1;
}

KERNEL through_structs_passed_by_value(volatile int* g) {
    Message message{blockIdx.x == 0, 0, 0};
    while (message.value == 0) message = read_again({g + blockIdx.x - 1}, message);
    g[blockIdx.x] = message.tries + 1;
}

KERNEL through_a_lambda(volatile int* g) {
    const unsigned before = blockIdx.x - 1;
    int value = 0;
    const auto has_arrived = [&] { return (value = g[before]) != 0; };
    while (blockIdx.x > 0 && !has_arrived()) {
    }
    g[blockIdx.x] = value + 1;
}

KERNEL into_the_callers_variable(volatile int* g) {
    int value = 0;
    if (blockIdx.x > 0) wait_into(g + blockIdx.x - 1, value);
    g[blockIdx.x] = value + 1;
}

KERNEL first_read_before_the_loop(volatile int* g) {
    int value = 0;
    if (blockIdx.x > 0) {
        value = g[blockIdx.x - 1];
        while (value == 0) value = g[blockIdx.x - 1];
    }
    g[blockIdx.x] = value + 1;
}

KERNEL ended_by_a_variable(volatile int* g) {
    bool is_done = blockIdx.x == 0;
    while (!is_done) {
        if (g[blockIdx.x - 1] != 0) is_done = true;
    }
    g[blockIdx.x] = 1;
}

KERNEL for_all_earlier_blocks(volatile int* g) {
    unsigned arrived = 0;
    while (arrived < blockIdx.x) {
        arrived = 0;
#pragma unroll 1
        for (unsigned i = 0; i < blockIdx.x; ++i) arrived += g[i];
    }
    g[blockIdx.x] = 1;
}

KERNEL search_that_does_not_wait(volatile int* g) {
    unsigned i = 0;
    while (i < blockIdx.x && g[i] != 0) ++i;  // finds race
    g[blockIdx.x] = i + 1;                    // finds race
}

KERNEL sampling_that_does_not_wait(volatile int* g) {
    int seen = 0;
    for (unsigned i = 0; i < blockIdx.x * 3; ++i) {
        if (g[blockIdx.x - 1] != 0) ++seen;  // finds race
    }
    g[blockIdx.x] = seen + 1;  // finds race
}

KERNEL read_that_the_loop_ignores(volatile int* g) {
    int early = 0;
    if (blockIdx.x > 0) {
        early = g[blockIdx.x - 1];  // finds race
        while (g[blockIdx.x - 1] == 0) {
        }
    }
    g[blockIdx.x] = early + 1;  // finds race
}

KERNEL loop_that_also_writes(volatile int* g) {
    for (int value = 0; blockIdx.x > 0 && value == 0;) {
        value = g[blockIdx.x - 1];  // finds race
        g[32 + blockIdx.x] = value;
    }
    g[blockIdx.x] = 1;  // finds race
}

int main() {
    constexpr int kBytes = 256;
    int* g = nullptr;
    cudaMalloc(&g, kBytes);
    const auto run = [&](void (*kernel)(volatile int*)) {
        cudaMemset(g, 0, kBytes);
        kernel<<<4, 1>>>(g);
    };
    run(wide_word);
    run(through_functions_with_backoff);
    run(through_structs_passed_by_value);
    run(through_a_lambda);
    run(into_the_callers_variable);
    run(first_read_before_the_loop);
    run(ended_by_a_variable);
    run(for_all_earlier_blocks);
    run(search_that_does_not_wait);
    run(sampling_that_does_not_wait);
    run(read_that_the_loop_ignores);
    run(loop_that_also_writes);
    cudaFree(g);
}
