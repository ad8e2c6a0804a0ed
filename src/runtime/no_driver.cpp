// A libcuda.so.1 of its own, which `simt` puts in the way of built programs. What asks for the driver would run on a
// real GPU or fail for want of one, and in either case bypass the simulator.

extern "C" {

/// In libsimt.so, which such programs have preloaded.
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
