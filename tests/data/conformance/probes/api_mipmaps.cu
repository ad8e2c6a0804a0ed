// Corners of cubemaps, mipmapped arrays and the textures over them.
#include <cstdio>
#include <cuda_runtime.h>
// Prints a call's result, and clears the last error.
#define T(...) do { cudaError_t e_ = (__VA_ARGS__); printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(e_)); cudaGetLastError(); fflush(stdout); } while (0)
#define H(name) printf("== %s\n", name)
const unsigned L = cudaArrayLayered, C = cudaArrayCubemap, S = cudaArraySurfaceLoadStore, G = cudaArrayTextureGather;
cudaChannelFormatDesc u8 = cudaCreateChannelDesc<unsigned char>(), f32 = cudaCreateChannelDesc<float>();
cudaError_t array(size_t w, size_t h, size_t d, unsigned flags = 0) { cudaArray_t a = nullptr; const cudaError_t e = cudaMalloc3DArray(&a, &u8, {w, h, d}, flags); if (e == cudaSuccess) cudaFreeArray(a); return e; }
cudaError_t levels(size_t w, size_t h, size_t d, unsigned count, unsigned flags = 0) {
    cudaMipmappedArray_t m; cudaArray_t a; cudaExtent e; unsigned f;
    if (const cudaError_t error = cudaMallocMipmappedArray(&m, &u8, {w, h, d}, count, flags)) return error;
    for (unsigned l = 0; l < 20 && cudaGetMipmappedArrayLevel(&a, m, l) == cudaSuccess; ++l) { cudaArrayGetInfo(nullptr, &e, &f, a); printf("%zux%zux%zu/%u ", e.width, e.height, e.depth, f); }
    return cudaFreeMipmappedArray(m);
}
cudaResourceDesc of(cudaMipmappedArray_t m) { cudaResourceDesc r{}; r.resType = cudaResourceTypeMipmappedArray; r.res.mipmap.mipmap = m; return r; }
cudaResourceDesc of(cudaArray_t a) { cudaResourceDesc r{}; r.res.array.array = a; return r; }
cudaResourceDesc linear(void* p, size_t bytes) { cudaResourceDesc r{}; r.resType = cudaResourceTypeLinear; r.res.linear = {p, u8, bytes}; return r; }
cudaResourceDesc pitched(void* p, size_t w, size_t h, size_t pitch) { cudaResourceDesc r{}; r.resType = cudaResourceTypePitch2D; r.res.pitch2D = {p, u8, w, h, pitch}; return r; }
cudaError_t texture(cudaResourceDesc r, int between_levels = 0, int read_mode = 0, int address_mode = 0) { cudaTextureDesc t{}; t.mipmapFilterMode = cudaTextureFilterMode(between_levels); t.readMode = cudaTextureReadMode(read_mode); t.addressMode[0] = cudaTextureAddressMode(address_mode); cudaTextureObject_t o; return cudaCreateTextureObject(&o, &r, &t, nullptr); }
cudaError_t surface(cudaResourceDesc r) { cudaSurfaceObject_t o; return cudaCreateSurfaceObject(&o, &r); }
cudaError_t copy(cudaPitchedPtr to, cudaPos at, cudaPitchedPtr from, cudaExtent extent) { cudaMemcpy3DParms c{}; c.dstPtr = to; c.dstPos = at; c.srcPtr = from; c.extent = extent; c.kind = cudaMemcpyDefault; return cudaMemcpy3D(&c); }
int main() {
    H("cubemaps"); T(array(4, 4, 6, C)); T(array(4, 5, 6, C)); T(array(4, 4, 12, C)); T(array(4, 4, 0, C)); T(array(4, 0, 6, C)); T(array(4, 4, 12, C | L)); T(array(4, 4, 13, C | L)); T(array(4, 4, 0, C | L));
    T(array(4, 4, 2046, C | L)); T(array(4, 4, 2052, C | L)); T(array(4, 4, 12276, C | L)); T(array(4, 4, 12282, C | L)); T(array(32769, 32769, 6, C)); T(array(4, 4, 6, C | S)); T(array(4, 4, 6, C | G));
    H("other limits"); T(array(32768, 0, 0, S)); T(array(32769, 0, 0, S)); T(array(2, 2, 16385)); T(array(2, 2, 32768)); T(array(8193, 2, 16385)); T(array(2, 2, 16385, S)); T(array(32768, 2, 0, G)); T(array(32769, 2, 0, G)); T(array(4, 4, 2, L | G)); T(array(4, 4, 0, S | G)); T(array(4, 4, 0, 0x10)); T(array(4, 4, 0, 0x20));
    H("levels"); T(levels(8, 0, 0, 0)); T(levels(8, 0, 0, 9)); T(levels(20, 3, 0, 9)); T(levels(3, 5, 17, 9)); T(levels(4, 4, 17, 9, L)); T(levels(4, 0, 3, 2, L)); T(levels(2, 2, 6, 9, C)); T(levels(4, 4, 12, 2, C | L | S)); T(levels(4, 4, 0, 2, G)); T(levels(0, 0, 0, 1));
    T(levels(32768, 0, 0, 1)); T(levels(32769, 0, 0, 1)); T(levels(32769, 0, 0, 2)); T(levels(4, 32769, 0, 2)); T(levels(2, 2, 16385, 2));
    cudaMipmappedArray_t m; cudaArray_t level, plain; cudaMallocMipmappedArray(&m, &u8, {8, 8, 0}, 3); cudaMallocArray(&plain, &u8, 8, 8);
    H("handles"); T(cudaGetMipmappedArrayLevel(&level, m, 3)); T(cudaGetMipmappedArrayLevel(&level, nullptr, 0)); T(cudaGetMipmappedArrayLevel(nullptr, m, 0)); T(cudaGetMipmappedArrayLevel(&level, m, 1)); T(cudaFreeMipmappedArray(nullptr));
    char* d; cudaMalloc(&d, 1 << 20);
    H("textures"); T(texture(of(m))); T(texture(of(m), 1)); T(texture(of(m), 1, 1)); T(texture(of(m), 5, 1)); T(texture(of(plain), 1)); T(texture(of(plain), 5)); T(texture(of(plain), 0, 5)); T(texture(of(plain), 0, 0, 7)); T(texture(of(level))); T(texture(of(cudaMipmappedArray_t()))); T(surface(of(m))); T(surface(of(level)));
    T(texture(linear(d, 1 << 28))); T(texture(linear(d, (1 << 28) + 1))); T(texture(pitched(d, 0, 4, 32))); T(texture(pitched(d, 32, 4, 0))); T(texture(pitched(d, 32, 1, 1 << 21))); T(texture(pitched(d, 32, 4, 48))); static char host[4096] __attribute__((aligned(512))); T(texture(linear(host, 64)));
    cudaResourceDesc r = of(m), back{}; cudaTextureDesc t{}, read{}; cudaTextureObject_t o; t.addressMode[1] = cudaAddressModeMirror; t.filterMode = t.mipmapFilterMode = cudaFilterModeLinear; t.readMode = cudaReadModeNormalizedFloat; t.normalizedCoords = 1; t.mipmapLevelBias = 0.3f; t.maxMipmapLevelClamp = 4; t.borderColor[2] = 3; t.maxAnisotropy = 1; t.seamlessCubemap = 1;
    printf("seamless, "); T(cudaCreateTextureObject(&o, &r, &t, nullptr)); t.seamlessCubemap = 0;
    T(cudaCreateTextureObject(&o, &r, &t, nullptr)); T(cudaGetTextureObjectResourceDesc(&back, o)); T(cudaGetTextureObjectTextureDesc(&read, o));
    printf("type %d, same %d; modes %d %d %d %d %d, bias %g, clamp %g, border %g, anisotropy %u, flags %d %d %d\n", back.resType, back.res.mipmap.mipmap == m, read.addressMode[1], read.filterMode, read.mipmapFilterMode, read.readMode, read.normalizedCoords, read.mipmapLevelBias, read.maxMipmapLevelClamp, read.borderColor[2], read.maxAnisotropy, read.seamlessCubemap, read.disableTrilinearOptimization, read.sRGB);
    T(cudaGetTextureObjectResourceDesc(&back, 0)); r = of(plain); cudaCreateSurfaceObject(&o, &r); T(cudaGetSurfaceObjectResourceDesc(&back, o)); printf("type %d, same %d\n", back.resType, back.res.array.array == plain);
    size_t width = 0; T(cudaDeviceGetTexture1DLinearMaxWidth(&width, &f32, 0)); printf("%zu\n", width); T(cudaDeviceGetTexture1DLinearMaxWidth(&width, &u8, 0)); printf("%zu\n", width); const auto wide = cudaCreateChannelDesc<float4>(); T(cudaDeviceGetTexture1DLinearMaxWidth(&width, &wide, 0)); printf("%zu\n", width); T(texture(linear(d, 1 << 30))); T(texture(linear(d, (1 << 30) + 1)));
    H("3D copies"); T(copy({d, 64, 0, 0}, {}, {host, 64, 0, 0}, {64, 4, 1})); T(copy({d, 64, 0, 2}, {}, {host, 64, 0, 2}, {64, 4, 1})); T(copy({d, 64, 0, 0}, {}, {host, 64, 0, 0}, {64, 1, 2})); T(copy({d, 64, 0, 0}, {}, {host, 64, 0, 0}, {64, 2, 2})); T(copy({d, 0, 0, 1}, {}, {host, 0, 0, 1}, {64, 1, 2})); T(copy({d, 0, 0, 4}, {}, {host, 0, 0, 4}, {64, 2, 1}));
    T(copy({d, 0, 0, 0}, {8, 0, 0}, {host, 0, 0, 0}, {64, 1, 1})); T(copy({d, 0, 0, 0}, {0, 1, 0}, {host, 0, 0, 0}, {64, 1, 1})); T(copy({d, 64, 0, 0}, {0, 1, 0}, {host, 0, 0, 0}, {64, 1, 1})); T(copy({d, 64, 0, 0}, {0, 0, 1}, {host, 0, 0, 0}, {64, 1, 1})); T(copy({d, 64, 0, 1}, {0, 1, 0}, {host, 0, 0, 0}, {64, 1, 1})); T(copy({d, 64, 0, 1}, {8, 0, 0}, {host, 0, 0, 0}, {64, 1, 1})); T(copy({d, 16, 0, 1}, {}, {host, 64, 0, 1}, {64, 1, 2})); T(copy({}, {}, {host, 64, 0, 1}, {64, 1, 1})); T(copy({}, {}, {}, {0, 0, 0}));
    T(cudaMemcpy2D(d, 16, host, 16, 64, 1, cudaMemcpyHostToDevice)); T(cudaMemcpy2D(d, size_t(1) << 32, host, 64, 64, 2, cudaMemcpyHostToDevice)); T(cudaMemcpy2DToArray(plain, 0, 0, host, 4, 8, 1, cudaMemcpyHostToDevice)); T(cudaMemcpyToArray(plain, 0, 0, host, 8, cudaMemcpyDeviceToHost));
    { cudaMemcpy3DParms c{}; c.srcPtr = {host, 8, 8, 8}; c.dstArray = plain; c.extent = {8, 8, 1}; c.kind = cudaMemcpyDeviceToHost; T(cudaMemcpy3D(&c)); c.kind = cudaMemcpyHostToHost; T(cudaMemcpy3D(&c)); }
    H("runs of bytes"); unsigned char bytes[64] = {}; cudaArray_t odd; cudaMallocArray(&odd, &u8, 5, 4); cudaMemcpy2DToArray(odd, 0, 0, bytes, 5, 5, 4, cudaMemcpyHostToDevice); for (int i = 0; i < 64; ++i) bytes[i] = i + 1;
    T(cudaMemcpyToArray(odd, 3, 0, bytes, 14, cudaMemcpyHostToDevice)); T(cudaMemcpyFromArrayAsync(bytes, odd, 1, 0, 19, cudaMemcpyDeviceToHost, 0)); cudaDeviceSynchronize(); for (int i = 0; i < 20; ++i) printf("%d ", bytes[i]); printf("\n"); T(cudaMemcpyToArrayAsync(odd, 1, 0, bytes, 20, cudaMemcpyHostToDevice, 0)); T(cudaMemcpyToArray(odd, 5, 0, bytes, 1, cudaMemcpyHostToDevice));
    H("a level belongs to its mipmap"); T(cudaFreeArray(level)); T(cudaFreeMipmappedArray(m));
}
