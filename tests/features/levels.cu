// Samples mipmaps and cubemaps of every shape at pseudo-random places, and prints a hash of each set of samples.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int kSamples = 512;

enum Shape { k1D, k2D, k3D, k1DLayered, k2DLayered, kCubemap, kCubemapLayered };

struct Sample {
    float x, y, z, level;
    int layer;
    float4 value;
};

#define FETCH(name, ...) \
    (has_level ? name##Lod<float4>(texture, __VA_ARGS__, s.level) : name<float4>(texture, __VA_ARGS__))

__global__ void sample(cudaTextureObject_t texture, Shape shape, bool has_level, Sample* samples) {
    Sample& s = samples[threadIdx.x];
    switch (shape) {
        case k1D: s.value = FETCH(tex1D, s.x); break;
        case k2D: s.value = FETCH(tex2D, s.x, s.y); break;
        case k3D: s.value = FETCH(tex3D, s.x, s.y, s.z); break;
        case k1DLayered: s.value = FETCH(tex1DLayered, s.x, s.layer); break;
        case k2DLayered: s.value = FETCH(tex2DLayered, s.x, s.y, s.layer); break;
        case kCubemap: s.value = FETCH(texCubemap, s.x, s.y, s.z); break;
        case kCubemapLayered: s.value = FETCH(texCubemapLayered, s.x, s.y, s.z, s.layer); break;
    }
}

/// A gradient of 2^n texels along one axis asks for level n.
__global__ void sample_by_gradient(cudaTextureObject_t texture, Sample* samples) {
    Sample& s = samples[threadIdx.x];
    s.value = tex2DGrad<float4>(texture, s.x, s.y, make_float2(s.level, 0), make_float2(0, 0));
}

__host__ __device__ unsigned mix(unsigned v) {
    v *= 2654435761U;
    v ^= v >> 15;
    v *= 2246822519U;
    return v ^ v >> 13;
}

enum Content { kFloats, kBytes, kCoordinates };

/// Fills one level through a surface. A block is a layer, a face or a slice.
__global__ void fill(cudaSurfaceObject_t surface, Shape shape, int level, Content content) {
    const int y = blockIdx.y, z = blockIdx.x;
    const int x = threadIdx.x;
    const auto bits = [&](int channel) { return mix((((level * 64 + z) * 64 + y) * 64 + x) * 4 + channel + 1); };
    const auto number = [&](int channel) { return (bits(channel) >> 8) / 65536.0F; };
    if (content == kBytes)
        return surf2Dwrite(make_uchar4(bits(0) >> 24, bits(1) >> 24, bits(2) >> 24, bits(3) >> 24), surface, 4 * x, y);
    const float4 value =
        content == kFloats ? make_float4(number(0), number(1), number(2), number(3)) : make_float4(x, y, z, level);
    switch (shape) {
        case k1D: return surf1Dwrite(value, surface, 16 * x);
        case k2D: return surf2Dwrite(value, surface, 16 * x, y);
        case k3D: return surf3Dwrite(value, surface, 16 * x, y, z);
        case k1DLayered: return surf1DLayeredwrite(value, surface, 16 * x, z);
        case k2DLayered: return surf2DLayeredwrite(value, surface, 16 * x, y, z);
        case kCubemap: return surfCubemapwrite(value, surface, 16 * x, y, z);
        case kCubemapLayered: return surfCubemapLayeredwrite(value, surface, 16 * x, y, z);
    }
}

/// A filled array, which is mipmapped unless `levels` is 0.
struct Texels {
    Texels(Shape shape, cudaExtent extent, unsigned levels, Content content = kFloats) {
        const bool is_layered = shape == k1DLayered || shape == k2DLayered || shape == kCubemapLayered;
        const unsigned flags = cudaArraySurfaceLoadStore | (is_layered ? cudaArrayLayered : 0) |
                               (shape >= kCubemap ? cudaArrayCubemap : 0);
        const auto format = content == kBytes ? cudaCreateChannelDesc<uchar4>() : cudaCreateChannelDesc<float4>();
        if (levels == 0) {
            cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
            fill_level(resource, shape, 0, content);
            return;
        }
        resource.resType = cudaResourceTypeMipmappedArray;
        cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, levels, flags);
        for (unsigned index = 0; index < levels; ++index) {
            cudaResourceDesc level{};
            cudaGetMipmappedArrayLevel(&level.res.array.array, resource.res.mipmap.mipmap, index);
            fill_level(level, shape, index, content);
        }
    }

    ~Texels() {
        resource.resType == cudaResourceTypeArray ? cudaFreeArray(resource.res.array.array)
                                                  : cudaFreeMipmappedArray(resource.res.mipmap.mipmap);
    }

    static void fill_level(const cudaResourceDesc& level, Shape shape, int index, Content content) {
        cudaExtent extent{};
        cudaArrayGetInfo(nullptr, &extent, nullptr, level.res.array.array);
        cudaSurfaceObject_t surface = 0;
        cudaCreateSurfaceObject(&surface, &level);
        const dim3 grid(extent.depth == 0 ? 1 : extent.depth, extent.height == 0 ? 1 : extent.height);
        fill<<<grid, extent.width>>>(surface, shape, index, content);
        cudaDeviceSynchronize();
        cudaDestroySurfaceObject(surface);
    }

    cudaResourceDesc resource{};
};

cudaTextureDesc reading(bool within_level, bool between_levels, cudaTextureAddressMode mode = cudaAddressModeClamp) {
    cudaTextureDesc desc{};
    for (auto& each : desc.addressMode) each = mode;
    for (float& channel : desc.borderColor) channel = 100;
    desc.filterMode = within_level ? cudaFilterModeLinear : cudaFilterModePoint;
    desc.mipmapFilterMode = between_levels ? cudaFilterModeLinear : cudaFilterModePoint;
    desc.normalizedCoords = 1;
    desc.maxMipmapLevelClamp = 20;
    return desc;
}

