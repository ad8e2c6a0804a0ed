// Converts a captured launch to and from the JSON in its Launch record.
#pragma once

#include <functional>

#include "backend/compare/captured_launch.hpp"
#include "backend/recording/format.hpp"

namespace simt::backend::recording {

/// Adds bytes to the recording, and returns the reference to them.
using Store = std::function<Content(std::string_view)>;

std::string encode_launch(const CapturedLaunch& launch, const Store& store);

/// Gives the decoder the bytes that a launch refers to.
class ContentSource {
public:
    /// Throws CorruptData unless all of it is there.
    virtual void check(const Content& content) const = 0;
    /// The content must have passed check().
    virtual void load(const Content& content, char* to) const = 0;

protected:
    ~ContentSource() = default;
};

class LaunchDecoder {
public:
    enum class Memory { Load, OnlyCheck };

    explicit LaunchDecoder(const ContentSource& source) : source_(source) {}

    /// Launches from the same module share one CapturedModule. Throws CorruptData.
    CapturedLaunch decode(std::string_view text, Memory memory);

private:
    const ContentSource& source_;
    std::map<Id, std::shared_ptr<const GpuInfo>> gpus_;
    std::map<Id, std::shared_ptr<const CapturedModule>> modules_;
};

}  // namespace simt::backend::recording
