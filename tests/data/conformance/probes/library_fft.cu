// cuFFT against the definition of the DFT, in many shapes and layouts, and the statuses of bad calls.
// flags: -lcufft
#include <cuda_runtime.h>
#include <cufftXt.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#define STATUS(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

using Complex = std::complex<double>;
using Sizes = std::vector<long long>;

const size_t kBytes = 1 << 20;
char *first_buffer, *second_buffer;

unsigned pick(unsigned count) {
  static uint64_t state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return unsigned(state >> 33) % count;
}

long long product(const Sizes& sizes) {
  long long total = 1;
  for (long long size : sizes) total *= size;
  return total;
}

Complex dft(const Complex* x, const Sizes& n, long long k, int sign) {
  Complex sum = 0;
  for (long long j = 0; j < product(n); j++) {
    double turns = 0;
    long long a = j, b = k;
    for (int d = (int)n.size() - 1; d >= 0; a /= n[d], b /= n[d], d--) turns += double(a % n[d] * (b % n[d]) % n[d]) / n[d];
    sum += x[j] * std::polar(1.0, sign * 2 * M_PI * turns);
  }
  return sum;
}

struct Layout {
  Sizes embed;  // Empty for the basic layout.
  long long stride = 1, distance = 0;
};

// One side of a transform, in a copy of its buffer. Parts are 2, 4 or 8 bytes wide.
struct Side {
  Sizes n, embed;
  long long stride, distance;
  bool real, half_spectrum;
  int part;
  std::vector<char> bytes = std::vector<char>(kBytes, 0);

  Side(Sizes sizes, Layout layout, bool is_real, bool other_is_real, bool in_place, int part_bytes)
      : n(sizes), embed(layout.embed), stride(layout.stride), distance(layout.distance), real(is_real),
        half_spectrum(other_is_real), part(part_bytes) {
    if (!embed.empty()) return;
    embed = n;
    if (half_spectrum || (real && in_place)) embed.back() = (n.back() / 2 + 1) * (real ? 2 : 1);
    stride = 1, distance = product(embed);
  }
  bool has(long long k) const { return !half_spectrum || k % n.back() <= n.back() / 2; }
  char* at(int batch, long long k) {
    long long index = 0, scale = 1;
    for (int d = (int)n.size() - 1; d >= 0; k /= n[d], scale *= embed[d], d--) index += k % n[d] * scale;
    return &bytes[(batch * distance + index * stride) * part * (real ? 1 : 2)];
  }
  // A half's exponent is rebiased as a float's, which is exact for normal numbers and zero.
  void store(char* to, double value) {
    float single = float(value), rebiased = single * 0x1p-112f;
    uint32_t bits;
    memcpy(&bits, &rebiased, 4);
    uint16_t half = uint16_t((bits >> 16 & 0x8000) | ((bits + 0x1000) >> 13 & 0x7fff));
    memcpy(to, part == 8 ? (void*)&value : part == 4 ? (void*)&single : (void*)&half, part);
  }
  double load(const char* from) {
    double value;
    float single;
    uint16_t half;
    memcpy(part == 8 ? (void*)&value : part == 4 ? (void*)&single : (void*)&half, from, part);
    if (part != 2) return part == 8 ? value : single;
    uint32_t bits = uint32_t(half & 0x8000) << 16 | uint32_t(half & 0x7fff) << 13;
    memcpy(&single, &bits, 4);
    return single * 0x1p112;
  }
};

enum Api { Simple, Many, Many64, Xt };
enum Kind { Forward, Inverse, FromReal, ToReal };

