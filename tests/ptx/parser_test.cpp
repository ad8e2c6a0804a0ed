#include "ptx/parser.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string module_text(const std::string& rest) { return ".version 8.3\n.target sm_90a\n.address_size 64\n" + rest; }
std::string kernel_text(const std::string& body) { return module_text(".entry k() {\n" + body + "\n}\n"); }

Function kernel(const std::string& body) { return parse(kernel_text(body)).functions.at(0); }
Instruction instruction(const std::string& text) { return std::get<Instruction>(kernel(text).body.at(0)); }
Variable variable(const std::string& text) { return parse(module_text(text)).variables.at(0); }
Constant constant(const std::string& text) { return instruction("mov %r, " + text + ";").operands.at(1).constant; }

/// Each scalar as "index=[generic ]symbol+value[&mask]".
std::vector<std::string> initial_values(const Variable& declared) {
    std::vector<std::string> values;
    for (const InitialValue& value : declared.initialiser) {
        values.push_back(fmt::format("{}={}{}{}{}{}", value.index, value.generic ? "generic " : "", value.symbol,
                                     value.symbol.empty() ? "" : "+", static_cast<s64>(value.constant.bits),
                                     value.mask != 0 ? '&' + hex(value.mask) : ""));
    }
    return values;
}

std::string failure(const std::string& text, Failure::Kind kind = Failure::Kind::InvalidPtx) {
    try {
        parse(text);
    } catch (const Failure& error) {
        EXPECT_EQ(error.kind(), kind) << error.what();
        return error.what();
    }
    return "accepted";
}

const char* const kEverything = R"(// A comment
.version 8.3
.target sm_80, texmode_independent, debug
.address_size 64
.pragma "nounroll";
.extern .func (.param .b32 result) vprintf (.param .b64 format, .param .b64 arguments);
.func (.reg .u32 %out) twice(.reg .u32 %in);
.weak .func stop .noreturn { trap; }
.func (.reg .u32 %out) twice(.reg .u32 %in) { add.u32 %out, %in, %in; ret; }
.func (.reg .u32 %out) twice(.reg .u32 %in);
.alias double, twice;
.global .attribute(.managed) .align 8 .u64 pointers[] = {generic(table)+4, twice};
.visible .entry k(.param .u64 .ptr .global .align 16 data, .param .align 8 .b8 closure[24])
.maxntid 256, 2, 1 .minnctapersm 4 .explicitcluster
{
    .reg .b32 %r<12>, extra; /* two
    lines */
    .loc 1 7 3
    { .reg.pred p; setp.eq.u32 p|_, %r1, 1 << 2; @!p bra DONE; };
    jumps: .branchtargets DONE, L<2>;
    shape: .callprototype (.param .b32 _) _ (.param .b32 _) .noreturn;
DONE:ret;
}
.section .debug_info { .b8 1 // }
.b64 DONE }
.file 1 "/tmp/caf\303\251 \"x\".cu", 1700000000, 120
.file 2 "/usr/include" "stdio.h"
.file 3 "/usr/include" "/opt/a.h"
)";

TEST(Parser, ReadsTheModulesHeaderAndFiles) {
    const Module module = parse(kEverything);
    EXPECT_EQ(module.version, 83U);
    EXPECT_EQ(module.target, 80U);
    EXPECT_TRUE(module.debug);
    EXPECT_EQ(module.files.at(1), "/tmp/café \"x\".cu");
    EXPECT_EQ(module.files.at(2), "/usr/include/stdio.h");
    EXPECT_EQ(module.files.at(3), "/opt/a.h");
    EXPECT_EQ(module.aliases.at("double"), "twice");
    EXPECT_TRUE(module.variables.at(0).managed);
}

TEST(Parser, KeepsOneFunctionPerName) {
    const std::vector<Function> functions = parse(kEverything).functions;
    ASSERT_EQ(functions.size(), 4U);
    EXPECT_EQ(functions[0].linkage, Linkage::Extern);
    EXPECT_FALSE(functions[0].defined);
    EXPECT_EQ(functions[1].body.size(), 2U);
    EXPECT_EQ(functions[1].results.at(0).space, StateSpace::Register);
    EXPECT_FALSE(functions[2].is_kernel);
}

