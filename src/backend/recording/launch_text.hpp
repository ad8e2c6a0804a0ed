// A launch as the JSON of its record.
#pragma once

#include <functional>

#include "backend/compare/captured_launch.hpp"
#include "backend/recording/format.hpp"

namespace simt::backend::recording {

/// Keeps bytes in the recording.
using Store = std::function<Content(std::string_view)>;

std::string encode_launch(const CapturedLaunch& launch, const Store& store);

class ContentSource {
public:
    /// Throws Damage unless all of it is there.
    virtual void check(const Content& content) const = 0;
    /// For content that has been checked.
    virtual void load(const Content& content, char* to) const = 0;

protected:
    ~ContentSource() = default;
};

class LaunchDecoder {
public:
    enum class Memory { Load, OnlyCheck };

    explicit LaunchDecoder(const ContentSource& source) : source_(source) {}

    /// Launches of one module share it. Throws Damage.
    CapturedLaunch decode(std::string_view text, Memory memory);

private:
    const ContentSource& source_;
    std::map<Id, std::shared_ptr<const GpuFacts>> gpus_;
    std::map<Id, std::shared_ptr<const CapturedModule>> modules_;
};

}  // namespace simt::backend::recording
