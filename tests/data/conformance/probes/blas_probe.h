// What the cuBLAS probes share: typed device buffers of small exact values, and hashes of what a call leaves in them.
// With PROBE_DETAILS set, a probe also prints each call and the elements that it changed.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

struct Type {
    const char* name;
    cudaDataType id;
    int bytes, parts;        // Of one part, and 2 parts for a complex type.
    int exponent, fraction;  // In bits. An integer has no exponent.
    int size() const { return bytes * parts; }
};
const Type F16{"f16", CUDA_R_16F, 2, 1, 5, 10}, BF16{"bf16", CUDA_R_16BF, 2, 1, 8, 7}, F32{"f32", CUDA_R_32F, 4, 1, 8, 23},
    F64{"f64", CUDA_R_64F, 8, 1, 11, 52}, C16{"c16", CUDA_C_16F, 2, 2, 5, 10}, CB16{"cb16", CUDA_C_16BF, 2, 2, 8, 7},
    C32{"c32", CUDA_C_32F, 4, 2, 8, 23}, C64{"c64", CUDA_C_64F, 8, 2, 11, 52}, I8{"i8", CUDA_R_8I, 1, 1, 0, 0},
    CI8{"ci8", CUDA_C_8I, 1, 2, 0, 0}, U8{"u8", CUDA_R_8U, 1, 1, 0, 0}, I32{"i32", CUDA_R_32I, 4, 1, 0, 0},
    I64{"i64", CUDA_R_64I, 8, 1, 0, 0}, E4M3{"e4m3", CUDA_R_8F_E4M3, 1, 1, 4, 3}, E5M2{"e5m2", CUDA_R_8F_E5M2, 1, 1, 5, 2};

inline const bool details = getenv("PROBE_DETAILS");

// The value must be exact in the type, and not subnormal.
inline uint64_t encode(const Type& t, double value) {
    if (!t.exponent) return std::isnan(value) ? 99 : int64_t(value);
    const int width = t.exponent + t.fraction;
    if (std::isnan(value)) return (1ull << width) - 1;
    if (value == 0) return 0;
    uint64_t bits;
    memcpy(&bits, &value, 8);
    const uint64_t exponent = (bits >> 52 & 2047) - 1023 + (1 << (t.exponent - 1)) - 1;
    return (bits >> 63) << width | exponent << t.fraction | (bits << 12 >> 12) >> (52 - t.fraction);
}

inline double decode(const Type& t, uint64_t bits) {
    if (!t.exponent) return t.id == CUDA_R_8U ? bits : double(int64_t(bits << (64 - 8 * t.bytes)) >> (64 - 8 * t.bytes));
    const uint64_t one = 1ull << t.fraction, fraction = bits & (one - 1);
    const int top = (1 << t.exponent) - 1, exponent = bits >> t.fraction & top;
    const double sign = bits >> (t.exponent + t.fraction) ? -1 : 1;
    if (exponent == top && (t.id != CUDA_R_8F_E4M3 || fraction == one - 1)) return fraction ? NAN : sign * INFINITY;
    return sign * ldexp(double(exponent ? one + fraction : 2 * fraction), exponent - top / 2 - t.fraction);
}

struct Hash {
    uint32_t value = 2166136261u;
    void add(int64_t x) {
        for (int i = 0; i < 8; i++) value = (value ^ uint8_t(x >> 8 * i)) * 16777619u;
    }
    unsigned digest() const { return (value ^ value >> 16) & 0xffff; }
};

// Each line of output has its own seed, so that lines can be added or removed without changing the others.
struct Random {
    uint64_t state = 1;
    explicit Random(const std::string& seed) {
        for (char c : seed) state = state * 131 + c;
    }
    int operator()(int low, int high) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        return low + int((state >> 33) % (high - low + 1));
    }
};

// Buffers side by side in one allocation, with a copy on the host.
struct Arena {
    struct Buffer {
        std::string name;
        Type type;
        size_t offset, count;
        bool on_host;
    };
    std::vector<Buffer> buffers;
    std::vector<char> host = std::vector<char>(1 << 20), before;
    size_t used = 0;
    char* device;

    Arena() { cudaMalloc(&device, host.size()); }
    void clear() { buffers.clear(), used = 0; }
    // `value` gives each part of each element.
    template <class F>
    char* add(const std::string& name, const Type& type, size_t count, F value, bool on_host = false) {
        buffers.push_back({name, type, used, count, on_host});
        for (size_t i = 0; i < count * type.parts; i++) {
            const uint64_t bits = encode(type, value(i));
            memcpy(&host[used + i * type.bytes], &bits, type.bytes);
        }
        char* start = (on_host ? host.data() : device) + used;
        used += (count * type.size() + 255) / 256 * 256;
        return start;
    }
    char* add_pointers(const std::vector<char*>& pointers) {
        memcpy(&host[used], pointers.data(), 8 * pointers.size());
        return device + (used += 256) - 256;
    }
    void upload() {
        before.assign(host.begin(), host.begin() + used);
        cudaMemcpy(device, host.data(), used, cudaMemcpyHostToDevice);
    }
    static double at(const char* bytes, const Buffer& b, size_t i) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + b.offset + i * b.type.bytes, b.type.bytes);
        return decode(b.type, bits);
    }
    // Hashes the elements that changed, in steps of 1 / `resolution`, which hides the sign of zero and the last bits.
    void hash_changes(Hash& hash, double resolution) {
        std::vector<char> after(used);
        if (cudaMemcpy(after.data(), device, used, cudaMemcpyDeviceToHost)) puts(" the device failed"), exit(1);
        const auto step = [&](double x) { return std::isfinite(x) ? int64_t(floor(x * resolution + 0.318)) : INT64_MIN; };
        for (const Buffer& b : buffers) {
            const char* now = b.on_host ? host.data() : after.data();
            if (!memcmp(now + b.offset, &before[b.offset], b.count * b.type.size())) continue;
            for (size_t i = 0; i < b.count * b.type.parts; i++) {
                const double x = at(now, b, i);
                if (step(x) == step(at(before.data(), b, i))) continue;
                hash.add(b.offset + i), hash.add(step(x));
                if (details && i < 200) printf(" %s[%zu]=%.4g", b.name.c_str(), i, x + 0.0);
            }
        }
    }
};
