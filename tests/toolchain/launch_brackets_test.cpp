#include "toolchain/launch_brackets.hpp"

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

}  // namespace
}  // namespace simt::toolchain
