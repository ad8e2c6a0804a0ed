#include "toolchain/cache/cache.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "support/files.hpp"
#include "toolchain/cache/digest.hpp"
#include "toolchain/cache/inputs.hpp"
#include "toolchain/workspace.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

std::string key(const char* name) { return Digest().add(name).text(); }

class FolderTest : public testing::Test {
protected:
    std::string write(const std::string& name, const std::string& content) const {
        const fs::path path = root_ + '/' + name;
        fs::create_directories(path.parent_path());
        replace_file(path, content);
        return path;
    }

    Workspace workspace_;
    std::string root_ = workspace_.path();
};

using CacheTest = FolderTest;
using FingerprintTest = FolderTest;

TEST(Digest, DependsOnWhereEachStringEnds) {
    EXPECT_NE(Digest().add("ab").add("c").text(), Digest().add("a").add("bc").text());
}

TEST_F(CacheTest, ADamagedEntryIsAMiss) {
    const Cache cache(root_);
    cache.store(key("a"), "some value");
    ASSERT_EQ(cache.load(key("a")), "some value");
    const std::string path = fs::directory_iterator(root_)->path();
    const std::string whole = read_file(path);
    for (std::size_t at = 0; at < whole.size(); ++at) {
        replace_file(path, whole.substr(0, at));
        EXPECT_EQ(cache.load(key("a")), std::nullopt);
        replace_file(path, whole.substr(0, at) + '!' + whole.substr(at + 1));
        EXPECT_EQ(cache.load(key("a")), std::nullopt);
    }
}

TEST_F(CacheTest, EvictsOnlyTheLeastRecentlyUsedEntry) {
    const Cache cache(root_, 2500);
    const std::string notes = write("notes.txt", std::string(5000, 'n'));
    cache.store(key("a"), std::string(1000, 'a'));
    cache.store(key("b"), std::string(1000, 'b'));
    for (const auto& file : fs::directory_iterator(root_)) {
        fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
    }
    ASSERT_TRUE(cache.load(key("a")));
    cache.store(key("c"), std::string(1000, 'c'));
    EXPECT_TRUE(cache.load(key("a")));
    EXPECT_FALSE(cache.load(key("b")));
    EXPECT_TRUE(cache.load(key("c")));
    EXPECT_TRUE(fs::exists(notes));
}

TEST_F(CacheTest, OneThatCannotBeWrittenStaysEmpty) {
    const Cache cache(write("file", "") + "/cache");
    cache.store(key("a"), "value");
    EXPECT_EQ(cache.load(key("a")), std::nullopt);
}

TEST_F(FingerprintTest, ChangesOnlyWithContentOrAShadowingHeader) {
    const Arguments files{write("src/a.cu", "#if __has_include(<extra/option.h>)"), write("second/lib/b.h", "1")};
    const Arguments search_dirs{root_ + "/first", root_ + "/second"};
    const auto original = fingerprint(files, search_dirs);
    ASSERT_TRUE(original);

    write("src/output.txt", "");
    write("second/lib/b.h", "2");
    EXPECT_NE(fingerprint(files, search_dirs), original);
    write("second/lib/b.h", "1");
    EXPECT_EQ(fingerprint(files, search_dirs), original);

    for (const char* shadowing : {"first/lib/b.h", "src/lib/b.h", "second/extra/option.h"}) {
        const std::string path = write(shadowing, "");
        EXPECT_NE(fingerprint(files, search_dirs), original) << shadowing;
        fs::remove(path);
    }
    fs::remove(files[1]);
    EXPECT_EQ(fingerprint(files, search_dirs), std::nullopt);
}

TEST(Inputs, LineMarkersNameTheIncludedFiles) {
    EXPECT_THAT(files_in_line_markers("# 0 \"<built-in>\" 1\n# 1 \"/a \\\"b\\\\\\344\\n.h\" 1 3\nint x;\n"
                                      "# 9 \"renamed.y\"\n# 2 \"/unit.cu\" 2\n"),
                ElementsAre("/a \"b\\\xe4\n.h"));
}

TEST(Inputs, MakeRulesKeepAwkwardNames) {
    EXPECT_THAT(files_in_make_rule("a.o: b\\ c.h \\\n d$$\\#.h\n"), ElementsAre("b c.h", "d$#.h"));
    std::mt19937 random(1);
    constexpr std::string_view kAlphabet = "a $#:'\"(\xe4";
    for (int round = 0; round < 200; ++round) {
        Arguments files(1 + random() % 3, "/");
        for (std::string& file : files) {
            for (auto length = random() % 6; length > 0; --length) file += kAlphabet[random() % kAlphabet.size()];
        }
        EXPECT_EQ(files_in_make_rule(make_rule("a.o", files)), files);
    }
}

}  // namespace
}  // namespace simt::toolchain
