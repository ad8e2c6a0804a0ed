#include "toolchain/compilers/amendments.hpp"

#include <gtest/gtest.h>

namespace simt::toolchain {
namespace {

TEST(LaunchBrackets, AreClosedUpInPlace) {
    EXPECT_EQ(close_up_launch_brackets("k << <1, n >> > (a);"), "k <<< 1, n >>>  (a);");
    EXPECT_EQ(close_up_launch_brackets("k<T> < <\t< n >> 2,\r\n f(g<h<i<int> > >(1)) > > >\n();"),
              "k<T> <<<   n >> 2,\r\n f(g<h<i<int> > >(1)) >>>  \n();");
    EXPECT_EQ(close_up_launch_brackets("c = '\"'; k<<<1, 1>> >();"), "c = '\"'; k<<<1, 1>>> ();");
}

TEST(LaunchBrackets, OtherTextIsLeftAlone) {
    for (const std::string source :
         {"k<<<1, 1>>>();", "puts(\"\\\" k << <1, 1 >> > ()\");", "// k << <1, 1 >> > ()", "/* k << <1, 1 >> > () */",
          "friend O& operator<< <a<b<T> > >(O&, V);", "k << <1, 1; f<g<h<int> > >();", "k << <", "\"", "/*"}) {
        EXPECT_EQ(close_up_launch_brackets(source), source);
    }
}

TEST(Alignment, GoesBeforeShared) {
    EXPECT_EQ(put_alignment_first("__shared__ alignas(sizeof(T)) T a;"), "alignas(sizeof(T)) __shared__ T a;");
    EXPECT_EQ(put_alignment_first("extern __shared__ alignas(8) T a[];"), "alignas(8) extern __shared__ T a[];");
    EXPECT_EQ(put_alignment_first("// __shared__ alignas(8)\n__shared__"), "// __shared__ alignas(8)\n__shared__");
}

TEST(RegisterNames, AreEscapedWhereThereAreOperands) {
    EXPECT_EQ(escape_register_names(R"(asm("mov.u32 %0, %laneid;" : "=r"(a) : "r"(f("%d") %b));)"),
              R"(asm("mov.u32 %0, %%laneid;" : "=r"(a) : "r"(f("%d") %b));)");
    EXPECT_EQ(escape_register_names("__asm__ __volatile__ (\"l: %ntid.x\" /* a: %b */ \\\n S(t) \"%%p %n1 %_q\" ::);"),
              "__asm__ __volatile__ (\"l: %%ntid.x\" /* a: %b */ \\\n S(t) \"%%p %n1 %%_q\" ::);");
}

TEST(RegisterNames, OtherTextIsLeftAlone) {
    for (const std::string source :
         {R"(asm("mov.u32 t, %laneid;"); a ? b : c;)", R"(chasm("%d" ? a : b);)", R"(// asm("%laneid" : "=r"(a));)",
          R"(asm("%0 %%laneid" : "=r"(a));)", "asm", "asm volatile", "asm(\"%", "asm(/*"}) {
        EXPECT_EQ(escape_register_names(source), source);
    }
}

}  // namespace
}  // namespace simt::toolchain
