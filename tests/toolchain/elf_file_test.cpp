#include "toolchain/elf_file.hpp"

#include <gmock/gmock.h>

#include <random>

#include "support/failure.hpp"
#include "support/files.hpp"

extern "C" void symbol_that_the_test_looks_for() {}

namespace simt::toolchain {
namespace {

using testing::Contains;
using testing::HasSubstr;

[[gnu::used, gnu::section("test_greeting")]] const char kGreeting[] = {'h', 'i'};

TEST(ElfFile, ReadsThisProgram) {
    const ElfFile file(read_file("/proc/self/exe"), "tests");
    EXPECT_EQ(file.section("test_greeting"), "hi");
    EXPECT_EQ(file.section("test_greet"), std::nullopt);
    EXPECT_THAT(file.needed_libraries(), Contains(testing::StartsWith("libc.so")));
    EXPECT_THAT(file.symbol_names(), Contains("symbol_that_the_test_looks_for"));
}

TEST(ElfFile, OneThatIsCutShortIsNamed) {
    const std::string whole = read_file("/proc/self/exe");
    for (const std::size_t size :
         {std::size_t{4}, std::size_t{40}, std::size_t{64}, whole.size() / 2, whole.size() - 1}) {
        EXPECT_THAT([&] { ElfFile(whole.substr(0, size), "a.out"); },
                    testing::ThrowsMessage<Failure>(HasSubstr("a.out: it is a damaged ELF file")))
            << size;
    }
}

TEST(ElfFile, DamagedSectionHeadersGiveAFailureAndNoCrash) {
    const std::string whole = read_file("/proc/self/exe");
    constexpr std::size_t kTailBytes = 2048;  // Linkers put the section headers last.
    std::mt19937 random(1);
    int failures = 0;
    for (int round = 0; round < 50; ++round) {
        std::string damaged = whole;
        for (int i = 0; i < 40; ++i) damaged[whole.size() - 1 - random() % kTailBytes] = static_cast<char>(random());
        try {
            const ElfFile file(std::move(damaged), "a.out");
            file.section("absent");
            file.needed_libraries();
        } catch (const Failure& failure) {
            EXPECT_THAT(failure.what(), HasSubstr("a.out: it is a damaged ELF file"));
            ++failures;
        }
    }
    EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace simt::toolchain
