// For clang, simt rewrites three pieces of syntax that only nvcc accepts. The same text in a string must stay as it is.
// source_text.txt is what an H100 prints under nvcc.
#include <cstdio>

// clang-format off
const char* raw = R"(
extern __shared__ alignas(16) int a[];
asm("mov.u32 %0, %laneid;" : "=r"(lane));
k << <1, 2>> > ();
)";

const char* delimited = u8R"end(a quote and a parenthesis: )"
k << <1, 2>> > (); /* no comment
)end";

const char* spliced = "static __shared__ alignas(8) char b[8]; \
k << <3, 4>> > ();\n";

#define TEXT(...) #__VA_ARGS__ "\n"
const char* stringified = TEXT(__shared__ alignas(4) int c; asm("mov.u32 %0, %smid;" : "=r"(sm)); k << <5, 6>> > (););

const int thousand = 1'000; const char quote = '"'; __global__ void kernel(int add) { __shared__ alignas(64) char d[3];
    unsigned lane;
    asm(R"(mov.u32 %0, %laneid;)" : "=r"(lane));
    if (lane == 2) printf("lane %u, %d, line %d\n", lane, add + int(reinterpret_cast<size_t>(d) % 64), __LINE__);
}

int main() {
    printf("%s%s%s%s", raw, delimited, spliced, stringified);
    kernel << <1,
        quote - 2 >> > /* the arguments: */ (thousand);
    printf("line %d\n", cudaDeviceSynchronize() == cudaSuccess ? __LINE__ : 0);
}
// clang-format on
