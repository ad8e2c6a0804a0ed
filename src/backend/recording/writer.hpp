// A recording is made in two steps, so that it survives a crash of the program. Each process appends records to a part
// file of its own, and afterwards `simt` joins the parts.
#pragma once

#include <set>

#include "backend/compare/captured_launch.hpp"
#include "backend/recording/format.hpp"

namespace simt::backend::recording {

class PartWriter {
public:
    /// The part is a file in `folder`, named after this process.
    explicit PartWriter(const std::string& folder);

    /// Throws a Failure if it cannot write. Every later call then throws the same.
    void add(const CapturedLaunch& launch);

private:
    Content store(std::string_view bytes);
    void flush();

    const std::string path_;
    std::set<Id> stored_;
    std::string unwritten_;
    std::exception_ptr failure_;
};

struct Summary {
    u64 launches = 0;
    u64 bytes = 0;
};

/// Writes the recording at `path`, atomically, unless the parts hold no launch. A record that was cut off at
/// the end of a part is left out. Throws a Failure.
Summary join_parts(const std::string& folder, const std::string& path);

}  // namespace simt::backend::recording