void check(Api api, Kind kind, int part, Sizes n, int batches, bool in_place, Layout in_layout = {}, Layout out_layout = {}) {
  const char* kinds[] = {"forward", "inverse", "from real", "to real"};
  printf("api %d, %s, %d bits,", api, kinds[kind], part * 8);
  for (long long size : n) printf(" %lld", size);
  printf(", %d batches%s%s%s: ", batches, in_place ? ", in place" : "", in_layout.embed.empty() ? "" : ", input layout",
         out_layout.embed.empty() ? "" : ", output layout");

  cufftType type = cufftType((kind == FromReal ? CUFFT_R2C : kind == ToReal ? CUFFT_C2R : CUFFT_C2C) + (part == 8 ? 0x40 : 0));
  cudaDataType real = part == 8 ? CUDA_R_64F : part == 4 ? CUDA_R_32F : CUDA_R_16F;
  cudaDataType complex = part == 8 ? CUDA_C_64F : part == 4 ? CUDA_C_32F : CUDA_C_16F;
  auto data = [](auto& v) { return v.empty() ? nullptr : v.data(); };
  std::vector<int> n32(n.begin(), n.end()), in32(in_layout.embed.begin(), in_layout.embed.end()),
      out32(out_layout.embed.begin(), out_layout.embed.end());
  int rank = (int)n.size(), status;
  cufftHandle plan;
  size_t work_bytes = 0;
  void* work = nullptr;
  if (api == Simple) {
    status = rank == 1 ? cufftPlan1d(&plan, n32[0], type, batches)
             : rank == 2 ? cufftPlan2d(&plan, n32[0], n32[1], type) : cufftPlan3d(&plan, n32[0], n32[1], n32[2], type);
  } else if (api == Many) {
    status = cufftPlanMany(&plan, rank, n32.data(), data(in32), in_layout.stride, in_layout.distance, data(out32),
                           out_layout.stride, out_layout.distance, type, batches);
  } else {
    cufftCreate(&plan);
    cufftSetAutoAllocation(plan, 0);
    status = api == Many64
        ? cufftMakePlanMany64(plan, rank, n.data(), data(in_layout.embed), in_layout.stride, in_layout.distance,
                              data(out_layout.embed), out_layout.stride, out_layout.distance, type, batches, &work_bytes)
        : cufftXtMakePlanMany(plan, rank, n.data(), data(in_layout.embed), in_layout.stride, in_layout.distance,
                              kind == FromReal ? real : complex, data(out_layout.embed), out_layout.stride,
                              out_layout.distance, kind == ToReal ? real : complex, batches, &work_bytes, complex);
    cudaMalloc(&work, work_bytes);
    if (!status) status = cufftSetWorkArea(plan, work);
  }
  if (status) return (void)printf("planning gave status %d\n", status);

  if (in_layout.embed.empty() || out_layout.embed.empty()) in_layout = out_layout = {};
  Side in(n, in_layout, kind == FromReal, kind == ToReal, in_place, part);
  Side out(n, out_layout, kind == ToReal, kind == FromReal, in_place, part);
  long long count = product(n);
  int sign = kind == Inverse ? 1 : -1;
  std::vector<Complex> x(count * batches);
  for (Complex& value : x) {
    value.real(int(pick(9)) - 4);
    if (kind == Forward || kind == Inverse) value.imag(int(pick(9)) - 4);
  }
  for (long long i = 0; i < count * batches; i++) {
    if (!in.has(i % count)) continue;
    Complex value = kind == ToReal ? dft(&x[i - i % count], n, i % count, -1) : x[i];
    in.store(in.at(i / count, i % count), value.real());
    if (!in.real) in.store(in.at(i / count, i % count) + part, value.imag());
  }
  void *from = first_buffer, *to = in_place ? first_buffer : second_buffer;
  cudaMemset(to, 0x11, kBytes);
  cudaMemcpy(from, in.bytes.data(), kBytes, cudaMemcpyHostToDevice);
  status = api == Xt ? cufftXtExec(plan, from, to, kind == ToReal ? 1 : sign)
         : type == CUFFT_C2C ? cufftExecC2C(plan, (cufftComplex*)from, (cufftComplex*)to, sign)
         : type == CUFFT_R2C ? cufftExecR2C(plan, (float*)from, (cufftComplex*)to)
         : type == CUFFT_C2R ? cufftExecC2R(plan, (cufftComplex*)from, (float*)to)
         : type == CUFFT_Z2Z ? cufftExecZ2Z(plan, (cufftDoubleComplex*)from, (cufftDoubleComplex*)to, sign)
         : type == CUFFT_D2Z ? cufftExecD2Z(plan, (double*)from, (cufftDoubleComplex*)to)
                             : cufftExecZ2D(plan, (cufftDoubleComplex*)from, (double*)to);
  cudaMemcpy(out.bytes.data(), to, kBytes, cudaMemcpyDeviceToHost);
  cufftDestroy(plan);
  cudaFree(work);
  if (status) return (void)printf("running gave status %d\n", status);

  // A long transform is sampled, since the definition takes quadratic time.
  double tolerance = (part == 8 ? 1e-12 : part == 4 ? 2e-5 : 3e-2) * (kind == ToReal ? count : sqrt(count));
  bool close = true;
  for (long long i = 0; i < count * batches; i++) {
    if (!out.has(i % count)) continue;
    char* place = out.at(i / count, i % count);
    if (count < 1000 || i % (count / 20) == 0) {
      Complex want = kind == ToReal ? x[i] * double(count) : dft(&x[i - i % count], n, i % count, sign);
      close &= std::abs(Complex(out.load(place), out.real ? 0 : out.load(place + part)) - want) < tolerance;
    }
    memset(place, 0x11, part * (out.real ? 1 : 2));
  }
  bool gaps_kept = in_place || out.bytes == std::vector<char>(kBytes, 0x11);
  printf("%s%s\n", close ? "ok" : "MISMATCH", gaps_kept ? "" : ", wrote between the elements");
}

