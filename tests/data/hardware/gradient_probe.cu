// Prints the level of detail, in 256ths, that the texture unit gives pseudo-random gradients: gradients.tsv.
#include <cstdio>
#include <cmath>
#include <vector>
struct Sample { float4 at, dx, dy; float level; };
__global__ void sample(cudaTextureObject_t t, int shape, Sample* all) {
  Sample& s = all[threadIdx.x];
  s.level = shape == 1 ? tex1DGrad<float>(t, s.at.x, s.dx.x, s.dy.x)
          : shape == 2 ? tex2DGrad<float>(t, s.at.x, s.at.y, {s.dx.x, s.dx.y}, {s.dy.x, s.dy.y})
          : shape == 3 ? tex3DGrad<float>(t, s.at.x, s.at.y, s.at.z, s.dx, s.dy)
                       : texCubemapGrad<float>(t, s.at.x, s.at.y, s.at.z, s.dx, s.dy);
}
float pick() { static unsigned state = 1; state = state * 1664525 + 1013904223; return (state >> 8) / 8388608.0f - 1; }
float4 vector(float scale) { return {pick() * scale, pick() * scale, pick() * scale, 0}; }
int main() {
  const int count = 100; const cudaExtent extents[] = {{}, {64, 0, 0}, {48, 40, 0}, {32, 24, 40}, {64, 64, 6}};
  Sample* all; cudaMallocManaged(&all, count * sizeof(Sample));
  printf("shape\twidth\theight\tdepth\tx\ty\tz\tdx.x\tdx.y\tdx.z\tdy.x\tdy.y\tdy.z\tlevel\n");
  for (int shape = 1; shape <= 4; ++shape) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>(); const cudaExtent size = extents[shape];
    cudaResourceDesc r{}; r.resType = cudaResourceTypeMipmappedArray;
    cudaMallocMipmappedArray(&r.res.mipmap.mipmap, &format, size, 6, shape == 4 ? cudaArrayCubemap : 0);
    for (int level = 0; level < 6; ++level) {  // Each texel holds the number of its level.
      cudaMemcpy3DParms p{}; cudaGetMipmappedArrayLevel(&p.dstArray, r.res.mipmap.mipmap, level); cudaArrayGetInfo(nullptr, &p.extent, nullptr, p.dstArray);
      p.extent.height += !p.extent.height; p.extent.depth += !p.extent.depth;
      std::vector<float> texels(64 * 64 * 40, level); p.srcPtr = {texels.data(), 256, 64, 64}; p.kind = cudaMemcpyHostToDevice; cudaMemcpy3D(&p);
    }
    cudaTextureDesc t{}; t.normalizedCoords = 1; t.mipmapFilterMode = cudaFilterModeLinear; t.maxMipmapLevelClamp = 5;
    cudaTextureObject_t texture; cudaCreateTextureObject(&texture, &r, &t, nullptr);
    for (int i = 0; i < count; ++i) { const float scale = exp2f(1.5f * pick() - 3.5f); all[i] = {vector(1), vector(scale), vector(scale)}; }
    sample<<<1, count>>>(texture, shape, all); cudaDeviceSynchronize();
    for (int i = 0; i < count; ++i) {
      printf("%s\t%zu\t%zu\t%zu", shape == 4 ? "cube" : shape == 3 ? "3d" : shape == 2 ? "2d" : "1d", size.width, size.height, size.depth);
      for (float4 v : {all[i].at, all[i].dx, all[i].dy}) printf("\t%.9g\t%.9g\t%.9g", v.x, v.y, v.z);
      printf("\t%g\n", all[i].level * 256);
    }
  }
}