TEST(Parser, ReadsAKernel) {
    const Function k = parse(kEverything).functions.at(3);
    EXPECT_TRUE(k.is_kernel);
    EXPECT_EQ(k.parameters.at(0).alignment, 0U) << "16 is the pointee's";
    EXPECT_EQ(k.parameters.at(0).space, StateSpace::Parameter);
    EXPECT_EQ(k.parameters.at(1).alignment, 8U);
    EXPECT_EQ(k.parameters.at(1).elements, 24U);
    EXPECT_THAT(k.directives.at("maxntid"), ElementsAre(256, 2, 1));
    EXPECT_THAT(k.directives.at("explicitcluster"), ElementsAre());

    ASSERT_EQ(k.body.size(), 11U);
    EXPECT_EQ(std::get<Variable>(k.body[0]).family, 12U);
    EXPECT_EQ(std::get<Variable>(k.body[1]).type, "b32");
    EXPECT_TRUE(std::holds_alternative<OpenScope>(k.body[2]));
    EXPECT_EQ(std::get<Instruction>(k.body[5]).ptx_line, 19U);
    EXPECT_TRUE(std::holds_alternative<CloseScope>(k.body[6]));
    EXPECT_THAT(std::get<TargetList>(k.body[7]).targets, ElementsAre("DONE", "L0", "L1"));
    EXPECT_EQ(std::get<TargetList>(k.body[8]).name, "shape");
    EXPECT_EQ(std::get<Label>(k.body[9]).name, "DONE");
}

TEST(Parser, PrintsInstructionsAsWritten) {
    for (const std::string text : {
             "ret",
             "@!%p1 bra $L__BB0_2",
             "ld.global.L1::no_allocate.v2.f32 {%f1, _}, [%rd1+-8]",
             "st.shared::cta.u8 [64], %r1.b0",
             "mov.u64 %rd1, table[2]",
             "mov.u64 %rd1, table+8",
             "shfl.sync.down.b32 %r1|%p1, %r2, 16, 31, -1",
             "setp.lt.and.f32 %p1, %f1, 0f3F800000, !%p2",
             "add.f64 %fd1, %fd1, 0d0000000000000001",
             "call.uni (retval0), f, (param0, 4)",
             "call f, ()",
             "tex.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}|%p1, [%rd1, {%f5, %f6}]",
             "vmad.s32.s32.s32 %r1, -%r2, %r3, %r4",
         }) {
        EXPECT_EQ(to_string(instruction(text + ";")), text);
    }
}

TEST(Parser, ReadsInlineAssemblyAsPeopleWriteIt) {
    EXPECT_EQ(to_string(instruction("add .s32\r\n a,/* b */b , ( 2 + 1 ) ;")), "add.s32 a, b, 3");
    EXPECT_EQ(to_string(instruction("# 12 \"a.h\"\nld.u32 a, [ b - 4 * 2 + 1 ];")), "ld.u32 a, [b+-7]");
    EXPECT_EQ(to_string(instruction("@ ! p mov.u32 a,-WARP_SZ;")), "@!p mov.u32 a, -32");
    EXPECT_EQ(instruction("call f, (1);").operands.at(1).kind, Operand::Kind::List);
}

