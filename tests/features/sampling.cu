// Textures of every shape and several formats at arbitrary coordinates. Any argument prints each sample.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int kSamples = 1024;

enum Shape { kLine, kPlane, kVolume, kLayers, kGather, kPitched, kBuffer };

__global__ void sample(cudaTextureObject_t texture, Shape shape, const float3* at, float4* out) {
    const int i = threadIdx.x;
    const float3 p = at[i];
    if (shape == kLine) out[i] = tex1D<float4>(texture, p.x);
    if (shape == kPlane || shape == kPitched) out[i] = tex2D<float4>(texture, p.x, p.y);
    if (shape == kVolume) out[i] = tex3D<float4>(texture, p.x, p.y, p.z);
    if (shape == kLayers) out[i] = tex2DLayered<float4>(texture, p.x, p.y, i % 5);
    if (shape == kGather) out[i] = tex2Dgather<float4>(texture, p.x, p.y, 0);
    if (shape == kBuffer) out[i] = tex1Dfetch<float4>(texture, i % 90 - 5);
}

std::uint64_t state = 1;
unsigned draw() { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; }
float between(float low, float high) { return low + (high - low) * static_cast<float>(draw() >> 8) / (1 << 24); }

constexpr int kWidth = 8, kHeight = 5, kDepth = 3;

void run(const char* name, Shape shape, cudaChannelFormatDesc format, bool prints_each) {
    const size_t row = kWidth * (format.x + format.y + format.z + format.w) / 8;
    const bool is_float = format.f == cudaChannelFormatKindFloat;
    std::vector<unsigned> texels(512 * kHeight * kDepth);
    for (unsigned& word : texels) {
        const float value = between(-100, 100);
        word = draw() & (is_float ? 0xbfffbfff : ~0U);
        if (is_float && format.x == 32) std::memcpy(&word, &value, 4);
    }

    cudaResourceDesc resource{};
    cudaArray_t array = nullptr;
    void* memory = nullptr;
    if (shape >= kPitched) {
        cudaMalloc(&memory, texels.size() * 4);
        cudaMemcpy(memory, texels.data(), texels.size() * 4, cudaMemcpyHostToDevice);
        resource.resType = shape == kPitched ? cudaResourceTypePitch2D : cudaResourceTypeLinear;
        if (shape == kPitched) resource.res.pitch2D = {memory, format, kWidth, kHeight, 512};
        if (shape == kBuffer) resource.res.linear = {memory, format, 10 * row};
    } else {
        const size_t height = shape == kLine ? 0 : kHeight, depth = shape == kVolume || shape == kLayers ? kDepth : 0;
        cudaMalloc3DArray(&array, &format, {kWidth, height, depth},
                          shape == kLayers   ? cudaArrayLayered
                          : shape == kGather ? cudaArrayTextureGather
                                             : 0);
        cudaMemcpy3DParms copy{};
        copy.srcPtr = {texels.data(), row, kWidth, kHeight};
        copy.dstArray = array;
        copy.extent = {kWidth, height > 0 ? height : 1, depth > 0 ? depth : 1};
        copy.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(&copy);
        resource.res.array.array = array;
    }

    float3* at = nullptr;
    float4* out = nullptr;
    cudaMalloc(&at, kSamples * sizeof(float3));
    cudaMalloc(&out, kSamples * sizeof(float4));
    // A GPU drops low bits when it blends halves of very different sizes, and simt does not.
    const bool is_blended_exactly = shape != kBuffer && !(is_float && format.x == 16);
    for (int linear = 0; linear < (is_blended_exactly ? 2 : 1); ++linear) {
        if (!prints_each) std::printf("%s %s", name, linear ? "linear" : "point");
        for (int mode = 0; mode < (shape == kBuffer ? 1 : 8); ++mode) {
            cudaTextureDesc how{};
            for (auto& each : how.addressMode) each = static_cast<cudaTextureAddressMode>(mode % 4);
            how.normalizedCoords = mode / 4;
            how.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
            how.readMode = is_float ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
            how.borderColor[0] = 0.25F;
            cudaTextureObject_t texture = 0;
            if (cudaCreateTextureObject(&texture, &resource, &how, nullptr) != cudaSuccess) std::printf(" refused");
            const float3 scale = mode < 4 ? float3{kWidth, kHeight, kDepth} : float3{1, 1, 1};
            std::vector<float3> points(kSamples);
            for (float3& p : points)
                p = {scale.x * between(-0.5, 1.5), scale.y * between(-0.5, 1.5), scale.z * between(-0.5, 1.5)};
            cudaMemcpy(at, points.data(), kSamples * sizeof(float3), cudaMemcpyHostToDevice);
            sample<<<1, kSamples>>>(texture, shape, at, out);
            std::vector<unsigned> got(4 * kSamples);
            cudaMemcpy(got.data(), out, kSamples * sizeof(float4), cudaMemcpyDeviceToHost);
            unsigned hash = 2166136261;
            for (const unsigned word : got) hash = (hash ^ word) * 16777619;
            if (!prints_each) std::printf(" %08x", hash);
            for (int i = 0; prints_each && i < kSamples; ++i) {
                std::printf("%s %d %d %a %a %a %08x %08x %08x %08x\n", name, linear, mode, points[i].x, points[i].y,
                            points[i].z, got[4 * i], got[4 * i + 1], got[4 * i + 2], got[4 * i + 3]);
            }
            cudaDestroyTextureObject(texture);
        }
        if (!prints_each) std::printf("\n");
    }
    cudaFreeArray(array);
    for (void* each : {memory, static_cast<void*>(at), static_cast<void*>(out)}) cudaFree(each);
}

int main(int argc, char**) {
    const bool each = argc > 1;
    const cudaChannelFormatDesc one_float = cudaCreateChannelDesc<float>();
    run("line", kLine, one_float, each);
    run("plane", kPlane, one_float, each);
    run("volume", kVolume, one_float, each);
    run("layers", kLayers, cudaCreateChannelDesc<float2>(), each);
    run("gather", kGather, one_float, each);
    run("pitched", kPitched, cudaCreateChannelDesc<float4>(), each);
    run("buffer", kBuffer, cudaCreateChannelDesc<float2>(), each);
    run("bytes", kPlane, cudaCreateChannelDesc<uchar4>(), each);
    run("shorts", kPlane, cudaCreateChannelDesc<short2>(), each);
    run("halves", kPlane, cudaCreateChannelDescHalf(), each);
    std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