void transforms() {
  for (Kind kind : {Forward, Inverse, FromReal, ToReal}) {
    for (int part : {4, 8}) {
      for (bool in_place : {false, true}) {
        for (Sizes n : {Sizes{1}, {2}, {15}, {64}, {131}}) check(Simple, kind, part, n, 3, in_place);
        for (Sizes n : {Sizes{5, 6}, {4, 1}, {1, 7}, {3, 4, 5}, {2, 67, 2}}) check(Simple, kind, part, n, 1, in_place);
        check(Many, kind, part, {4, 3, 6}, 2, in_place);
        check(Xt, kind, part, {6, 5}, 2, in_place);
      }
      if (kind != ToReal) check(Simple, kind, part, {10007}, 1, false);
      check(Many, kind, part, {12}, 3, false, {{12}, 3, 1}, {{12}, 1, 14});
      check(Many, kind, part, {9}, 2, false, {{20}, 2, 50}, {{11}, 3, 40});
      check(Many64, kind, part, {4, 6}, 2, false, {{5, 8}, 2, 90}, {{4, 7}, 1, 30});
      check(Xt, kind, part, {3, 4, 5}, 2, false, {{3, 5, 7}, 1, 110}, {{3, 4, 6}, 2, 150});
      check(Many, kind, part, {4, 6}, 2, true, {{4, kind == FromReal ? 12 : 6}, 1, kind == FromReal ? 60 : 30},
            {{4, kind == ToReal ? 12 : 6}, 1, kind == ToReal ? 60 : 30});
    }
    check(Xt, kind, 2, {16}, 2, false);
    check(Xt, kind, 2, {4, 8}, 1, false);
    check(Many, kind, 4, {8}, 2, false, {{}, 2, 20}, {{}, 3, 30});
    check(Many, kind, 4, {8}, 2, false, {{8}, 2, 20}, {{}, 3, 30});
    check(Many, kind, 4, {8}, 2, false, {{}, 2, 20}, {{8}, 3, 30});
    check(Many, kind, 4, {8}, 2, false, {{1}, 1, 8}, {{1}, 1, 8});
    check(Many, kind, 4, {8}, 2, false, {{0}, 1, 8}, {{0}, 1, 8});
    check(Many, kind, 4, {4, 8}, 1, false, {{1, 8}, 1, 0}, {{1, 8}, 1, 0});
  }
  check(Xt, Forward, 2, {12}, 1, false);
}