// Where PTX differs from C, the values are those that ptxas 13.0 put in a variable.
TEST(Parser, EvaluatesIntegerExpressions) {
    constexpr s64 kMax = 0x7fffffffffffffff;
    const std::vector<std::pair<std::string, s64>> cases = {
        {"0x1e+2", 32},
        {"017", 15},
        {"0b101U", 5},
        {"0", 0},
        {"1 + 2 * 3 << 1", 14},
        {"8 - 2 - 1", 5},
        {"1 | 6 ^ 3 & 2", 5},
        {"!0 && 2 > 1 || 0", 1},
        {"0 ? 1 : 0 ? 2 : 3", 3},
        {"-1 < 0", 1},
        {"-1 < 0U", 0},
        {"-7 % 4", 1},
        {"(-2 % -1) >> 1", kMax},
        {"(-2 & -1) >> 1", -1},
        {"~1 >> 1", kMax},
        {"1 << 65", 2},
        {"-8 >> 1U", -4},
        {"-8/2", -4},
        {"-8/2U", kMax - 3},
        {"(1 ? -2 : 0U) >> 1", -1},
        {"1.5 < 2.5", 1},
        {"0x8000000000000000 >> 1", s64{1} << 62},
        {"(.s64)~1 >> 1", -1},
        {"(.u64)-2 >> 1", kMax},
        {"(1 << 63) / -1", -kMax - 1},
    };
    for (const auto& [text, value] : cases) {
        EXPECT_EQ(constant(text).kind, Constant::Kind::Integer) << text;
        EXPECT_EQ(static_cast<s64>(constant(text).bits), value) << text;
    }
}

TEST(Parser, ReadsFloatingPointConstants) {
    EXPECT_EQ(constant("0F7fc00001").kind, Constant::Kind::Float32);
    EXPECT_EQ(constant("0F7fc00001").bits, 0x7fc00001U);
    for (const char* half : {".5", "0.5", "5e-1", "0.05E+1", "1. / 2.", "-(0.25 - 0.75)", "0d3FE0000000000000"}) {
        EXPECT_EQ(constant(half).kind, Constant::Kind::Float64) << half;
        EXPECT_EQ(constant(half).bits, 0x3fe0000000000000U) << half;
    }
}

TEST(Parser, FlattensInitialisers) {
    const Variable grid = variable(".const .s32 a[][3] = {{1}, {0, -2}, {}, {3, 4, 5}};");
    EXPECT_EQ(grid.elements, 12U);
    EXPECT_THAT(initial_values(grid), ElementsAre("0=1", "4=-2", "9=3", "10=4", "11=5"));

    const Variable vectors = variable(".global .v2 .u32 a[3] = {{1, 2}, {3, 4}};");
    EXPECT_EQ(vectors.elements, 3U);
    EXPECT_THAT(initial_values(vectors), ElementsAre("0=1", "1=2", "2=3", "3=4"));

    EXPECT_THAT(initial_values(variable(".global .u8 a[] = {0xFF(f), 0xFF00(generic(b)+4), 0xFF00(0x1234), b-1};")),
                ElementsAre("0=f+0&0xff", "1=generic b+4&0xff00", "2=18", "3=b+-1"));
    EXPECT_EQ(variable(".extern .shared .align 16 .b8 dynamic[];").elements, 0U);
    EXPECT_EQ(variable(".global .f32 scalar = 0f80000000;").initialiser.size(), 1U) << "-0 is not zero";
}

TEST(Parser, ChainsInlinedLocations) {
    const Function k = kernel(R"(
        .loc 1 10 1
        .loc 2 20 1, function_name f, inlined_at 1 10 1
        .loc 3 30 1, function_name g+4, inlined_at 2 20 1
        a;
        .loc 2 20 1, function_name f, inlined_at 1 11 1
        .loc 3 30 1, function_name g, inlined_at 2 20 1
        b;
        .loc 3 30 1, function_name g, inlined_at 3 30 1
        c;
        .loc 1 10 1
        d;)");
    const auto lines = [&](std::size_t statement) {
        std::vector<u32> chain;
        for (auto at = std::get<Instruction>(k.body.at(statement)).location; at; at = k.locations.at(*at).inlined_at) {
            chain.push_back(k.locations.at(*at).line);
        }
        return chain;
    };
    EXPECT_THAT(lines(0), ElementsAre(30, 20, 10));
    EXPECT_THAT(lines(1), ElementsAre(30, 20, 11));
    EXPECT_THAT(lines(2), ElementsAre(30, 30, 20, 11));
    EXPECT_THAT(lines(3), ElementsAre(10));
}

TEST(Parser, ALocationEndsWithItsFunction) {
    const Module module = parse(module_text(".func f { .loc 1 2 3 ret; } .func g { ret; }"));
    EXPECT_FALSE(std::get<Instruction>(module.functions.at(1).body.at(0)).location);
}

