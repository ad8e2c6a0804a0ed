#include "ptx/link.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "ptx/parser.hpp"
#include "support/failure.hpp"

namespace simt::ptx {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

LinkedText link_two(const std::string& first, const std::string& second) {
    return link(std::vector{".version 8.8\n.target sm_100\n.address_size 64\n" + first,
                            ".version 10.0\n.target sm_90, debug\n.address_size 64\n" + second});
}

const Function& function(const Module& module, const std::string& name) {
    return module.functions.at(std::ranges::find(module.functions, name, &Function::name) - module.functions.begin());
}

const Instruction& first_instruction(const Function& function) { return std::get<Instruction>(function.body.at(0)); }

TEST(Link, ADefinitionReplacesDeclarationsAndWeakTwins) {
    const Module module =
        parse(link_two(".extern .func (.param .b32 r) f(); .extern .global .u32 v; .weak .func w() { ret; }"
                       ".extern .shared .align 4 .b8 s[]; .extern .func missing();",
                       ".visible .func (.param .b32 r) f() { ret; } .visible .global .u32 v[2] = {1, 2};"
                       ".weak .func w() { exit; } .extern .shared .align 16 .b8 s[];")
                  .text);
    EXPECT_EQ(module.version, 100);
    EXPECT_EQ(module.target, 100);
    EXPECT_TRUE(function(module, "f").defined);
    EXPECT_FALSE(function(module, "missing").defined);
    EXPECT_EQ(first_instruction(function(module, "w")).opcode, "ret");
    ASSERT_EQ(module.variables.size(), 2);
    EXPECT_EQ(module.variables[0].initialiser.size(), 2);
    EXPECT_EQ(module.variables[1].alignment, 16);
}

TEST(Link, PrivateSymbolsAndLinesStayWithTheirFiles) {
    const LinkedText linked =
        link_two(".global .u32 x; .entry a() { .loc 1 7 0\n st.u32 [x], 1; }\n.file 1 \"a.cu\"\n",
                 ".visible .global .u32 x; .entry a() { .loc 1 9 0\n st.u32 [x], 2; }\n.file 1 \"x b.cu\"\n"
                 ".section .debug_info { .b8 1 }");
    const Module module = parse(linked.text);
    const Function& first = function(module, "a");
    const Function& second = function(module, linked.renamed[1].at("a"));
    EXPECT_EQ(first_instruction(first).operands[0].name, linked.renamed[0].at("x"));
    EXPECT_EQ(first_instruction(second).operands[0].name, "x");
    EXPECT_EQ(module.files.at(first.locations.at(0).file), "a.cu");
    EXPECT_EQ(module.files.at(second.locations.at(0).file), "x b.cu");
}

TEST(Link, RefusesWhatCannotBeLinked) {
    const std::string definition = ".visible .func _Z1fi() { ret; }";
    EXPECT_THAT([&] { link_two(definition, definition); },
                ThrowsMessage<Failure>(HasSubstr("'f(int)' is defined in more")));
    for (std::size_t length = 1; length < definition.size(); ++length) {
        EXPECT_THROW(link_two("", definition.substr(0, length)), Failure) << length;
    }
}

}  // namespace
}  // namespace simt::ptx