void bad_calls() {
  cufftHandle plan;
  size_t size;
  int value, n[] = {4, 8, 2, 2}, narrow[] = {4, 7}, half[] = {4, 5}, zero[] = {4, 0};
  long long wide[] = {8};
  cufftComplex *a = (cufftComplex*)first_buffer, *b = (cufftComplex*)second_buffer;
  STATUS(cufftPlan1d(&plan, -1, CUFFT_C2C, 1));
  STATUS(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  STATUS(cufftPlan1d(&plan, 8, CUFFT_C2C, -1));
  STATUS(cufftPlan2d(&plan, 8, 0, CUFFT_C2C));
  STATUS(cufftPlan3d(&plan, 8, 8, 8, cufftType(0)));
  STATUS(cufftPlanMany(&plan, 0, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 4, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, zero, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, nullptr, 0, 0, nullptr, 0, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, narrow, 1, 32, n, 1, 32, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, n, 1, 32, narrow, 1, 32, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, n, 1, 32, zero, 1, 32, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, n, 1, 32, half, 1, 32, CUFFT_R2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, n, 0, 32, n, 1, 32, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, n, 1, 32, n, 0, 32, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, n, -1, 32, n, 1, 32, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, n, 1, 0, n, 1, 32, CUFFT_C2C, 2));
  STATUS(cufftPlanMany(&plan, 2, n, n, 1, 32, n, 1, 0, CUFFT_C2C, 2));
  STATUS(cufftPlanMany(&plan, 2, n, n, 1, -32, n, 1, 32, CUFFT_C2C, 2));
  STATUS(cufftEstimate1d(8, CUFFT_C2C, 1, &size));
  STATUS(cufftEstimate2d(8, 0, CUFFT_C2C, &size));
  STATUS(cufftDestroy(12345));
  STATUS(cufftSetStream(12345, 0));
  STATUS(cufftExecC2C(12345, a, b, CUFFT_FORWARD));
  STATUS(cufftGetSize1d(12345, 8, CUFFT_C2C, 1, &size));
  STATUS(cufftCreate(&plan));
  STATUS(cufftSetStream(plan, 0));
  STATUS(cufftGetSize(plan, &size));
  STATUS(cufftSetWorkArea(plan, a));
  STATUS(cufftExecC2C(plan, a, b, CUFFT_FORWARD));
  STATUS(cufftGetSize1d(plan, 8, CUFFT_C2C, 1, &size));
  STATUS(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
  STATUS(cufftGetSize(plan, &size));
  STATUS(cufftGetSize2d(plan, 8, 8, CUFFT_C2C, &size));
  STATUS(cufftExecC2C(plan, a, b, CUFFT_FORWARD));
  STATUS(cufftExecC2C(plan, a, b, 0));
  STATUS(cufftExecC2C(plan, a, b, 2));
  STATUS(cufftXtExec(plan, a, b, 0));
  STATUS(cufftExecR2C(plan, (float*)a, b));
  STATUS(cufftExecC2R(plan, a, (float*)b));
  STATUS(cufftExecZ2Z(plan, (cufftDoubleComplex*)a, (cufftDoubleComplex*)b, CUFFT_FORWARD));
  STATUS(cufftMakePlan1d(plan, 16, CUFFT_C2C, 1, &size));
  STATUS(cufftDestroy(plan));
  STATUS(cufftDestroy(plan));
  STATUS(cufftPlan1d(&plan, 8, CUFFT_R2C, 1));
  STATUS(cufftXtExec(plan, a, b, CUFFT_INVERSE));
  STATUS(cufftXtExec(plan, a, b, 0));
  STATUS(cufftExecC2C(plan, a, b, CUFFT_FORWARD));
  STATUS(cufftCreate(&plan));
  STATUS(cufftXtMakePlanMany(plan, 1, wide, nullptr, 1, 0, CUDA_R_32F, nullptr, 1, 0, CUDA_R_32F, 1, &size, CUDA_C_32F));
  STATUS(cufftCreate(&plan));
  STATUS(cufftXtMakePlanMany(plan, 1, wide, nullptr, 1, 0, CUDA_C_32F, nullptr, 1, 0, CUDA_C_64F, 1, &size, CUDA_C_32F));
  STATUS(cufftCreate(&plan));
  STATUS(cufftXtMakePlanMany(plan, 1, wide, nullptr, 1, 0, CUDA_R_32F, nullptr, 1, 0, CUDA_C_32F, 1, &size, CUDA_R_32F));
  STATUS(cufftCreate(&plan));
  STATUS(cufftXtMakePlanMany(plan, 1, wide, nullptr, 1, 0, CUDA_C_32I, nullptr, 1, 0, CUDA_C_32I, 1, &size, CUDA_C_32I));
  STATUS(cufftGetProperty(MAJOR_VERSION, &value));
  printf("major version %d\n", value);
  STATUS(cufftGetProperty(libraryPropertyType(3), &value));
  STATUS(cufftGetVersion(nullptr));
  STATUS(cufftCreate(&plan));
  STATUS(cufftMakePlan1d(plan, 8, CUFFT_R2C, 1, nullptr));
  STATUS(cudaDeviceSynchronize());
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&first_buffer, kBytes);
  cudaMalloc(&second_buffer, kBytes);
  transforms();
  bad_calls();
  cudaFree(first_buffer);
  cudaFree(second_buffer);
  return 0;
}
