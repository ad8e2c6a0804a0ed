#include "toolchain/compilers/clang/nvcc_syntax.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace simt::toolchain {
namespace {

using Pairs = std::initializer_list<std::pair<std::string, std::string>>;

void expect_rewrites(Pairs pairs) {
    for (const auto& [source, expected] : pairs) EXPECT_EQ(rewrite_nvcc_syntax(source), expected);
}

void expect_unchanged(std::initializer_list<std::string> sources) {
    for (const std::string& source : sources) EXPECT_EQ(rewrite_nvcc_syntax(source), source);
}

TEST(LaunchBrackets, AreJoinedInPlace) {
    expect_rewrites(
        {{"k << <1, n >> > (a);", "k <<< 1, n >>>  (a);"},
         {"k<T> < <\t< n >> 2,\r\n f(g<h<i<int> > >(1)) > > >\n();",
          "k<T> <<< \t n >> 2,\r\n f(g<h<i<int> > >(1)) >>>  \n();"},
         {"k << <1, f<g<h<int> > >() >> > ();", "k <<< 1, f<g<h<int>>>  () >>>  ();"},
         {"k << <[] { return 1; }(), n<int>>> > ARGUMENTS;", "k <<< [] { return 1; }(), n<int>>>>  ARGUMENTS;"},
         {"c = '\"'; k<<<1, 1>> >();", "c = '\"'; k<<<1, 1>>> ();"},
         {"k <<\n< 1, ';' >>/**/> /**/ ();", "k <<<\n 1, ';' >>>/**/ /**/ ();"},
         {"#define ONE << <1, \\\n 1>> >\nint a;", "#define ONE <<< 1, \\\n 1>>> \nint a;"}});
}

TEST(LaunchBrackets, OtherTextIsLeftAlone) {
    expect_unchanged({"k<<<1, 1>>>();", "friend O& operator<< <a<b<T> > >(O&, V);",
                      "friend O& operator\n<< <a<b<T> > >(O&, V);", "k << <1, 1; f<g<h<int> > >();", "k << <", "\"",
                      "/*", "#define OPEN << <\nf<g<h<int> > >();"});
}

TEST(Attributes, GoBeforeCudaQualifiers) {
    expect_rewrites(
        {{"__shared__ alignas(sizeof(T)) T a;", "alignas(sizeof(T)) __shared__ T a;"},
         {"__device__ __managed__ alignas(T) alignas(8) T a;", "alignas(T) alignas(8) __device__ __managed__ T a;"},
         {"__constant__ __align__(4) alignas(8) T a;", "alignas(8) __constant__ __align__(4) T a;"},
         {"__host__ __device__ [[nodiscard]] T f();", "[[nodiscard]] __host__ __device__ T f();"},
         {"extern __shared__ alignas(8) T a[];", "alignas(8) extern __shared__ T a[];"},
         {"static  __shared__ // why\nalignas (8)T a;", "alignas (8) // why\nstatic  __shared__ T a;"}});
    expect_unchanged({"__shared__", "my__shared__ alignas(8) T a;", "__shared__ alignas(8",
                      "struct __align__(4) alignas(8) T;", "[] __device__ (T a[]) {}"});
    // Nothing moves across a directive.
    expect_rewrites(
        {{"#if A\nstatic\n#endif\n__shared__ alignas(8) T a;", "#if A\nstatic\n#endif\nalignas(8) __shared__ T a;"}});
}

TEST(RegisterNames, AreEscapedWhereThereAreOperands) {
    expect_rewrites({{R"(asm("mov.u32 %0, %laneid;" : "=r"(a) : "r"(f("%d") %b));)",
                      R"(asm("mov.u32 %0, %%laneid;" : "=r"(a) : "r"(f("%d") %b));)"},
                     {"__asm__ __volatile__ (\"l: %ntid.x\" /* a: %b */ \\\n S(t) \"%%p %n1 %_q %b1\" ::);",
                      "__asm__ __volatile__ (\"l: %%ntid.x\" /* a: %b */ \\\n S(t) \"%%p %n1 %%_q %%b1\" ::);"},
                     {R"(asm("@!%p1 exit; // 5% of them" ::);)", R"(asm("@!%%p1 exit; // 5%% of them" ::);)"},
                     {"asm(R\"%a(\"l\":\n %smid)%a\" ::);", "asm(R\"%a(\"l\":\n %%smid)%a\" ::);"},
                     {"as\\\nm(\"%\\\nsmid\" ::);", "as\\\nm(\"%%smid\"\\\n ::);"}});
}

TEST(RegisterNames, OtherTextIsLeftAlone) {
    expect_unchanged({R"(asm("mov.u32 t, %laneid;"); a ? b : c;)", R"(chasm("%d" ? a : b);)",
                      R"(asm("%0 %%laneid" : "=r"(a));)", R"(asm("movzbl %b1, %k0" : "=r"(a) : "r"(b));)",
                      R"(asm("leal %a1, %0; vmovaps %x[v], %t2" : "=r"(a));)", "asm", "asm volatile", "asm(\"%",
                      "asm(/*"});
}

// One line that needs all three rewrites, and what it must become.
const std::string kCode = "__shared__ alignas(8) T a; asm(\"%smid\" ::); k << <1, 1>> >();";
const std::string kRewritten = "alignas(8) __shared__ T a; asm(\"%%smid\" ::); k <<< 1, 1>>> ();";

/// Text that is not code, or that a careless scanner would take for the start of a comment or a literal.
const std::string kTraps[] = {"// " + kCode + "\n",
                              "// \\\n" + kCode + "\n",
                              "// \\ \r\n" + kCode + "\r\n",
                              "/* " + kCode + " */",
                              "/\\\n* " + kCode + " *\\\n/",
                              "/*/ " + kCode + " */",
                              R"("\" k << <1, 1>> >(); \\")",
                              "\"a\\\nk << <1, 1>> >();\"",
                              "R\"(\n" + kCode + "\n)\"",
                              "u8R\"x()\"\n" + kCode + ")x\"",
                              "LR\"(a)\\\n\"\n" + kCode + ")\"",
                              "R\"(\\)\"",
                              "R\"(/*)\"",
                              "FOOR\"(\"",
                              "\"/*\"",
                              "'\"'",
                              "L'\\''",
                              "'\\\\'",
                              "1'000",
                              "0x1'fp+1'0",
                              "\n#include <a/*b'c\"d>\n",
                              "\n#if __has_include(<a/*b>)\n#endif\n",
                              "\n#error don't\n",
                              "\n#define TEXT(...) #__VA_ARGS__\nTEXT(" + kCode + ")",
                              "\n#define S(a) #a\n#define XS(b) S(b)\nXS(" + kCode + ")"};

TEST(Tokens, OnlyCodeIsRewrittenWhateverSurroundsIt) {
    for (const std::string& trap : kTraps) expect_rewrites({{trap + ' ' + kCode, trap + ' ' + kRewritten}});
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
        std::string source = round % 2 == 0 ? "\xef\xbb\xbf#include <a/*b>\n" : "";
        std::string expected = source;
        for (int piece = 0; piece < 8; ++piece) {
            const bool is_code = random() % 3 == 0;
            const std::string& trap = kTraps[random() % std::size(kTraps)];
            source += (is_code ? kCode : trap) + ' ';
            expected += (is_code ? kRewritten : trap) + ' ';
        }
        ASSERT_EQ(rewrite_nvcc_syntax(source), expected);
    }
}

TEST(Tokens, AMacrosArgumentIsRewrittenIfItMayBeUsedAsCode) {
    for (const std::string macro : {"#define M(a) puts(#a); a\n", "#define M(a) x ## a\n", "#define M (a)\n",
                                    "#if A\n#define M(a) a\n#else\n#define M(a) #a\n#endif\n"}) {
        expect_rewrites({{macro + "M(" + kCode + ")", macro + "M(" + kRewritten + ")"}});
    }
}

TEST(Tokens, AnyTextKeepsItsNumberOfLines) {
    constexpr const char* kPieces[] = {"<", "<< <", ">> >(", "(",  ")",  "asm(",         "\"%a\"",   ":",  "\"", "'",
                                       "#", "R\"(", "\\\n",  "\n", "/*", " __shared__ ", "alignas(", "*/", " ",  "\\"};
    std::mt19937 random(2);
    for (int round = 0; round < 3000; ++round) {
        std::string source;
        for (auto count = random() % 16; count > 0; --count) source += kPieces[random() % std::size(kPieces)];
        ASSERT_EQ(std::ranges::count(rewrite_nvcc_syntax(source), '\n'), std::ranges::count(source, '\n')) << source;
    }
}

}  // namespace
}  // namespace simt::toolchain
