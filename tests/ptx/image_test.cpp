// The one rule for images: PTX, a fat binary, or a cubin that carries PTX.
#include "ptx/image.hpp"

#include <elf.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include "ptx/cubin.hpp"
#include "ptx/file_names.hpp"
#include "ptx/link_inputs.hpp"
#include "support/files.hpp"

namespace simt::ptx {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::string kHeader = ".version 8.0\n.target sm_90\n.address_size 64\n";

std::string sample(const std::string& name) { return read_file(SIMT_TEST_DATA "/ptx/" + name); }

TEST(Image, TakesThePtxThatLineInfoLeavesInACubin) {
    const Module module = parse(extract_ptx(sample("lineinfo.cubin"), 90));
    ASSERT_EQ(module.functions.size(), 1U);
    EXPECT_EQ(module.functions[0].name, "k");
}

TEST(Image, ACubinWithoutPtxSaysHowToGetIt) {
    EXPECT_THAT([] { extract_ptx(sample("machine_code.cubin"), 90); },
                ThrowsMessage<MissingPtx>(HasSubstr("-lineinfo")));
}

TEST(Image, OurSectionComesFirstAndCanBeReplaced) {
    const std::string once = with_ptx(sample("lineinfo.cubin"), kHeader + "// first");
    EXPECT_EQ(extract_ptx(once, 90), kHeader + "// first");
    const std::string twice = with_ptx(once, kHeader + "// second");
    EXPECT_EQ(extract_ptx(twice, 90), kHeader + "// second");
    EXPECT_EQ(elf_sections(twice).size(), elf_sections(once).size());
}

TEST(Image, AddingPtxMovesNothing) {
    const std::string before = sample("machine_code.cubin");
    const std::string after = with_ptx(before, kHeader);
    EXPECT_EQ(after.substr(sizeof(Elf64_Ehdr), before.size() - sizeof(Elf64_Ehdr)), before.substr(sizeof(Elf64_Ehdr)));
    EXPECT_EQ(elf_sections(after).size(), elf_sections(before).size() + 1);
}

TEST(Image, TextMayHaveAByteOrderMarkAndWindowsLineEnds) {
    const Index index(extract_ptx("\xef\xbb\xbf.version 8.0\r\n.target sm_90\r\n.entry k()\r\n{\r\nret;\r\n}\r\n", 90));
    EXPECT_TRUE(index.has_kernel("k"));
}

TEST(Image, NamesWhatItCannotRun) {
    EXPECT_THAT([] { extract_ptx("hello", 90); }, ThrowsMessage<DamagedImage>(HasSubstr("not PTX")));
    EXPECT_THAT([] { extract_ptx("\xed\x43\x4e\x7f....", 90); }, ThrowsMessage<MissingPtx>(HasSubstr("LTO-IR")));
    EXPECT_THAT([] { extract_ptx(read_file("/proc/self/exe"), 90); }, ThrowsMessage<DamagedImage>(HasSubstr("host")));
}

TEST(Image, IsMeasuredWithoutReadingPastItsMemory) {
    constexpr std::size_t kRoom = 1 << 16;
    char* const pages =
        static_cast<char*>(mmap(nullptr, 2 * kRoom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    char* const end = pages + kRoom;
    ASSERT_EQ(mprotect(end, kRoom, PROT_NONE), 0);
    const auto at_the_end = [&](const std::string& image) { return std::ranges::copy_backward(image, end).out; };
    const std::string cubin = sample("lineinfo.cubin");
    for (const std::string& image : {cubin, with_ptx(cubin, kHeader), cubin_of(kHeader), sample("zstd.fatbin")}) {
        EXPECT_EQ(image_at(at_the_end(image)), image);
        EXPECT_THROW(image_at(at_the_end(image.substr(0, image.size() - 1))), DamagedImage);
    }
    EXPECT_EQ(image_at(at_the_end(kHeader + '\0')), kHeader);
    EXPECT_THROW(image_at(at_the_end(kHeader)), DamagedImage);
    EXPECT_THROW(image_at(end), DamagedImage);
    munmap(pages, 2 * kRoom);
}

TEST(Image, RenamedFilesSurviveAnyCharacter) {
    const std::string awkward = "/a b/\xc3\xa9\"\\1.cu";
    const Module module =
        parse(with_files_renamed(kHeader + ".file 1 \"a.cu\", 5, 6\n.file 2 \"b.cu\"\n.global .u32 v;",
                                 [&](const std::string& path) { return path == "a.cu" ? awkward : path; }));
    EXPECT_EQ(module.files, (std::map<u32, std::string>{{1, awkward}, {2, "b.cu"}}));
    EXPECT_EQ(module.variables.at(0).ptx_line, 6U);
}

std::string linked(const std::vector<std::string>& inputs) {
    LinkInputs linker(90);
    for (const std::string& input : inputs) linker.add(input);
    return linker.link([](const std::string& name) { return name == "vprintf"; });
}

TEST(LinkInputs, TakesALibrarysMemberOnlyIfItIsNeeded) {
    EXPECT_THAT(linked({kHeader, sample("library.a")}), Not(HasSubstr(".entry")));
    EXPECT_TRUE(Index(linked({kHeader + ".extern .entry k(.param .u64 p);", sample("library.a")})).has_kernel("k"));
}

TEST(LinkInputs, RefusesAnUndefinedSymbolUnlessItIsBuiltIn) {
    EXPECT_THAT(linked({kHeader + ".extern .func vprintf();\n.extern .shared .b8 dynamic[];"}), HasSubstr("vprintf"));
    EXPECT_THAT([] { linked({kHeader + ".extern .func _Z4gonev();"}); }, ThrowsMessage<Failure>(HasSubstr("'gone()'")));
    EXPECT_THROW(linked({}), Failure);
}

}  // namespace
}  // namespace simt::ptx
