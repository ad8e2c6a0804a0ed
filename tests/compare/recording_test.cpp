#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <random>

#include "backend/recording/reader.hpp"
#include "backend/recording/writer.hpp"
#include "support/failure.hpp"
#include "support/files.hpp"

namespace simt::backend::recording {
namespace {

namespace fs = std::filesystem;

class Recording : public testing::Test {
protected:
    void SetUp() override {
        fs::create_directories(parts_);
        std::minstd_rand random(1);
        Bytes noise(300'000);
        for (std::byte& byte : noise) byte = static_cast<std::byte>(random());
        launch_.memory = {{.address = 0x7f00'0000'0000, .number = 1, .before = noise, .after = noise}};
    }
    void TearDown() override { fs::remove_all(folder_); }

    const std::string folder_ = testing::TempDir() + "recording " + std::to_string(getpid());
    const std::string parts_ = folder_ + "/parts";
    const std::string path_ = folder_ + "/run.simt";
    CapturedLaunch launch_ = Reader(SIMT_RECORDINGS "/lambda.simt").launch(0);
};

TEST_F(Recording, StoresUnchangedDataOnce) {
    PartWriter writer(parts_);
    for (int i = 0; i < 20; ++i) writer.add(launch_);
    launch_.memory[0].after[299'999] ^= std::byte{1};
    writer.add(launch_);
    EXPECT_LT(join_parts(parts_, path_).bytes, 400'000);

    Reader reader(path_);
    ASSERT_EQ(reader.launch_count(), 21);
    EXPECT_EQ(reader.launch(19).memory[0].after, launch_.memory[0].before);
    EXPECT_EQ(reader.launch(20).memory[0].after, launch_.memory[0].after);
    EXPECT_EQ(reader.launch(20).module->ptx, launch_.module->ptx);
}

TEST_F(Recording, KeepsTheLaunchesBeforeACrash) {
    PartWriter writer(parts_);
    writer.add(launch_);
    writer.add(launch_);
    const fs::path part = *fs::directory_iterator(parts_);
    fs::resize_file(part, fs::file_size(part) - 1);
    join_parts(parts_, path_);
    EXPECT_EQ(Reader(path_).launch_count(), 1);
}

TEST_F(Recording, AFullDiskLeavesTheOldFile) {
    PartWriter(parts_).add(launch_);
    replace_file(path_, "precious");
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{100'000, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_THROW(join_parts(parts_, path_), Failure);
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_EQ(read_file(path_), "precious");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 2);
}

TEST_F(Recording, EveryCutAndEveryFlippedByteIsRefused) {
    const std::string whole = read_file(SIMT_RECORDINGS "/clock.simt");
    for (std::size_t at = 0; at < whole.size(); at += at < 64 || at + 64 > whole.size() ? 1 : 37) {
        std::string altered = whole;
        altered[at] = static_cast<char>(altered[at] ^ 0x10);
        for (const std::string& bytes : {whole.substr(0, at), altered}) {
            replace_file(path_, bytes);
            EXPECT_THROW(Reader{path_}, Failure) << at;
        }
    }
}

}  // namespace
}  // namespace simt::backend::recording
