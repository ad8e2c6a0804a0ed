// Helpers for emitting AVX2 code over a warp's registers. A chunk is one 256-bit vector: a narrow value is four chunks
// of eight lanes, and a wide value is eight chunks of four.
#pragma once

#include <xbyak/xbyak.h>

#include <map>
#include <optional>

#include "engine/jit/jit.hpp"

namespace simt::engine::jit {

using Xbyak::Label;
using Xbyak::Ymm;

inline constexpr int kChunkBytes = 32;
inline constexpr int kChunks = 4;

class Assembler : public Xbyak::CodeGenerator {
public:
    Assembler();

    // The arguments of JitCode. The code may also use rax, rcx and r8 to r11.
    const Xbyak::Reg64 registers = rdi;
    const Xbyak::Reg32 lanes = esi;
    const Xbyak::Reg64 state = rdx;
    /// Scratch registers. ymm15 is also free outside store_chunk(). The other twelve cache the three latest narrow
    /// results.
    const std::array<Ymm, 3> scratch{ymm12, ymm13, ymm14};

    /// Whether the code being emitted is the variant for a partial mask.
    bool is_partial = false;

    /// The address of a slot. For a constant, this emits code that loads the address into `spare`.
    Xbyak::RegExp address_of(isa::Slot slot, const Xbyak::Reg64& spare);
    /// A chunk of constants, stored after the code.
    Xbyak::Address table(const std::array<u32, 8>& words);
    Xbyak::Address splat(u32 v) { return table({v, v, v, v, v, v, v, v}); }

    /// Expands a lane mask, which is in every element of `masks`: sets the sign bit of each element of the chunk whose
    /// lane is in it.
    void expand_mask(const Ymm& result, const Ymm& masks, int chunk, bool is_wide);
    bool must_blend(const BytecodeOp& op) const { return is_partial && op.arguments.dead_lanes != isa::kAllLanes; }
    /// Stores one chunk of a result, preserving inactive lanes if necessary. Afterwards `value` equals the slot's
    /// contents. Clobbers scratch[1] and scratch[2].
    void store_chunk(const BytecodeOp& op, const Xbyak::RegExp& slot, int chunk, const Ymm& value, bool is_wide);
    /// Stores eax as a predicate result.
    void store_predicate(const BytecodeOp& op, const Xbyak::RegExp& slot);

    /// The first of the four ymm registers that cache a slot, if it is cached.
    std::optional<int> cached(isa::Slot slot) const;
    /// Allocates four ymm registers for a result and returns the first. If possible, it avoids those that cache
    /// `sources`.
    int allocate_registers(std::span<const isa::Slot> sources);
    void set_cached(int first, isa::Slot slot);
    /// Empties the register cache. Call it before any point that can be jumped to.
    void clear_cache() { cached_ = {}; }
    bool is_cache_empty() const;

    /// Emits a return to the interpreter, which continues at `op`.
    void exit_to_interpreter(const BytecodeOp& op);
    /// Appends the constants, and makes the code executable.
    void finish();

private:
    std::array<std::optional<isa::Slot>, 3> cached_;
    std::size_t next_ = 0;
    std::map<std::array<u32, 8>, Label> tables_;
};

/// Returns false, having emitted nothing, if the JIT does not support the op.
bool emit_arithmetic(Assembler& a, const BytecodeOp& op);
/// Returns false, having emitted nothing, if the JIT does not support the access. The code jumps to `miss` if the
/// interpreter must run the op after all. `indexing` is null or the op that `starts_indexing`, in which case the code
/// computes the address too.
bool emit_access(Assembler& a, const BytecodeOp& op, const Label& miss, const BytecodeOp* indexing = nullptr);

}  // namespace simt::engine::jit
