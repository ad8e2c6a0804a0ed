// What only compiled code exercises: launches around main(), nested launches, per-thread default streams, and the
// host line of a launch in optimised code. CMakeLists.txt holds the expected output.
#include <atomic>
#include <cstdio>
#include <thread>

__device__ int count;
__global__ void add(int amount) { atomicAdd(&count, amount); }

static void print_count(const char* when) {
    int value = -1;
    cudaMemcpyFromSymbol(&value, count, sizeof value);
    std::printf("%s: %d\n", when, value);
    std::fflush(stdout);
}

static struct AroundMain {
    AroundMain() {
        add<<<1, 1>>>(1);
        print_count("before main");
    }
    ~AroundMain() {
        add<<<1, 1>>>(1);
        print_count("after main");
    }
} around_main;

static int launch_inside() {
    add<<<1, 1>>>(1);
    return 1;
}

int main() {
    // In the legacy stream, the launches and the copy would wait for ever behind this host function.
    static std::atomic<bool> open{false};
    std::thread([] {
        cudaLaunchHostFunc(
            nullptr,
            [](void*) {
                while (!open) std::this_thread::yield();
            },
            nullptr);
    }).join();
    add<<<1, 2>>>(launch_inside());
    print_count("in main");
    open = true;

    add<<<1, 1025>>>(1);  // REFUSED
}
