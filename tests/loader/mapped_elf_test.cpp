#include "loader/mapped_elf.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "loader/static_runtime.hpp"
#include "support/files.hpp"

namespace simt::loader {
namespace {

/// The file of the C library, and where it has `getpid`, according to the dynamic linker.
struct CLibrary {
    CLibrary() { dladdr(function, &info); }

    void* function = dlsym(dlopen("libc.so.6", RTLD_NOW), "getpid");
    Dl_info info{};
};

TEST(MappedElf, FindsAFunctionWhereTheDynamicLinkerDoes) {
    const CLibrary libc;
    const MappedElf file(libc.info.dli_fname);
    const Elf64_Sym* const symbol = file.symbols(SHT_DYNSYM).find_function("getpid");
    ASSERT_NE(symbol, nullptr);
    EXPECT_EQ(static_cast<char*>(libc.info.dli_fbase) + symbol->st_value, libc.function);
    EXPECT_EQ(file.symbols(SHT_DYNSYM).find_function("getpi"), nullptr);
}

TEST(MappedElf, KnowsTheLibraryOfAnImport) {
    const MappedElf file("/proc/self/exe");
    const SymbolTable table = file.symbols(SHT_DYNSYM);
    const auto import =
        std::ranges::find(table.symbols, "memfd_create", [&](const Elf64_Sym& symbol) { return table.name(symbol); });
    ASSERT_NE(import, table.symbols.end());
    EXPECT_EQ(file.library_of_import(import - table.symbols.begin()), "libc.so.6");
}

TEST(MappedElf, StaysInsideADamagedFile) {
    const std::string whole = read_file(CLibrary().info.dli_fname);
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(whole.data());
    std::mt19937 random(1);
    int with_symbols = 0;
    constexpr int kTrials = 100;
    for (int trial = 0; trial < kTrials; ++trial) {
        std::string bytes = whole;
        for (int i = 0; i < 200; ++i)
            bytes[header.e_shoff + random() % (header.e_shnum * sizeof(Elf64_Shdr))] = static_cast<char>(random());
        bytes[random() % sizeof header] = static_cast<char>(random());
        if (trial % 10 == 0) bytes.resize(random() % bytes.size());
        const int descriptor = memfd_create("damaged", 0);
        ASSERT_EQ(write(descriptor, bytes.data(), bytes.size()), std::ssize(bytes));
        const MappedElf file(("/proc/self/fd/" + std::to_string(descriptor)).c_str());
        close(descriptor);

        EXPECT_EQ(explain_static_runtime(file), nullptr);
        EXPECT_LE(file.section(".text").size() + file.library_of_import(1).size(), 2 * bytes.size());
        with_symbols += static_cast<int>(file.symbols(SHT_DYNSYM).find_function("getpid") != nullptr);
    }
    EXPECT_GT(with_symbols, 0);
    EXPECT_LT(with_symbols, kTrials);
}

}  // namespace
}  // namespace simt::loader
