// cuRAND's host API: what each call gives after other calls, offsets, seeds and orderings, and the statuses of bad calls.
// flags: -lcurand
#include <cuda_runtime.h>
#include <curand.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

#define STATUS(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

const size_t kBytes = 8 << 20;
void* device_buffer;

unsigned fnv(const void* data, size_t bytes) {
  unsigned hash = 2166136261u;
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const uint8_t*)data)[i]) * 16777619u;
  return hash;
}

// Normal values differ in their last bits, so they are summed with weights that a change of order would show.
template <class T> void print_rounded(const T* values, size_t n, int digits) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += values[i] * (int(i * 2654435761u >> 7 & 7) - 3.5);
  printf("(%.*f %.*f %.*f)", digits, values[0], digits, values[n - 1], digits, sum / sqrt(n));
}

// A script's words are a letter and a number. r, u, d: that many words, floats or doubles. n, l: normal or log-normal
// floats. N, L: the same as doubles. s, o, O: set the seed, offset or ordering. G: generate the seeds.
void run(curandRngType_t type, bool on_host, const std::string& script) {
  curandGenerator_t g;
  (on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&g, type);
  printf("%d %s:", type, on_host ? "host" : "device");
  std::vector<double> copy(kBytes / 8);
  void* out = on_host ? copy.data() : device_buffer;
  std::istringstream words(script);
  char letter;
  for (unsigned long long n; words >> letter >> n;) {
    int status = 0;
    switch (letter) {
      case 's': status = curandSetPseudoRandomGeneratorSeed(g, n); break;
      case 'o': status = curandSetGeneratorOffset(g, n); break;
      case 'O': status = curandSetGeneratorOrdering(g, curandOrdering_t(n)); break;
      case 'G': status = curandGenerateSeeds(g); break;
      case 'r': status = curandGenerate(g, (unsigned*)out, n); break;
      case 'u': status = curandGenerateUniform(g, (float*)out, n); break;
      case 'd': status = curandGenerateUniformDouble(g, (double*)out, n); break;
      case 'n': status = curandGenerateNormal(g, (float*)out, n, 1, 2); break;
      case 'l': status = curandGenerateLogNormal(g, (float*)out, n, -1, 0.5f); break;
      case 'N': status = curandGenerateNormalDouble(g, (double*)out, n, 1, 2); break;
      case 'L': status = curandGenerateLogNormalDouble(g, (double*)out, n, -1, 0.5); break;
    }
    printf(" %c%llu", letter, n);
    if (status) printf("(status %d)", status);
    if (status || n == 0 || strchr("soOG", letter)) continue;
    size_t bytes = n * (strchr("dNL", letter) ? 8 : 4);
    if (!on_host) cudaMemcpy(copy.data(), out, bytes, cudaMemcpyDeviceToHost);
    if (strchr("nl", letter)) print_rounded((float*)copy.data(), n, 2);
    else if (strchr("NL", letter)) print_rounded(copy.data(), n, 8);
    else printf("(%08x)", fnv(copy.data(), bytes));
  }
  printf("\n");
  curandDestroyGenerator(g);
}

unsigned pick(unsigned count) {
  static uint64_t state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return unsigned(state >> 33) % count;
}

std::string random_script() {
  std::string script;
  for (int i = 0; i < 7; i++) {
    char letter = "rrudnlNLdrudnNsoG"[pick(17)];
    unsigned size = pick(12) == 0 ? 300000 : pick(3) == 0 ? 9000 : 12;
    script += letter + std::to_string(letter == 'G' ? 0 : 1 + pick(size)) + ' ';
  }
  return script + "r9";
}

void replay_a_graph(curandRngType_t type) {
  curandGenerator_t g;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  unsigned words[10];
  curandCreateGenerator(&g, type);
  cudaStreamCreate(&stream);
  curandSetStream(g, stream);
  curandGenerate(g, (unsigned*)device_buffer, 6);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  printf("%d captured: status %d,", type, curandGenerate(g, (unsigned*)device_buffer, 10));
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  for (int round = 0; round < 3; round++) {
    if (round < 2) cudaGraphLaunch(executable, stream);
    else curandGenerate(g, (unsigned*)device_buffer, 10);
    cudaMemcpy(words, device_buffer, sizeof words, cudaMemcpyDeviceToHost);
    printf(" %08x %08x %08x,", words[0], words[5], words[9]);
  }
  printf("\n");
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  curandDestroyGenerator(g);
  cudaStreamDestroy(stream);
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&device_buffer, kBytes);
  const char* scripts[] = {
      "r5 r5 r1 r4", "u300001 u7", "d300001 r300001", "r3 d5 r5", "n300002 r9", "r1 n6 r5", "n3 n4 r4", "N300002 r9",
      "r1 N4 r4", "N3 N3 r4", "l1000 L1000 l3 L3", "r0 n0 r4", "o3 d4100 r4100", "o262141 r8 d4", "o4101 n8200 r9",
      "o18446744073709551615 r9", "o1099511627777 r9000", "s18446744073709551615 r9000", "r5 s0 r5", "s7 r5 s7 r5",
      "s7 r5 s8 r5", "o7 r4100 s8 r5", "d10 s9 r5", "n10 s9 r5", "r3 r3 r3 s9 r5", "r5 o0 r5", "o6 d5 o6 r5",
      "r5 G0 r5", "d9 G0 r9000", "o3 G0 d5", "O100 r300000", "O103 r300000", "O103 o5000 d9000 N10 r9000",
      "d9 O101 r9000", "d9 O100 r9000", "d9 O103 r9000", "O201 r4", "O7 r4", "O102 r9000",
      "O102 s4294967295 o8200 r9000 d9 n10"};
  for (auto type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A}) {
    // NVIDIA's library takes seconds to seed MRG32k3a on the host, except in the legacy ordering.
    std::string on_host = type == CURAND_RNG_PSEUDO_MRG32K3A ? "O103 " : "";
    for (const char* script : scripts) run(type, false, script);
    for (const char* script : {"u9000 d9000 n10 N10 l10 L10 r3", "s7 r5 s7 r5", "o6 d5 s8 r5 o6 r5", "O104 r4"})
      run(type, true, on_host + script);
    for (int i = 0; i < 25; i++) run(type, false, random_script());
    replay_a_graph(type);
  }
  run(CURAND_RNG_PSEUDO_DEFAULT, false, "r9");

  curandGenerator_t g;
  int value;
  float* floats = (float*)device_buffer;
  curandCreateGenerator(&g, CURAND_RNG_PSEUDO_XORWOW);
  STATUS(curandGenerateNormal(g, floats, 4, 0, -1));
  STATUS(curandGenerateNormal(g, floats, 4, 0, 0));
  STATUS(curandGenerateLogNormal(g, floats, 4, 0, -1));
  STATUS(curandGenerateNormal(g, floats + 2, 4, 0, 1));
  STATUS(curandGenerateUniform(g, nullptr, 0));
  STATUS(curandGenerateUniform(nullptr, floats, 4));
  STATUS(curandSetPseudoRandomGeneratorSeed(nullptr, 4));
  STATUS(curandSetStream(nullptr, 0));
  STATUS(curandDestroyGenerator(nullptr));
  STATUS(curandGetProperty(MAJOR_VERSION, &value));
  printf("major version %d\n", value);
  STATUS(curandGetProperty(libraryPropertyType(3), &value));
  STATUS(cudaDeviceSynchronize());
  curandDestroyGenerator(g);
  cudaFree(device_buffer);
  return 0;
}
