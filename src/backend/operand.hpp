// The memory that a library call uses, and how the host reaches it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backend/memory_range.hpp"

namespace simt::backend {

/// A named box of memory: `width` contiguous bytes, repeated along each dimension.
struct Operand {
    struct Dimension {
        u64 count = 1;
        u64 pitch = 0;
    };

    std::string name;
    Address address = 0;
    u64 width = 0;
    std::vector<Dimension> dimensions;
    bool is_read = false;
    bool is_written = false;
    bool may_be_unwritten = false;  ///< Reading bytes that nothing has written is no fault.
    u32 alignment = 0;

    bool empty() const;
    /// The distance from the first byte to the end of the last, gaps included. Saturates instead of overflowing.
    u64 bytes_spanned() const;
    /// Covers the box with pieces of one slice each, as few as it can. They may overlap if the box's own elements do.
    void for_each_piece(const std::function<void(Pitched, Extent)>& visit) const;
};

/// The operands of a running library call, as its computation sees them.
class MappedOperands {
public:
    /// The host's address for one of the operands that the call declared. Null if that is empty.
    virtual std::byte* operand(std::size_t index) const = 0;
    /// Adds an operand that could not be known before the call ran.
    virtual std::byte* map(const Operand& operand) = 0;

protected:
    ~MappedOperands() = default;
};

/// Lets the host compute on device memory during one library call. The call's stream must have reached it.
class HostView {
public:
    virtual ~HostView() = default;

    /// The host's address for an operand that is not empty, or null unless it lies wholly in one live allocation.
    virtual std::byte* map(const Operand& operand) = 0;
    /// A byte of a mapped operand that nothing has written, if there is one and writes are tracked.
    virtual std::optional<Address> find_unwritten(const Operand& /*operand*/) const { return std::nullopt; }
    /// Makes what the host has written to a mapped operand visible to the device.
    virtual void commit(const Operand& operand) = 0;
};

}  // namespace simt::backend
