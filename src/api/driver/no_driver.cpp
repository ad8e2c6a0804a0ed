// A stand-in for libcuda.so.1, which `simt` makes prebuilt programs load. A program that reached the real driver would
// run on a real GPU or fail for lack of one, and either way bypass the simulator.

extern "C" {

/// This is defined in libsimt.so, which `simt` preloads into such programs.
[[gnu::weak, gnu::visibility("default")]] void __cudaSimtDriverWanted();

static int refuse() {
    constexpr int kNoDevice = 100;
    if (__cudaSimtDriverWanted != nullptr) __cudaSimtDriverWanted();
    return kNoDevice;
}

// Every use of the driver starts with one of these.
[[gnu::visibility("default")]] int cuInit() { return refuse(); }
[[gnu::visibility("default")]] int cuDriverGetVersion() { return refuse(); }
[[gnu::visibility("default")]] int cuGetProcAddress() { return refuse(); }
[[gnu::visibility("default")]] int cuGetProcAddress_v2() { return refuse(); }
}
