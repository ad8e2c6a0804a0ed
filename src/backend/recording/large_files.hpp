// Files that need not fit in memory. Each member throws a Failure that names the path and the cause.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace simt::backend::recording {

class MappedFile {
public:
    explicit MappedFile(const std::string& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::string_view bytes() const { return bytes_; }

private:
    std::string_view bytes_;
};

/// Writes a file atomically: it gets its name only when commit() has put all of it on the disk. A pipe or a device is
/// written to directly.
class NewFile {
public:
    explicit NewFile(std::string path);
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;
    ~NewFile();

    void write(std::string_view bytes);
    void commit();

private:
    const std::string path_;
    std::string target_;     ///< The path with symbolic links resolved.
    std::string temporary_;  ///< Empty if there is none.
    std::FILE* file_ = nullptr;
};

}  // namespace simt::backend::recording