TEST(Parser, AnErrorGivesPositionStatementAndSource) {
    EXPECT_EQ(failure(kernel_text(".loc 2 9 1, inlined_at 1 7 3\n  add.s32 %r1,\t%r2 %r3; ret;") +
                      ".file 1 \"a.cu\"\n.file 2 \"b.h\"\n"),
              "invalid PTX at line 6, column 20: expected ',' or ';', found '%r3'\n"
              "  in: add.s32 %r1, %r2 %r3\n"
              "  from: b.h:9, inlined at a.cu:7");
}

TEST(Parser, SaysWhatIsInvalid) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"", "expected '.version', found the end of the text"},
        {".version 8.0 .entry k() {}", "expected '.target'"},
        {module_text(".entry k() { {"), "expected '}'"},
        {module_text(".func f {} .func f {}"), "f was already defined at line 4"},
        {module_text(".func f(.global .u32 a);"), "must be in .param or .reg"},
        {module_text(".global .u33 a;"), "expected a type, found '.u33'"},
        {module_text(".global .align 3 .u32 a;"), "not a power of two"},
        {module_text(".global .u32 a[2] = {1, 2, 3};"), "more than 2 initialisers for a"},
        {module_text(".global .u32 a[1 << 30][1 << 30];"), "too large"},
        {module_text(".global .u8 a = 0xF0(b);"), "one whole byte"},
        {module_text(".shared .u32 a = 1;"), "only .global and .const"},
        {module_text(".file 1 \"a.cu"), "a string that never ends"},
        {module_text("/* a"), "a comment that never ends"},
        {module_text(".section .debug_info { .b8 1"), "expected '}'"},
        {kernel_text("mov.u32 a, ;"), "expected an operand, found ';'"},
        {kernel_text("mov.u32 a, \xe4;"), "found '?'"},
        {kernel_text("mov.u32 a, 1 / 0;"), "division by zero"},
        {kernel_text("mov.u32 a, 1 + 1.0;"), "two integers or two double"},
        {kernel_text("mov.f32 a, 1.5f;"), "'1.5f' is not a number"},
        {kernel_text("mov.u64 a, 99999999999999999999;"), "fits 64 bits"},
        {kernel_text("ld.u32 a, [b+1.5];"), "expected an integer"},
    };
    for (const auto& [text, message] : cases) {
        EXPECT_THAT(failure(text), testing::AllOf(StartsWith("invalid PTX at line"), HasSubstr(message))) << text;
    }
}

TEST(Parser, SaysWhatIsUnsupported) {
    const auto unsupported = [](const std::string& text) { return failure(text, Failure::Kind::Unsupported); };
    EXPECT_THAT(unsupported(".version 6.0\n.target sm_50\n.address_size 32"),
                StartsWith("unsupported PTX at line 3, column 15: 32-bit addresses"));
    EXPECT_THAT(unsupported(kernel_text("ld.u32 a, table[i];")), HasSubstr("index in a register"));
    for (const char opener : {'(', '{', '-', '~'}) {
        EXPECT_THAT(unsupported(kernel_text("mov a, " + std::string(100000, opener))), HasSubstr("levels deep"));
    }
}

TEST(Parser, DamagedTextGivesABalancedTreeOrAFailure) {
    const std::string whole = kEverything;
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text = whole;
        text.replace(random() % whole.size(), random() % 4, whole.substr(random() % whole.size(), random() % 4));
        if (round % 8 == 0) text.resize(random() % text.size());
        try {
            for (const Function& function : parse(text).functions) {
                int depth = 0;
                for (const Statement& statement : function.body) {
                    depth +=
                        std::holds_alternative<OpenScope>(statement) - std::holds_alternative<CloseScope>(statement);
                    ASSERT_GE(depth, 0) << text;
                }
                ASSERT_EQ(depth, 0) << text;
            }
            ++accepted;
        } catch (const Failure& error) {
            ASSERT_THAT(error.what(), HasSubstr(" PTX at line ")) << text;
        }
    }
    EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace simt::ptx
