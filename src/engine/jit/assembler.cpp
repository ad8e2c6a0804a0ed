#include "engine/jit/assembler.hpp"

#include <algorithm>

namespace simt::engine::jit {

Assembler::Assembler() : CodeGenerator(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow) { setDefaultJmpNEAR(true); }

Xbyak::RegExp Assembler::address_of(isa::Slot slot, const Xbyak::Reg64& spare) {
    if (const std::optional<u32> distance = slot.distance()) return registers - *distance;
    mov(spare, reinterpret_cast<std::size_t>(slot.in<std::byte>({})));
    return spare;
}

Xbyak::Address Assembler::table(const std::array<u32, 8>& words) { return ptr[rip + tables_[words]]; }

void Assembler::expand_mask(const Ymm& result, const Ymm& masks, int chunk, bool is_wide) {
    std::array<u32, 8> shifts{};
    for (u32 i = 0; i < shifts.size(); ++i)
        shifts[i] = kWarpSize - 1 - (is_wide ? static_cast<u32>(chunk) * 4 + i / 2 : static_cast<u32>(chunk) * 8 + i);
    vpsllvd(result, masks, table(shifts));
}

void Assembler::store_chunk(const BytecodeOp& op, const Xbyak::RegExp& slot, int chunk, const Ymm& value,
                            bool is_wide) {
    const Xbyak::Address to = ptr[slot + chunk * kChunkBytes];
    if (must_blend(op)) {
        if (chunk == 0) {
            vmovd(xmm15, lanes);
            vpbroadcastd(ymm15, xmm15);
        }
        expand_mask(scratch[1], ymm15, chunk, is_wide);
        vmovaps(scratch[2], to);
        vblendvps(value, scratch[2], value, scratch[1]);
    }
    vmovaps(to, value);
}

void Assembler::store_predicate(const BytecodeOp& op, const Xbyak::RegExp& slot) {
    if (must_blend(op)) {
        andn(ecx, lanes, dword[slot]);
        and_(eax, lanes);
        or_(eax, ecx);
    }
    mov(dword[slot], eax);
}

std::optional<int> Assembler::cached(isa::Slot slot) const {
    const auto* const found = std::ranges::find(cached_, std::optional(slot));
    return found == cached_.end() ? std::nullopt : std::optional(static_cast<int>(found - cached_.begin()) * kChunks);
}

int Assembler::allocate_registers(std::span<const isa::Slot> sources) {
    for (std::size_t tried = 0; tried < cached_.size(); ++tried) {
        next_ = (next_ + 1) % cached_.size();
        if (!cached_[next_] || std::ranges::count(sources, *cached_[next_]) == 0) break;
    }
    cached_[next_].reset();
    return static_cast<int>(next_) * kChunks;
}

void Assembler::set_cached(int first, isa::Slot slot) {
    std::ranges::replace(cached_, std::optional(slot), std::optional<isa::Slot>());
    cached_[static_cast<std::size_t>(first / kChunks)] = slot;
}

bool Assembler::is_cache_empty() const { return std::ranges::none_of(cached_, &std::optional<isa::Slot>::has_value); }

void Assembler::exit_to_interpreter(const BytecodeOp& op) {
    mov(rax, reinterpret_cast<std::size_t>(&op));
    vzeroupper();
    ret();
}

void Assembler::finish() {
    // The buffer moves as it grows, but is always page-aligned, so aligning the offset aligns the address.
    while (getSize() % kChunkBytes != 0) db(0);
    for (auto& [words, label] : tables_) {
        L(label);
        for (const u32 each : words) dd(each);
    }
    readyRE();
}

}  // namespace simt::engine::jit
