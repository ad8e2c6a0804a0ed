#include "backend/recording/large_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "support/failure.hpp"

namespace simt::backend::recording {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* verb, const std::string& path,
                       const std::string& cause = std::generic_category().message(errno)) {
    throw Failure(Failure::Kind::System, fmt::format("cannot {} '{}': {}", verb, path, cause));
}

}  // namespace

MappedFile::MappedFile(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) fail("read", path);
    if (!S_ISREG(status.st_mode)) fail("read", path, "it is not a regular file");
    if (status.st_size == 0) return;
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) fail("read", path);
    const void* const data = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (data == MAP_FAILED) fail("read", path);  // NOLINT(performance-no-int-to-ptr)
    bytes_ = {static_cast<const char*>(data), static_cast<std::size_t>(status.st_size)};
}

MappedFile::~MappedFile() {
    if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

NewFile::NewFile(std::string path) : path_(std::move(path)) {
    std::error_code ignored;
    if (fs::is_other(path_, ignored)) {
        file_ = std::fopen(path_.c_str(), "we");
    } else {
        const fs::path resolved = fs::canonical(path_, ignored);
        target_ = resolved.empty() ? path_ : resolved.string();
        temporary_ = fs::path(target_).parent_path() / fmt::format(".simt-{}-{}.tmp", getpid(), std::random_device()());
        file_ = std::fopen(temporary_.c_str(), "wxe");
    }
    if (file_ == nullptr) fail("write", path_);
}

NewFile::~NewFile() {
    std::fclose(file_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void NewFile::write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail("write", path_);
}

void NewFile::commit() {
    if (std::fflush(file_) != 0) fail("write", path_);
    if (temporary_.empty()) return;
    if (fsync(fileno(file_)) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail("write", path_);
    temporary_.clear();
}

}  // namespace simt::backend::recording
