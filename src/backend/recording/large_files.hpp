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

/// A file that takes its name only once it is whole and on the disk. A pipe or a device is written to, not replaced.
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
    std::string target_;     ///< Where links lead.
    std::string temporary_;  ///< Empty if there is none.
    std::FILE* file_ = nullptr;
};

}  // namespace simt::backend::recording
