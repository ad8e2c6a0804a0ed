#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>

#include "support/failure.hpp"

namespace simt {
namespace {

[[noreturn]] void fail(const char* verb, const std::string& path, int error) {
    throw Failure(Failure::Kind::System,
                  fmt::format("cannot {} '{}': {}", verb, path, std::generic_category().message(error)));
}

/// Writes all of `content`, and returns 0 or the errno of the failure.
int write_file(const std::string& path, int flags, std::string_view content) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (file < 0) return errno;
    int error = 0;
    while (!content.empty() && error == 0) {
        const ssize_t written = write(file, content.data(), content.size());
        if (written >= 0) content.remove_prefix(written);
        if (written < 0 && errno != EINTR) error = errno;
    }
    return close(file) != 0 && error == 0 ? errno : error;
}

}  // namespace

std::string read_file(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) fail("read", path, errno);
    std::string content;
    if (struct stat status{}; fstat(file, &status) == 0 && S_ISREG(status.st_mode)) content.reserve(status.st_size);
    std::array<char, 32768> buffer;
    ssize_t size = 0;
    while ((size = read(file, buffer.data(), buffer.size())) > 0 || (size < 0 && errno == EINTR)) {
        if (size > 0) content.append(buffer.data(), size);
    }
    const int error = errno;
    close(file);
    if (size < 0) fail("read", path, error);
    return content;
}

void replace_file(const std::string& path, std::string_view content) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    // /dev/stdout leads to a regular file when output is redirected, and that file is not ours to replace.
    if (fs::is_other(path, ignored) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/")) {
        append_to_file(path, content);
        return;
    }
    const fs::path resolved = fs::canonical(path, ignored);
    const fs::path target = resolved.empty() ? fs::path(path) : resolved;
    static std::atomic<unsigned> serial = 0;
    const std::string temporary = target.parent_path() / fmt::format(".simt-{}-{}.tmp", getpid(), serial++);
    int error = write_file(temporary, O_TRUNC | O_NOFOLLOW, content);
    if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) {
        unlink(temporary.c_str());
        fail("write", path, error);
    }
}

void append_to_file(const std::string& path, std::string_view content) {
    if (const int error = write_file(path, O_APPEND, content)) fail("write", path, error);
}

}  // namespace simt