struct Random {
    float operator()(float low, float high) {
        state = state * 1664525 + 1013904223;
        return low + (high - low) * ((state >> 8) / 16777216.0F);
    }
    unsigned state = 7;
};

/// Coordinates from `low` to `high`, with random levels and each layer in turn.
std::vector<Sample> scattered(float low, float high) {
    Random random;
    std::vector<Sample> samples;
    for (int i = 0; i < kSamples; ++i)
        samples.push_back({random(low, high), random(low, high), random(low, high), random(-0.3F, 3.3F), i % 4});
    return samples;
}

/// One place, at levels from -1 to 3.
std::vector<Sample> rising() {
    std::vector<Sample> samples;
    for (int i = 0; i < kSamples; ++i) samples.push_back({0.4F, 0.4F, 0.4F, (7 * i + i / 2) / 1024.0F - 1});
    return samples;
}

enum Fetch { kPlain, kLod, kGrad };

void show(const char* name, const Texels& texels, const cudaTextureDesc& desc, Shape shape, Fetch fetch,
          std::vector<Sample> samples) {
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &texels.resource, &desc, nullptr);
    const size_t bytes = samples.size() * sizeof(Sample);
    Sample* on_device = nullptr;
    cudaMalloc(&on_device, bytes);
    cudaMemcpy(on_device, samples.data(), bytes, cudaMemcpyHostToDevice);
    if (fetch == kGrad) {
        sample_by_gradient<<<1, samples.size()>>>(texture, on_device);
    } else {
        sample<<<1, samples.size()>>>(texture, shape, fetch == kLod, on_device);
    }
    cudaMemcpy(samples.data(), on_device, bytes, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    cudaDestroyTextureObject(texture);
    unsigned hash = 0;
    for (const Sample& each : samples) {
        unsigned words[4];
        std::memcpy(words, &each.value, sizeof words);
        for (const unsigned word : words) hash = mix(hash + word);
    }
    std::printf("%s %08x\n", name, hash);
}

void choice_of_level() {
    const Texels texels(k2D, {64, 64, 0}, 7, kCoordinates);
    show("nearest level", texels, reading(false, false), k2D, kLod, rising());
    show("between levels", texels, reading(false, true), k2D, kLod, rising());
    cudaTextureDesc desc = reading(true, true);
    desc.mipmapLevelBias = 0.3F;
    show("biased", texels, desc, k2D, kLod, rising());
    desc.mipmapLevelBias = -0.7F;
    desc.minMipmapLevelClamp = 0.3F;
    desc.maxMipmapLevelClamp = 1.6F;
    show("biased and clamped", texels, desc, k2D, kLod, rising());
    std::vector<Sample> steps;
    for (int level = -1; level < 3; ++level) steps.push_back({0.4F, 0.4F, 0.4F, std::ldexp(1.0F / 64, level)});
    show("by gradient", texels, desc, k2D, kGrad, steps);
    desc = reading(false, true);
    desc.mipmapLevelBias = 1.3F;
    show("no level, so no bias", texels, desc, k2D, kPlain, {steps[0]});
    desc.mipmapLevelBias = 0;
    desc.minMipmapLevelClamp = 2.5F;
    show("no level, but clamped", texels, desc, k2D, kPlain, {steps[0]});
}

void trilinear_filtering() {
    const std::vector<Sample> places = scattered(-0.3F, 1.3F);
    cudaTextureDesc desc = reading(true, true);
    show("1D", {k1D, {20, 0, 0}, 4}, desc, k1D, kLod, places);
    show("2D", {k2D, {20, 12, 0}, 4}, desc, k2D, kLod, places);
    show("3D", {k3D, {20, 12, 10}, 4}, desc, k3D, kLod, places);
    show("layered 1D", {k1DLayered, {20, 0, 3}, 4}, desc, k1DLayered, kLod, places);
    show("layered 2D, wrapped", {k2DLayered, {20, 12, 3}, 4}, reading(true, true, cudaAddressModeWrap), k2DLayered,
         kLod, places);
    show("2D, nearest texels and a border", {k2D, {20, 12, 0}, 4}, reading(false, true, cudaAddressModeBorder), k2D,
         kLod, places);
    desc.readMode = cudaReadModeNormalizedFloat;
    show("2D of bytes", {k2D, {20, 12, 0}, 4, kBytes}, desc, k2D, kLod, places);
}

void cubemaps() {
    const std::vector<Sample> directions = scattered(-1, 1);
    const Texels cube(kCubemap, {8, 8, 6}, 0);
    show("cubemap", cube, reading(false, false), kCubemap, kPlain, directions);
    for (const auto mode : {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder})
        show("filtered cubemap", cube, reading(true, false, mode), kCubemap, kPlain, directions);
    show("layered cubemap", {kCubemapLayered, {8, 8, 18}, 0, kCoordinates}, reading(false, false), kCubemapLayered,
         kPlain, directions);
    cudaTextureDesc desc = reading(true, true);
    show("layered cubemap with levels", {kCubemapLayered, {8, 8, 12}, 4}, desc, kCubemapLayered, kLod, directions);
    desc.seamlessCubemap = 1;
    show("seamless cubemap", cube, desc, kCubemap, kPlain, directions);
    show("seamless cubemap with levels", {kCubemap, {8, 8, 6}, 4}, desc, kCubemap, kLod, directions);
    show("cubemap fetched as 3D", cube, desc, k3D, kPlain, {directions[0]});
}

int main() {
    choice_of_level();
    trilinear_filtering();
    cubemaps();
    return cudaGetLastError();
}
