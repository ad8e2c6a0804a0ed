#include "engine/jit/assembler.hpp"

#include <algorithm>

namespace simt::engine::jit {

Assembler::Assembler() : CodeGenerator(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow) { setDefaultJmpNEAR(true); }

Xbyak::RegExp Assembler::place(isa::Slot slot, const Xbyak::Reg64& spare) {
    if (const std::optional<u32> distance = slot.distance()) return registers - *distance;
    mov(spare, reinterpret_cast<std::size_t>(slot.in<std::byte>({})));
    return spare;
}

Xbyak::Address Assembler::table(const std::array<u32, 8>& words) { return ptr[rip + tables_[words]]; }

void Assembler::spread(const Ymm& result, const Ymm& masks, int chunk, bool is_wide) {
    std::array<u32, 8> shifts{};
    for (u32 i = 0; i < shifts.size(); ++i)
        shifts[i] = kWarpSize - 1 - (is_wide ? static_cast<u32>(chunk) * 4 + i / 2 : static_cast<u32>(chunk) * 8 + i);
    vpsllvd(result, masks, table(shifts));
}

void Assembler::put(const Step& step, const Xbyak::RegExp& slot, int chunk, const Ymm& value, bool is_wide) {
    const Xbyak::Address to = ptr[slot + chunk * kChunkBytes];
    if (must_blend(step)) {
        if (chunk == 0) {
            vmovd(xmm15, lanes);
            vpbroadcastd(ymm15, xmm15);
        }
        spread(scratch[1], ymm15, chunk, is_wide);
        vmovaps(scratch[2], to);
        vblendvps(value, scratch[2], value, scratch[1]);
    }
    vmovaps(to, value);
}

void Assembler::put_predicate(const Step& step, const Xbyak::RegExp& slot) {
    if (must_blend(step)) {
        andn(ecx, lanes, dword[slot]);
        and_(eax, lanes);
        or_(eax, ecx);
    }
    mov(dword[slot], eax);
}

std::optional<int> Assembler::held(isa::Slot slot) const {
    const auto* const found = std::ranges::find(held_, std::optional(slot));
    return found == held_.end() ? std::nullopt : std::optional(static_cast<int>(found - held_.begin()) * kChunks);
}

int Assembler::make_room(std::span<const isa::Slot> sources) {
    for (std::size_t tried = 0; tried < held_.size(); ++tried) {
        next_ = (next_ + 1) % held_.size();
        if (!held_[next_] || std::ranges::count(sources, *held_[next_]) == 0) break;
    }
    held_[next_].reset();
    return static_cast<int>(next_) * kChunks;
}

void Assembler::now_holds(int first, isa::Slot slot) {
    std::ranges::replace(held_, std::optional(slot), std::optional<isa::Slot>());
    held_[static_cast<std::size_t>(first / kChunks)] = slot;
}

bool Assembler::holds_nothing() const { return std::ranges::none_of(held_, &std::optional<isa::Slot>::has_value); }

void Assembler::give_up(const Step& step) {
    mov(rax, reinterpret_cast<std::size_t>(&step));
    vzeroupper();
    ret();
}

void Assembler::finish() {
    // The buffer moves as it grows, but always to the start of a page.
    while (getSize() % kChunkBytes != 0) db(0);
    for (auto& [words, label] : tables_) {
        L(label);
        for (const u32 each : words) dd(each);
    }
    readyRE();
}

}  // namespace simt::engine::jit
