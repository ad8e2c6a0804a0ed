#pragma once

#include <map>
#include <unordered_set>

#include "analysis/check/kernel_facts.hpp"
#include "simt/comparison.hpp"

namespace simt::analysis {

/// Why a value may differ from one sound run to the next.
struct Cause {
    enum class Kind : u8 { None, AtomicResult, FloatAtomic, Race, HardwareState };

    Kind kind = Kind::None;
    u32 line = 0;
};

/// What is known of a value, or of a byte of memory, besides its bits.
struct Tag {
    static constexpr u8 kNoType = 0xff;

    u16 cause = 0;      ///< An index for Lineage::cause(); 0 is none.
    u8 type = kNoType;  ///< An ElementType. In memory, every byte that the launch wrote has one.

    explicit operator bool() const { return cause != 0 || type != kNoType; }
};

/// The tags of one allocation, or of a block's shared memory.
struct TaggedBytes {
    std::vector<Tag> bytes;  ///< Empty until one is written.
    /// Of a store whose address, or whether it happened at all, had a cause. It might have gone to any other byte.
    u16 scatter = 0;

    Tag at(u64 offset) const {
        const Tag tag = offset < bytes.size() ? bytes[offset] : Tag{};
        return tag ? tag : Tag{scatter};
    }
};

/// Follows each value of one launch, to learn the type of each result and whether it depends on the order of threads.
/// Its blocks must run one at a time, in a program that announces both counts and values.
class Lineage final : public engine::Analysis {
public:
    /// `racing_words` are generic addresses, as the Checker found them.
    Lineage(const KernelFacts& facts, const memory::AddressSpace& memory, std::unordered_set<Address> racing_words);
    ~Lineage() override;

    engine::Observer& add_observer(engine::Block& block) override;

    const TaggedBytes& tags_of(Address allocation) { return allocations_[allocation]; }
    const Cause& cause(u16 index) const { return causes_[index]; }

private:
    class Listener;

    u16 cause_at(Cause::Kind kind, const engine::WarpEvent& event);

    const KernelFacts& facts_;
    const memory::AddressSpace& memory_;
    const std::unordered_set<Address> racing_words_;
    std::map<Address, TaggedBytes> allocations_;
    std::vector<Cause> causes_{1};
    std::vector<std::unique_ptr<Listener>> listeners_;
};

}  // namespace simt::analysis
