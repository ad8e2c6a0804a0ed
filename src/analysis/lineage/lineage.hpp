// Dynamic taint tracking for `simt compare`, which must tell a wrong result from one that may legally differ.
//
// Every register lane and every byte of memory carries a Tag. The sources of taint are the things that can differ from
// one correct run to the next: atomics, races, and the state of the hardware. Taint follows data flow through operands
// and addresses. It also follows control flow: a branch on a tainted value taints what either side of it may write. The
// same tags carry each value's element type, so that results can be compared and printed as numbers.
#pragma once

#include <map>
#include <unordered_set>

#include "analysis/check/kernel_facts.hpp"
#include "simt/comparison.hpp"

namespace simt::analysis {

/// A source of taint: why a value may differ from one correct run to the next.
struct Cause {
    enum class Kind : u8 {
        None,
        /// An atomic's result, or the value that an exchange leaves in memory, depends on the order of threads.
        AtomicResult,
        FloatAtomic,  ///< A floating-point sum rounds differently in another order.
        Race,
        HardwareState,  ///< A clock, an SM's number or the active mask, for example.
    };

    Kind kind = Kind::None;
    u32 line = 0;
};

/// The shadow of one lane of a register, or of one byte of memory.
struct Tag {
    static constexpr u8 kNoType = 0xff;

    u16 cause = 0;      ///< An index for Lineage::cause(), or 0 if the value is not tainted.
    u8 type = kNoType;  ///< An ElementType. In memory, every byte that the launch wrote has one.

    explicit operator bool() const { return cause != 0 || type != kNoType; }
};

/// The shadow memory of one allocation, or of a block's shared memory.
struct TaggedBytes {
    std::vector<Tag> bytes;  ///< Empty until the first write.
    /// Set by a store whose address or control flow is tainted. In another run it might have hit any byte, so this
    /// taints all the bytes that were not written.
    u16 scatter_cause = 0;

    Tag at(u64 offset) const {
        const Tag tag = offset < bytes.size() ? bytes[offset] : Tag{};
        return tag ? tag : Tag{scatter_cause};
    }
};

/// Tracks the tags of one launch. Its blocks must run one at a time, in a program compiled for both Events::counts and
/// Events::values.
class Lineage final : public engine::Analysis {
public:
    /// `racing_words` are the generic addresses of the words on which the Checker found a race.
    Lineage(const KernelFacts& facts, const memory::AddressSpace& memory, std::unordered_set<Address> racing_words);
    ~Lineage() override;

    engine::Observer& add_observer(engine::Block& block) override;

    const TaggedBytes& tags_of(Address allocation) { return allocations_[allocation]; }
    const Cause& cause(u16 index) const { return causes_[index]; }

private:
    class BlockTracker;

    /// The index of the cause with this kind at the event's line, which is added if it is new.
    u16 cause_at(Cause::Kind kind, const engine::WarpEvent& event);

    const KernelFacts& facts_;
    const memory::AddressSpace& memory_;
    const std::unordered_set<Address> racing_words_;
    std::map<Address, TaggedBytes> allocations_;
    std::vector<Cause> causes_{1};
    std::vector<std::unique_ptr<BlockTracker>> trackers_;
};

}  // namespace simt::analysis
