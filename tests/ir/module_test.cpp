// A large module is parsed and placed piece by piece, and must end up as a small one does.
#include "ir/module.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "ir/lower/lower.hpp"
#include "support/failure.hpp"

namespace simt::ir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class LargeModule {
public:
    /// `code` starts at line 4.
    explicit LargeModule(const std::string& code)
        : module(std::make_shared<ptx::Index>(".version 8.0\n.target sm_90\n.address_size 64\n" + code + "\n//" +
                                              std::string(1 << 20, '-')),
                 {[this](const std::string& name, u64 size, bool) { return allocate(name, size); },
                  [this](u64 size) { return allocate("bank", size); }, 0x1000}) {}

    template <class T>
    std::vector<T> values(const std::string& name) {
        const Variable& variable = *module.placed(*module.declaration(name));
        const Address base = variable.space == Space::Constant ? module.constant_bank() : 0;
        std::vector<T> result(variable.size / sizeof(T));
        std::memcpy(result.data(), std::bit_cast<void*>(base + variable.address), variable.size);
        return result;
    }
    Address address(const std::string& name) { return module.placed(*module.declaration(name))->address; }

    std::vector<std::string> allocated;
    std::deque<std::vector<std::byte>> memory;
    Module module;

private:
    Module::Placement::Bytes allocate(const std::string& name, u64 size) {
        allocated.push_back(name);
        std::byte* const host = memory.emplace_back(size).data();
        return {std::bit_cast<Address>(host), host};
    }
};

TEST(LargeModule, PlacesOnlyWhatAKernelReaches) {
    LargeModule large(R"(
        .global .u32 unused = 1, end = 7;
        .global .u64 start = end;
        .global .u32 other;
        .entry k() { .reg .b64 %rd; ld.global.u64 %rd, [start]; })");
    EXPECT_THAT(large.allocated, IsEmpty());
    lower(large.module, *large.module.function("k"));
    EXPECT_THAT(large.allocated, ElementsAre("start", "unused", "end"));
    EXPECT_THAT(large.values<u64>("start"), ElementsAre(large.address("end")));
    EXPECT_THAT(large.values<u32>("end"), ElementsAre(7));
}

TEST(LargeModule, PlacesConstantAndManagedVariablesAtOnce) {
    LargeModule large(R"(
        .const .u32 first = 5;
        .global .attribute(.managed) .u32 shared_with_host;
        .func f() { .const .u32 inner[2] = {1, 2}; }
        .func g() { .reg .b32 %r; ld.const.u32 %r, [first]; not parsed })");
    EXPECT_THAT(large.allocated, ElementsAre("shared_with_host", "bank"));
    EXPECT_EQ(large.module.constant_bytes(), 12U);
    EXPECT_THAT(large.values<u32>("first"), ElementsAre(5));
}

TEST(LargeModule, AnErrorInABodyGivesItsLineAndSparesOtherKernels) {
    LargeModule large(
        ".entry good() {\n// }\n/* {\n */ ret; }\n.entry bad() {\n.loc 1 9 1\nadd.u32 ,; }\n.file 1 \"a.cu\"");
    EXPECT_THAT([&] { large.module.function("bad"); },
                ThrowsMessage<Failure>(testing::AllOf(HasSubstr("line 10,"), HasSubstr("a.cu:9"))));
    EXPECT_EQ(lower(large.module, *large.module.function("good")).functions.size(), 1U);
}

TEST(LargeModule, AnErrorOutsideABodyIsFoundAtLoad) {
    EXPECT_THAT([] { LargeModule(".entry k() { ret; }\nnonsense"); }, ThrowsMessage<Failure>(HasSubstr("line 5,")));
    EXPECT_THAT([] { LargeModule(".entry k() { ret; "); }, ThrowsMessage<Failure>(HasSubstr("expected '}'")));
}

TEST(LargeModule, AVariableThatCannotBeInitialisedFailsEachTime) {
    LargeModule large(".global .u64 pointer = nowhere;");
    for (int i = 0; i < 2; ++i)
        EXPECT_THAT([&] { large.module.declaration("pointer"); }, ThrowsMessage<Failure>(HasSubstr("nowhere")));
}

TEST(LargeModule, FindsTheFunctionsWhoseAddressIsTakenAnywhere) {
    LargeModule large(R"(
        .func called() { ret; }
        .func in_table() { ret; }
        .func in_other_kernel() { ret; }
        .func nickname();
        .alias nickname, in_other_kernel;
        .global .u64 table[1] = {in_table};
        .entry other() { .reg .b64 %rd; call.uni called, (); mov.u64 %rd, nickname; })");
    const std::vector<const ptx::Function*> taken = large.module.address_taken();
    EXPECT_THAT(taken, ElementsAre(large.module.function("in_table"), large.module.function("in_other_kernel")));
    EXPECT_THAT(large.values<u64>("table"), ElementsAre(large.module.address_of(*taken.at(0))));
}

TEST(LargeModule, FollowsALongChainOfPointers) {
    constexpr int kLength = 20000;
    std::string code = ".global .u64 v0 = 42;\n";
    for (int i = 1; i <= kLength; ++i) code += fmt::format(".global .u64 v{} = v{};\n", i, i - 1);
    LargeModule large(code);
    u64 value = large.address(fmt::format("v{}", kLength));
    for (int i = 0; i <= kLength; ++i) value = *std::bit_cast<const u64*>(value);
    EXPECT_EQ(value, 42U);
}

TEST(LargeModule, TablesHoldTheirValuesHoweverTheyAreWritten) {
    std::mt19937 random(1);
    for (int round = 0; round < 20; ++round) {
        std::vector<s16> expected(60);
        std::string rows;
        for (int row = 0; row < 3; ++row) {
            rows += row == 0 ? "{" : ", {";
            for (u32 i = 0, count = 1 + random() % 20; i < count; ++i) {
                const s16 value = expected[row * 20 + i] = static_cast<s16>(random());
                const auto bits = static_cast<u16>(value);
                const std::array forms{fmt::format("{}", value),       fmt::format("\n{}", bits),
                                       fmt::format("{:#x}", bits),     fmt::format("0{:o}", bits),
                                       fmt::format("{}+1", value - 1), fmt::format("/* , */{} ", value)};
                rows += (i == 0 ? "" : ", ") + forms[random() % forms.size()];
            }
            rows += "}";
        }
        EXPECT_EQ(LargeModule(".global .s16 table[3][20] = {" + rows + "};").values<s16>("table"), expected) << rows;
    }
    EXPECT_THAT(
        LargeModule(".global .f32 f[] = {0f3FC00000, 2, 0.25, 0d4008000000000000, 0fBF800000};").values<float>("f"),
        ElementsAre(1.5, 2, 0.25, 3, -1));
}

}  // namespace
}  // namespace simt::ir
